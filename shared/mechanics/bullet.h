// A shot in flight. It is a function of its launch and the tick, so it is sent once, and again at each
// bounce.
#pragma once

#include "mechanics/arsenal.h"
#include "mechanics/blast.h"
#include "mechanics/shot.h"

enum { KIND_BULLET = 6, WEAPON_MOUNTED = 254, PELLETS_MAX = 24, BOUNCES_ALLOWED = 100 };

// What one pull of a trigger sends.
typedef struct {
    double speed, inherit, radius, gravity, rate, damage, lifetime, collision;
    double instant, range, pellets, spread, bounces, bounciness, fuse;
    Splash splash;
} Weapon;

// The tuning of a weapon that is held.
typedef struct {
    Handling handling;
    Weapon weapon;
} Firearm;

typedef struct {
    // Its position and velocity are those of the launch or the last bounce, and its owner is the shooter. An
    // instant one's velocity is the whole of its way.
    Entity entity;
    double radius, gravity, lifetime, damage, bounciness;
    Splash splash;
    EntityId vehicle;  // or the thing that it was fired from
    EntityId attacker; // who is credited
    uint32_t bounced;  // ticks after it was born
    uint16_t serial;   // of its events
    uint16_t view_lag;
    uint8_t collision, weapon, bounces; // that it has left
    uint8_t is_instant;
    uint8_t has_fuse; // it goes off at the end of its life, and not on the scenery
    uint8_t team;     // the attacker's
} Bullet;

extern const EventType EVENT_BULLET_FIRED, EVENT_BULLET_HIT, CUE_EXPLOSION;
extern const Mechanic BULLET_MECHANIC;

// Nobody's bullet, which is at `position` on this tick and moves from the next. NULL when the pool is full.
Bullet *bullet_spawn(World *world, Vec3 position, Vec3 velocity, const Weapon *weapon);

// With its position and velocity at that moment.
Entity bullet_at(const World *world, const Entity *entity, Moment moment);

// One pull of a trigger.
typedef struct {
    const Weapon *weapon;
    uint32_t number; // of the weapon
    Vec3 muzzle, direction, velocity;
    EntityId shooter; // a player, or none
    EntityId vehicle, attacker;
    uint16_t view_lag;
    uint16_t *shots; // counts the shooter's pellets
} Firing;

void bullets_fire(World *world, const Firing *firing);
