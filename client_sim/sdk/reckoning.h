// Where another player has got to since their newest sample. They are stepped by the same code as ever, with
// the controls that they were last seen to hold, so they swing, land and stop at walls.
#pragma once

#include "world/world.h"

// A frame asks for the view, and its shots for a tick or two around that.
enum { RECKONED_TICKS_KEPT = 4 };

typedef struct {
    uint64_t sample_tick, start, tick; // `start` is the last on which that sample was known to hold
    Entity recent[RECKONED_TICKS_KEPT];
    AnyEntity player;
} Reckoning;

static inline bool reckoning_serves(const Reckoning *reckoning, uint64_t sample_tick, uint64_t start,
                                    double time) {
    return reckoning->sample_tick == sample_tick && reckoning->start == start &&
           (uint64_t)time + RECKONED_TICKS_KEPT > reckoning->tick;
}

// From the `player` that it has been given.
void reckoning_begin(Reckoning *reckoning, uint64_t sample_tick, uint64_t start);
// It may be asked in the middle of a step, and leaves the world as it was.
Entity reckoning_at(Reckoning *reckoning, World *world, double time);
