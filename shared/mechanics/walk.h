// A player's own movement: on the ground, in the air and on a rope.
#pragma once

#include "world/world.h"

enum { BUTTON_JUMP = 1 };

typedef struct {
    uint8_t grounded;
    uint16_t air_ticks;
    EntityId ground;
    Vec3 ground_normal;
    Vec3 ground_slope; // level, uphill, and as long as the rise per metre
    // What the player last asked for, roughly, so that watchers can carry them on.
    int8_t move[2];
    uint8_t pace; // their walking speed; 0 if this was not sent
} Walker;

typedef struct {
    double speed, acceleration, skid_friction, jump_speed, step_height, turn_rate, air_acceleration;
    double max_air_time;
} WalkTuning;

extern const EventType EVENT_SQUEEZED;
extern const Mechanic WALK_MECHANIC;

static inline Walker *player_walker(const World *world, const Player *player) {
    return mechanic_part(world->ruleset, &WALK_MECHANIC, player);
}

static inline WalkTuning *walk_tuning(const Tuning *tuning) {
    return mechanic_tuning(tuning, &WALK_MECHANIC);
}

// Their walking speed in the last tick, as abilities scaled it.
double walker_pace(const Walker *walker, const WalkTuning *tuning);

static inline void walker_leave_ground(Walker *walker) {
    walker->grounded = false;
    walker->ground = 0;
    walker->ground_normal = walker->ground_slope = VEC3_ZERO;
}
