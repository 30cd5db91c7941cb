// Firing, on foot and from a vehicle. A bullet is a function of its launch and the tick. No field changes in
// flight, so it is sent once.
#pragma once

#include "mechanics/shot.h"

enum { KIND_BULLET = 6, BUTTON_FIRE = 1 << 6 };

typedef struct {
    Entity entity; // its position and velocity are those of the launch; its owner is the shooter
    double radius, gravity, lifetime, damage;
    EntityId vehicle; // that it was fired from
    uint16_t serial;  // of its events
    uint16_t view_lag;
    uint8_t collision;
} Bullet;

typedef struct {
    uint16_t shots;
    double reload_time; // left until the next shot
} Gunner;

typedef struct {
    double speed, inherit, radius, gravity, rate, damage, lifetime, collision;
} Weapon;

typedef struct {
    Weapon on_foot, mounted;
} GunTuning;

extern const EventType EVENT_BULLET_FIRED, EVENT_BULLET_HIT;
extern const Mechanic GUN_MECHANIC;

static inline Gunner *player_gunner(const World *world, const Player *player) {
    return mechanic_part(world->ruleset, &GUN_MECHANIC, player);
}

static inline GunTuning *gun_tuning(const Tuning *tuning) {
    return mechanic_tuning(tuning, &GUN_MECHANIC);
}

// Nobody's bullet, which is at `position` on this tick and moves from the next. The weapon's speed, inherit
// and rate are not read. NULL when the pool is full.
Bullet *bullet_spawn(World *world, Vec3 position, Vec3 velocity, const Weapon *weapon);

// With its position and velocity at that moment.
Entity bullet_at(const World *world, const Entity *entity, Moment moment);
