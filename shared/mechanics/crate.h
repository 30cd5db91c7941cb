// Upright boxes that fall, rest, stack and ride. They stop players, and shove those in their way. A player
// can take hold of one, and push or pull it along the axis of the face that was grabbed.
#pragma once

#include "world/world.h"

enum { KIND_CRATE = 5, BUTTON_GRAB = 1 << 5 };

typedef struct {
    Entity entity;
    EntityId holder;
    uint16_t still_ticks;
} Crate;

typedef struct {
    EntityId held_crate;
    uint8_t held_face;
} Grip;

typedef struct {
    double friction, push_speed, grab_reach;
} CrateTuning;

extern const Mechanic CRATE_MECHANIC;

static inline Grip *player_grip(const World *world, const Player *player) {
    return mechanic_part(world->ruleset, &CRATE_MECHANIC, player);
}

static inline CrateTuning *crate_tuning(const Tuning *tuning) {
    return mechanic_tuning(tuning, &CRATE_MECHANIC);
}
