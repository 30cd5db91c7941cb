// The trigger. It fires the weapon in hand, or a vehicle's. The stock gun is the first of the weapons.
#pragma once

#include "mechanics/bullet.h"

enum { BUTTON_FIRE = 1 << 6, FIREARM_KEYS = sizeof(Firearm) / sizeof(double) };

typedef struct {
    uint16_t shots;
    double wait; // until the next shot, of whatever weapon
} Gunner;

typedef struct {
    Handling handling;
    Weapon on_foot, mounted;
} GunTuning;

// Its first FIREARM_KEYS keys are those that any weapon has.
extern const Mechanic GUN_MECHANIC;

static inline Gunner *player_gunner(const World *world, const Player *player) {
    return mechanic_part(world->ruleset, &GUN_MECHANIC, player);
}

static inline GunTuning *gun_tuning(const Tuning *tuning) {
    return mechanic_tuning(tuning, &GUN_MECHANIC);
}
