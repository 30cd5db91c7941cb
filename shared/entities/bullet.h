// A bullet is a function of its launch and the tick. No field changes in flight, so it is sent once.
#pragma once

#include "world/mechanic.h"

typedef struct {
    Entity entity; // its position and velocity are those of the launch; its owner is the shooter
    double radius, gravity, lifetime, damage;
    EntityId vehicle; // that it was fired from
    uint16_t serial;  // of its events
    uint16_t view_lag;
    uint8_t collision;
} Bullet;

// By CollisionMode. Ends with NULL.
extern const char *const COLLISION_MODE_NAMES[COLLISION_MODES + 1];

// Nobody's bullet, which is at `position` on this tick and moves from the next. The weapon's speed, inherit
// and rate are not read. NULL when the pool is full.
Bullet *bullet_spawn(World *world, Vec3 position, Vec3 velocity, const Weapon *weapon);

// With its position and velocity at that moment.
Entity bullet_at(const World *world, const Entity *entity, Moment moment);
