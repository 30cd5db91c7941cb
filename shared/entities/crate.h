// Upright boxes that fall, rest, stack and ride. They stop players, and shove those in their way.
#pragma once

#include "level/level_source.h"
#include "world/mechanic.h"

typedef struct {
    Entity entity;
    EntityId holder;
    uint16_t still_ticks;
} Crate;

// One that the level did not place. NULL when the pool is full.
Crate *crate_spawn(World *world, const Placement *placement);

// Whatever rested on it falls.
void crate_remove(World *world, Crate *crate);
