#include "access/rate_table.h"

#include <sodium.h>
#include <string.h>

#include "math/scalar.h"

void rate_table_init(RateTable *table) {
    crypto_shorthash_keygen(table->key);
}

// Its own, or else the one that it would replace.
static struct RateEntry *entry_for(RateTable *table, uint32_t ip) {
    uint64_t hash;
    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)&ip, sizeof ip, table->key);
    struct RateEntry *set = table->sets[hash % RATE_TABLE_SETS], *least = set;
    for (struct RateEntry *entry = set; entry < set + RATE_TABLE_WAYS; entry++) {
        if (entry->ip == ip) return entry;
        if (entry->paid_at < least->paid_at) least = entry;
    }
    return least;
}

bool rate_table_allows(RateTable *table, uint32_t ip, Rate rate, double now) {
    const struct RateEntry *entry = entry_for(table, ip);
    return entry->ip != ip || (entry->paid_at - now) * rate.per_second <= rate.burst - 1 + 1e-6;
}

bool rate_table_take(RateTable *table, uint32_t ip, Rate rate, double now) {
    if (!rate_table_allows(table, ip, rate, now)) return false;
    struct RateEntry *entry = entry_for(table, ip);
    *entry = (struct RateEntry){ip, max_of(entry->ip == ip ? entry->paid_at : 0, now) + 1 / rate.per_second};
    return true;
}
