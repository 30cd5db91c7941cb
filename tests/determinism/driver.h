// Plays one player from a seed, going from one errand to the next.
#pragma once

#include "math/hash.h"
#include "world/player.h"
#include "world/world.h"

enum { DRIVER_LAG_TICKS_MAX = 12 };

typedef struct {
    const Player *player;
    Random random;
    uint32_t errand, choice; // `choice` says which crate, platform or other player
    uint32_t ticks_left;
    Input whim; // controls at random, which last a moment
} Driver;

// Turns the last tick's input into this one's. Call it between the two halves of a step.
void driver_play(Driver *driver, const World *world, Input *input);
