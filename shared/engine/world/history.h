// The last few ticks of every target, for judging a shot or a claim by what its player saw.
#pragma once

#include "world/world.h"

typedef struct {
    const World *world;
    uint32_t depth; // ticks kept
    uint32_t first_column[KINDS_MAX], columns;
    Entity *rows; // one row a tick, in a ring
    uint64_t oldest_tick, newest_tick;
} History;

// Makes itself the world's past, so it must stay where it is. False when out of memory.
bool history_init(History *history, World *world, uint32_t depth);
void history_free(History *history);

// After each step.
void history_record(History *history);

// Where a target's slot is kept for a tick from the oldest to the newest.
Entity *history_cell(const History *history, uint64_t tick, uint32_t kind, uint32_t index);
