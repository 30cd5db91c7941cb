#include "level_cache.h"

#include <stdlib.h>

#include "mechanics/stock.h"

static void drop_unused(gn_level_cache *cache, CachedType type) {
    for (Cached **place = &cache->first; *place;) {
        Cached *entry = *place;
        if (entry->users || entry->type != type) {
            place = &entry->next;
            continue;
        }
        *place = entry->next;
        level_destroy(entry->level);
        ruleset_destroy(entry->ruleset);
        free(entry);
    }
}

Cached *level_cache_acquire(gn_level_cache *cache, CachedType type, const LevelDigest *digest,
                            uint32_t size) {
    Cached *entry = cache->first;
    while (entry && (!digests_match(&entry->digest, digest) || entry->size != size || entry->type != type))
        entry = entry->next;
    if (!entry) {
        drop_unused(cache, type);
        entry = malloc(sizeof *entry);
        if (!entry) return NULL;
        *entry = (Cached){.next = cache->first, .digest = *digest, .size = size, .type = type};
        cache->first = entry;
    }
    entry->users++;
    return entry;
}

const char *level_cache_fill(gn_level_cache *cache, Cached *entry, const uint8_t *bytes, size_t size) {
    const char *problem = "it does not match its hash";
    if (size != entry->size) return problem;
    LevelDigest digest = level_digest(bytes, size);
    if (!digests_match(&digest, &entry->digest)) return problem;
    if (entry->type == CACHED_GAME) {
        entry->ruleset = game_ruleset_from_package(bytes, size, cache->problem);
        return entry->ruleset ? NULL : cache->problem;
    }
    entry->level = level_decode(bytes, size, &problem);
    return entry->level ? NULL : problem;
}

void level_cache_release(Cached *entry, const void *user) {
    if (!entry) return;
    if (entry->fetcher == user) entry->fetcher = NULL;
    entry->users--;
}

const Ruleset *level_cache_ruleset(gn_level_cache *cache) {
    if (!cache->stock) cache->stock = stock_ruleset_create();
    return cache->stock;
}

void level_cache_free(gn_level_cache *cache) {
    drop_unused(cache, CACHED_LEVEL);
    drop_unused(cache, CACHED_GAME);
    ruleset_destroy(cache->stock);
}

gn_level_cache *gn_level_cache_create(void) {
    return calloc(1, sizeof(gn_level_cache));
}

void gn_level_cache_destroy(gn_level_cache *cache) {
    if (cache) level_cache_free(cache);
    free(cache);
}
