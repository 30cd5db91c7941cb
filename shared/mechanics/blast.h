// A blast hurts targets, and throws players and loose bodies. Walls give shelter.
#pragma once

#include "world/world.h"

// Damage and push are at the centre, and fade to nothing at the radius.
typedef struct {
    double radius, damage, push, self_damage;
} Splash;

typedef struct {
    Splash splash;
    Vec3 centre;
    double lift;       // upward push, relative to the outward push
    EntityId owner;    // who predicts it, or none
    uint16_t view_lag; // others are where that player saw them
    Wound wound;       // but for its damage
} Blast;

void blast_strike(World *world, const Blast *blast);
