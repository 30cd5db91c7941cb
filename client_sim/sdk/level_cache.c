#include "level_cache.h"

#include <stdlib.h>

void level_cache_clear(gn_level_cache *cache) {
    for (CachedLevel **place = &cache->first; *place;) {
        CachedLevel *entry = *place;
        if (entry->users) {
            place = &entry->next;
            continue;
        }
        *place = entry->next;
        level_destroy(entry->level);
        free(entry);
    }
}

CachedLevel *level_cache_acquire(gn_level_cache *cache, uint64_t hash, uint32_t size) {
    CachedLevel *entry = cache->first;
    while (entry && (entry->hash != hash || entry->size != size))
        entry = entry->next;
    if (!entry) {
        level_cache_clear(cache);
        entry = malloc(sizeof *entry);
        if (!entry) return NULL;
        *entry = (CachedLevel){.next = cache->first, .hash = hash, .size = size};
        cache->first = entry;
    }
    entry->users++;
    return entry;
}

void level_cache_release(CachedLevel *entry, const void *user) {
    if (!entry) return;
    if (entry->fetcher == user) entry->fetcher = NULL;
    entry->users--;
}

gn_level_cache *gn_level_cache_create(void) {
    return calloc(1, sizeof(gn_level_cache));
}

void gn_level_cache_destroy(gn_level_cache *cache) {
    if (cache) level_cache_clear(cache);
    free(cache);
}
