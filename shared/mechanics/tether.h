// The ropes as constraints, for the length of one tick. The calls come in this order.
#pragma once

#include "mechanics/rope.h"
#include "movement/motion.h"

// One rope, and its free end.
typedef struct {
    uint32_t hand;
    Rope *rope;
    Entity *body;                       // that the rope can move, or NULL
    Vec3 anchor_start, anchor_velocity; // in the world
    Vec3 pivot;                         // the anchor or the last wrap, at the end of the tick
    Vec3 pivot_velocity;                // relative to the player's carrier, as in Motion
    Vec3 outward;                       // from pivot to player, at the start of the tick
    double distance;                    // the same
    double length;                      // that is not wrapped
    double limit;                       // the length, and whatever it may stretch
    double paying_out;                  // how fast the anchor feeds rope over the wraps
    double reel_rate;
    bool was_wrapped;
    bool restrained; // it held the player back in this tick
    RopePath path;
} Tether;

typedef struct {
    const RopeTuning *tuning;
    uint32_t count;
    bool airborne;
    Vec3 ground_normal; // otherwise
    bool hauled;        // a rope lifted the player round an edge
    double corrected;   // how far they have moved the player in this tick
    double energy;      // per kilogram, that the move began with and the ropes cannot take
    Tether items[HANDS];
} Tethers;

// It also reels, by the buttons that are `held`.
void tethers_begin(Tethers *tethers, const Motion *motion, Player *player, uint32_t held);

// The one to swing on, if any. A body that can be dragged is nothing to swing on.
const Tether *tethers_first_taut(const Tethers *tethers);

// What is left of steering in free air. It pushes on nothing, so it must not tow a body.
Vec3 tethers_limit_steering(const Tethers *tethers, Vec3 wish);

// What the speed cap is relative to.
static inline Vec3 tethers_reference_velocity(const Tethers *tethers) {
    return tethers->count ? tethers->items[0].pivot_velocity : VEC3_ZERO;
}

// Applies the assists, and drags what can be dragged. A player who is `braced` on `ground` does not give way.
void tethers_pull(Tethers *tethers, Motion *motion, EntityId ground, bool braced);

// Whether this tick's move would hang a standing player from a rope.
bool tethers_would_lift(const Tethers *tethers, const Motion *motion);

// Changes the velocity so that this tick's move ends within every rope. A player on foot keeps to their
// `slope`.
void tethers_restrain(Tethers *tethers, Motion *motion, const Vec3 *slope);

static inline bool tethers_hold(const Tethers *tethers) {
    return tethers->corrected > 0;
}

// After the move: wraps, reels in, takes up what the walls left over, and removes the outward velocity. Then
// it keeps each rope or lets it go.
void tethers_finish(Tethers *tethers, Motion *motion, Player *player, const Slide *touched);
