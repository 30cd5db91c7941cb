#include "store/nonce_set.h"

#include <stdlib.h>
#include <string.h>

#include "math/hash.h"

enum { CAPACITY_MIN = 64 };

typedef struct NonceSlot {
    uint8_t nonce[NONCE_BYTES];
    int64_t expires;
    bool used;
} NonceSlot;

void nonce_set_free(NonceSet *set) {
    free(set->slots);
    *set = (NonceSet){0};
}

// The hash needs no key: only whoever signs tokens can choose a nonce.
static NonceSlot *slot_for(const NonceSet *set, const uint8_t nonce[NONCE_BYTES]) {
    for (uint64_t at = hash_bytes(HASH_START, nonce, NONCE_BYTES);; at++) {
        NonceSlot *slot = &set->slots[at & (set->capacity - 1)];
        if (!slot->used || memcmp(slot->nonce, nonce, NONCE_BYTES) == 0) return slot;
    }
}

static void put(NonceSet *set, const uint8_t nonce[NONCE_BYTES], int64_t expires) {
    NonceSlot *slot = slot_for(set, nonce);
    if (slot->used && slot->expires >= expires) return;
    if (set->count == 0 || expires < set->earliest_expiry) set->earliest_expiry = expires;
    set->count += !slot->used;
    *slot = (NonceSlot){.expires = expires, .used = true};
    memcpy(slot->nonce, nonce, NONCE_BYTES);
}

static bool is_live(const NonceSlot *slot, int64_t now) {
    return slot->used && slot->expires >= now;
}

static void drop_expired_and_resize(NonceSet *set, int64_t now) {
    uint32_t live = 0;
    for (uint32_t i = 0; i < set->capacity; i++)
        live += is_live(&set->slots[i], now);
    NonceSet fresh = {.capacity = CAPACITY_MIN};
    while (fresh.capacity < live * 4 && fresh.capacity < NONCES_MAX * 2)
        fresh.capacity *= 2;
    fresh.slots = calloc(fresh.capacity, sizeof *fresh.slots);
    if (!fresh.slots) return;
    for (uint32_t i = 0; i < set->capacity; i++)
        if (is_live(&set->slots[i], now)) put(&fresh, set->slots[i].nonce, set->slots[i].expires);
    free(set->slots);
    *set = fresh;
}

bool nonce_set_add(NonceSet *set, const uint8_t nonce[NONCE_BYTES], int64_t expires, int64_t now) {
    if (set->count * 2 >= set->capacity && (set->count < NONCES_MAX || set->earliest_expiry < now))
        drop_expired_and_resize(set, now);
    if (set->count * 2 >= set->capacity) return false;
    put(set, nonce, expires);
    return true;
}

bool nonce_set_has(const NonceSet *set, const uint8_t nonce[NONCE_BYTES]) {
    return set->count && slot_for(set, nonce)->used;
}
