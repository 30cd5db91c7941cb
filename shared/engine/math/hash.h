// A quick 64-bit hash and a seeded generator. Neither resists an adversary.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ (hash >> 32);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    const uint8_t *bytes = data;
    for (size_t i = 0; i < size; i++)
        hash = hash_word(hash, bytes[i]);
    return hash;
}

typedef struct {
    uint64_t state; // any seed will do
} Random;

static inline uint64_t random_next(Random *random) {
    random->state += HASH_START;
    return hash_word(hash_word(hash_word(0, random->state), 0), 0);
}

static inline uint32_t random_below(Random *random, uint32_t count) {
    return (uint32_t)(((random_next(random) >> 32) * count) >> 32);
}

// Uniform in [low, high).
static inline double random_between(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_next(random) >> 11) * 0x1p-53;
}
