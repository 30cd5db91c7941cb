// Levels by digest, shared by the clients of one thread. One of them fetches a level while the others wait.
#pragma once

#include "grapnel.h"
#include "level_codec.h"
#include "world/ruleset.h"

typedef struct CachedLevel {
    struct CachedLevel *next;
    LevelDigest digest;
    uint32_t size, users;
    Level *level;        // NULL until it has come
    const void *fetcher; // NULL if nobody is fetching it
} CachedLevel;

struct gn_level_cache {
    CachedLevel *first;
    Ruleset *stock; // NULL until a client needs it
    // Optional: somewhere more lasting. `load` calls level_cache_fill with what it finds.
    void (*load)(gn_level_cache *cache, CachedLevel *entry);
    void (*save)(gn_level_cache *cache, const CachedLevel *entry, const uint8_t *bytes);
};

// NULL when out of memory.
CachedLevel *level_cache_acquire(gn_level_cache *cache, const LevelDigest *digest, uint32_t size);
// Builds the level, which may take seconds. Returns NULL, or why those bytes will not do.
const char *level_cache_fill(CachedLevel *entry, const uint8_t *bytes, size_t size);
// `user` stops being its fetcher. The level stays until another is wanted.
void level_cache_release(CachedLevel *entry, const void *user);
// NULL when out of memory.
const Ruleset *level_cache_ruleset(gn_level_cache *cache);
// All that it holds, once it has no users.
void level_cache_free(gn_level_cache *cache);
