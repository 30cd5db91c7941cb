// Plays one player from a seed, going from one errand to the next.
#pragma once

#include "math/hash.h"
#include "world/player.h"
#include "world/world.h"

enum { DRIVER_LAG_TICKS_MAX = 12 };

enum { DRIVERS_MAX = 8 };

// It makes each player's input within the step, where it sees the world as a claim will be judged.
extern const Mechanic DRIVER_MECHANIC;

void driver_join(World *world, uint64_t seed);
