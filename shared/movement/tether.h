// The ropes as constraints, for the length of one tick. The calls come in this order.
#pragma once

#include "movement/motion.h"
#include "world/mechanic.h"

// The free end of one rope. Velocities are relative to the player's carrier, as in Motion.
typedef struct {
    uint32_t hand;
    const Rope *rope;
    Vec3 pivot, pivot_velocity; // the anchor or the last wrap, at the end of the tick
    Vec3 pivot_start;
    Vec3 outward;    // from pivot to player, at the start of the tick
    double distance; // the same
    double length;   // that is not wrapped
    double limit;    // the length, and whatever it may stretch
    double reel_rate;
    bool restrained; // it held the player back in this tick
} Tether;

typedef struct {
    uint32_t count;
    Tether items[HANDS];
    double corrected; // how far they have moved the player in this tick
} Tethers;

void tethers_begin(Tethers *tethers, const Motion *motion, const Player *player, const Intent *intent);

const Tether *tethers_first_taut(const Tethers *tethers);

// What the speed cap is relative to.
static inline Vec3 tethers_reference_velocity(const Tethers *tethers) {
    return tethers->count ? tethers->items[0].pivot_velocity : VEC3_ZERO;
}

// Applies the assists to the player, and drags what can be dragged. A `braced` player gives no ground to it.
void tethers_pull(Tethers *tethers, Motion *motion, bool braced);

// Whether this tick's move would hang a standing player from a rope.
bool tethers_would_lift(const Tethers *tethers, const Motion *motion);

// Changes the velocity so that this tick's move ends within every rope.
void tethers_restrain(Tethers *tethers, Motion *motion);

static inline bool tethers_hold(const Tethers *tethers) {
    return tethers->corrected > 0;
}

// After the move: reels in, takes up what the walls left over, removes the outward velocity, and wraps or
// breaks.
void tethers_finish(Tethers *tethers, Motion *motion, Player *player, const Slide *touched);
