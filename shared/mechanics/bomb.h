// A blast that hurts targets, and throws players and crates.
#pragma once

#include "world/world.h"

typedef struct {
    double radius, speed, lift, damage;
} BombTuning;

extern const EventType EVENT_BOMB_EXPLODED;
extern const Mechanic BOMB_MECHANIC;

static inline BombTuning *bomb_tuning(const Tuning *tuning) {
    return mechanic_tuning(tuning, &BOMB_MECHANIC);
}

// The thrower is thrown like anyone else, but not hurt. `serial` is the event's.
void bomb_explode(World *world, Vec3 centre, EntityId thrower, uint16_t serial);
