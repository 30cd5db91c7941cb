// The nonces of spent tokens, each kept until its token would have expired anyway.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { NONCE_BYTES = 16, NONCES_MAX = 1 << 18 };

typedef struct {
    struct NonceSlot *slots;
    uint32_t count, capacity;
    int64_t earliest_expiry;
} NonceSet;

void nonce_set_free(NonceSet *set);
// False if NONCES_MAX have yet to expire.
bool nonce_set_add(NonceSet *set, const uint8_t nonce[NONCE_BYTES], int64_t expires, int64_t now);
bool nonce_set_has(const NonceSet *set, const uint8_t nonce[NONCE_BYTES]);
