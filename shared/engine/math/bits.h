// The place of a word's highest or lowest set bit, counting from 0. The word must not be zero.
#pragma once

#include <stdint.h>

#if defined(__GNUC__) || defined(__clang__)

static inline uint32_t highest_bit(uint64_t word) {
    return 63 - (uint32_t)__builtin_clzll(word);
}

static inline uint32_t lowest_bit(uint64_t word) {
    return (uint32_t)__builtin_ctzll(word);
}

#else

static inline uint32_t highest_bit(uint64_t word) {
    uint32_t place = 0;
    while (word >>= 1)
        place++;
    return place;
}

static inline uint32_t lowest_bit(uint64_t word) {
    return highest_bit(word & (0 - word));
}

#endif
