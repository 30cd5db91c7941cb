// A boomerang follows a planned curve. Its streamed fields change only when it makes a new plan.
#pragma once

#include "math/bezier.h"
#include "mechanics/arsenal.h"

enum { KIND_BOOMERANG = 4, BUTTON_THROW = 1 << 7 };

typedef enum { BOOMERANG_OUTBOUND, BOOMERANG_HOMEBOUND, BOOMERANG_STUCK } BoomerangPhase;

typedef struct {
    Entity entity; // its owner is the thrower, and its yaw the angle of spin when the plan was made
    // Once stuck, the first point is where in the world, and the last is where in the target's frame.
    Bezier curve;
    uint32_t planned; // the tick on which it is at the start of the curve
    double progress;  // how much of a leg's slowing and quickening was behind it then, from 0 to 1
    double speed, spin, easing;
    EntityId target; // what it is bound for, or stuck in
    uint8_t phase, blades, armed;
    uint8_t target_teleports, bounces;
    uint16_t serial; // of its events
    uint16_t view_lag;
    uint16_t ticks; // since the throw
} Boomerang;

typedef struct {
    uint16_t throws;
} Thrower;

typedef enum { BOOMERANG_RETURNING, BOOMERANG_HUNTING } BoomerangStyle;

typedef enum { CURVE_CUBIC, CURVE_QUADRATIC } CurveDegree;

typedef enum { PAYLOAD_NONE, PAYLOAD_BOMB } Payload;

typedef struct {
    Supply supply;
    double range, aim_cone, curve, launch_angle, arrival_angle, reach_factor;
    double speed, spin, easing, blades, blade_effect, payload;
    double style, radius, damage, return_width, replan_distance, replan_interval;
    double catch_radius, lifetime, replace_time;
} BoomerangTuning;

extern const EventType EVENT_BOOMERANG_THROWN, EVENT_BOOMERANG_HIT, EVENT_BOOMERANG_BOUNCED,
    EVENT_BOOMERANG_CAUGHT, EVENT_BOOMERANG_REPLACED;
extern const Mechanic BOOMERANG_MECHANIC;

static inline Thrower *player_thrower(const World *world, const Player *player) {
    return mechanic_part(world->ruleset, &BOOMERANG_MECHANIC, player);
}

static inline BoomerangTuning *boomerang_tuning(const Tuning *tuning) {
    return mechanic_tuning(tuning, &BOOMERANG_MECHANIC);
}

// With its position and velocity at that moment, its angle of spin as the yaw, and the rate as `spin.y`.
Entity boomerang_at(const World *world, const Entity *entity, Moment moment);
