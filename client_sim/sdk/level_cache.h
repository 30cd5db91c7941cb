// Levels by hash, shared by the clients of one thread. One of them fetches a level while the others wait.
#pragma once

#include "grapnel.h"
#include "level/level.h"

typedef struct CachedLevel {
    struct CachedLevel *next;
    uint64_t hash;
    uint32_t size, users;
    Level *level;        // NULL until it has come
    const void *fetcher; // NULL if nobody is fetching it
} CachedLevel;

struct gn_level_cache {
    CachedLevel *first;
};

// NULL when out of memory.
CachedLevel *level_cache_acquire(gn_level_cache *cache, uint64_t hash, uint32_t size);
// `user` stops being its fetcher. The level stays until another is wanted.
void level_cache_release(CachedLevel *entry, const void *user);
// Frees the levels that nobody uses.
void level_cache_clear(gn_level_cache *cache);
