// Which records go, when they do not all fit in a snapshot.
#pragma once

#include "replication/view_store.h"

typedef struct {
    uint32_t slot, age;
    const Encoding *encoding; // NULL for one that is gone
    uint32_t rank;
} Record;

enum { RECORD_RANKS = 160, WAIT_TICKS_MAX = 1024 };

// Priority builds up while a record waits, so none waits for ever. Its rank is the priority's logarithm, in
// quarters, which a float's top bits already are.
static inline uint32_t record_rank(float weight, uint32_t waited_ticks) {
    enum { LEAST = (127 - 12) * 4 };

    float priority = weight * (float)(waited_ticks < WAIT_TICKS_MAX ? waited_ticks : WAIT_TICKS_MAX);
    uint32_t bits;
    memcpy(&bits, &priority, sizeof bits);
    bits >>= 21;
    return bits < LEAST ? 0 : bits - LEAST < RECORD_RANKS ? bits - LEAST : RECORD_RANKS - 1;
}

// Keeps the most urgent that fit, in their order, and returns how many. It takes no sorting.
uint32_t records_keep_urgent(Record *records, uint32_t count, uint64_t bits_left);
