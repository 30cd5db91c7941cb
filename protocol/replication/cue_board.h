// A room's recent cues. A cue is worthless once its moment has been drawn, so it is never acknowledged or
// sent late: it rides in two snapshots, which makes up for most losses. Each is encoded once, for all
// clients.
#pragma once

#include "snapshot.h"

typedef struct CueBoard CueBoard;

typedef struct {
    uint32_t ticks_apart; // that its snapshots are
    bool in_crowd;
    Vec3 position;
} Listener;

// Both must outlive it. NULL when out of memory. free() ends it.
CueBoard *cue_board_create(const World *world, const Schema *schema);

// During a step or before it.
void cue_board_add(CueBoard *board, const Event *event);
// After the step. Further cues belong to the next.
void cue_board_end_tick(CueBoard *board);

// Where there are too many, the nearest.
void cue_board_write(const CueBoard *board, const Listener *listener, Stream *stream);
