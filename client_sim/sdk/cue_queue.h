// Other players' cues, which wait until the view reaches the tick that they happened on.
#pragma once

#include "snapshot.h"

enum { CUES_WAITING_MAX = 256 };

typedef struct {
    uint64_t tick;
    Cue cue;
} WaitingCue;

// Zeroed, it is empty.
typedef struct {
    uint32_t count;
    uint64_t newest_tick, ticks_heard;    // each comes twice. Bit n is the tick n before the newest
    WaitingCue waiting[CUES_WAITING_MAX]; // the earliest first
} CueQueue;

// The cues of the snapshot for that tick.
void cue_queue_read(CueQueue *queue, Stream *stream, const Schema *schema, uint64_t tick);
// How many of the first are due.
uint32_t cue_queue_count_due(const CueQueue *queue, double view);
void cue_queue_drop(CueQueue *queue, uint32_t count);
