// Which slots of a kind that `rests` have been stirred lately. Every pass over a world in a tick looks only
// at those. It is not state: what is skipped would have changed nothing.
//
// A slot stays active for long enough after its last change that every ring of recent ticks, such as the
// history and the views, is filled with how it rests.
#pragma once

#include <stdbool.h>

#include "math/bits.h"

enum { ACTIVE_TICKS_MIN = 160 };

typedef struct {
    uint64_t changes; // counts those to the set
    uint32_t words, ticks;
    uint64_t bits[]; // the active slots, and then those stirred since the last turn
} Activity;

// NULL when out of memory. Free it.
Activity *activity_create(uint32_t slots);
// As each step begins. Returns whether any have come to rest.
bool activity_tick(Activity *activity);
void activity_stir(Activity *activity, uint32_t index);
uint32_t activity_count(const Activity *activity);

static inline bool activity_has(const Activity *activity, uint32_t index) {
    return activity->bits[index / 64] >> index % 64 & 1;
}

// The first active slot from `index` on, or `end`. With NULL, all are.
static inline uint32_t activity_next(const Activity *activity, uint32_t index, uint32_t end) {
    for (; activity && index < end; index = (index / 64 + 1) * 64) {
        uint64_t rest = activity->bits[index / 64] >> index % 64;
        if (!rest) continue;
        index += lowest_bit(rest);
        break;
    }
    return index < end ? index : end;
}
