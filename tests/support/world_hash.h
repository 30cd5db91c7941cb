// All of a world's state in one number. It is inline so that the determinism match needs only shared/.
#pragma once

#include "math/hash.h"
#include "world/world.h"

static inline uint64_t world_hash(const World *world) {
    uint64_t hash = hash_word(HASH_START, world->tick);
    for (uint32_t kind = 0; kind < KINDS_MAX; kind++) {
        FOR_EACH_ENTITY (entity, world, kind) {
            hash = layout_hash(world->pools[kind].layout, entity, hash_word(hash, entity->id));
        }
    }
    return hash;
}
