// The other players whom a client steps along with its own, because they may block it or have a rope between
// them. Stepping them is a guess, so with each snapshot it is done again from what that shows.
#pragma once

#include "replica.h"

// From those who have been placed in the replica's world.
void companions_choose(const Replica *replica);

static inline bool is_companion(const World *world, EntityId id) {
    for (uint32_t i = 0; i < COMPANIONS_MAX; i++)
        if (id && world->companions[i] == id) return true;
    return false;
}
