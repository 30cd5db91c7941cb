// Levels and games by digest, shared by the clients of one thread. One of them fetches while the others wait.
#pragma once

#include "grapnel.h"
#include "level_codec.h"
#include "script/game.h"

typedef enum { CACHED_LEVEL, CACHED_GAME } CachedType;

typedef struct Cached {
    struct Cached *next;
    LevelDigest digest;
    uint32_t size, users;
    CachedType type;
    Level *level; // each is NULL until it has come
    Ruleset *ruleset;
    const void *fetcher; // NULL if nobody is fetching it
} Cached;

struct gn_level_cache {
    Cached *first;
    Ruleset *stock; // NULL until a client needs it
    char problem[GAME_PROBLEM_SIZE];
    // Optional: somewhere more lasting. `load` calls level_cache_fill with what it finds.
    void (*load)(gn_level_cache *cache, Cached *entry);
    void (*save)(gn_level_cache *cache, const Cached *entry, const uint8_t *bytes);
};

// NULL when out of memory.
Cached *level_cache_acquire(gn_level_cache *cache, CachedType type, const LevelDigest *digest, uint32_t size);
// Builds it, which for a level may take seconds. Returns NULL, or why those bytes will not do.
const char *level_cache_fill(gn_level_cache *cache, Cached *entry, const uint8_t *bytes, size_t size);

static inline bool cached_has_come(const Cached *entry) {
    return entry->level || entry->ruleset;
}

// `user` stops being its fetcher. It stays until another is wanted.
void level_cache_release(Cached *entry, const void *user);
// NULL when out of memory.
const Ruleset *level_cache_ruleset(gn_level_cache *cache);
// All that it holds, once it has no users.
void level_cache_free(gn_level_cache *cache);
