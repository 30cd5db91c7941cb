// Where a player has got to, a few ticks after their last record.
//
// A swing is smooth, so on a clean link most snapshots are thin: they leave out every player who is where
// this guess puts them. The server makes the same guess, and sends a record as soon as it is out by a
// centimetre. It is only ever drawn. No record is coded against it, so the two ends need not agree to the
// bit.
#pragma once

#include "schema.h"

// The snapshots that leave out nobody. They bound how far ahead a guess goes.
enum { FULL_SNAPSHOTS_PER_SECOND = 15 };

static inline uint32_t full_snapshot_ticks(uint32_t tick_rate) {
    return tick_rate < FULL_SNAPSHOTS_PER_SECOND ? 1 : tick_rate / FULL_SNAPSHOTS_PER_SECOND;
}

// The frequent values of the last two records. Where something sudden came between them, both are the newer.
typedef struct {
    const int32_t *newer, *older;
    uint32_t ticks_apart;
} Trend;

// Every value goes on changing as it was, and the position follows the velocity.
void view_guess(const KindSchema *kind, Trend trend, uint32_t ticks_ahead, int32_t *guess);

static inline bool view_is_at_rest(const KindSchema *kind, const int32_t *view) {
    int32_t any = 0;
    for (uint32_t i = 0; i < kind->velocity_count; i++)
        any |= view[i];
    return !any;
}

// The short way round, for an angle.
static inline int32_t view_change(const KindSchema *kind, uint32_t i, int32_t from, int32_t to) {
    int32_t change = (int32_t)((uint32_t)to - (uint32_t)from);
    return kind->coders[i].streaming == STREAM_ANGLE ? angle_short_way(change, kind->coders[i].scale)
                                                     : change;
}
