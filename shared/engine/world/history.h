// The last few ticks of every target, for judging a shot or a claim by what its player saw.
#pragma once

#include "world/reserve.h"
#include "world/world.h"

// A state that an entity has had. Every tick for which it stood points to the one copy.
typedef struct Cell {
    Entity entity;
    struct Cell *next;
} Cell;

typedef struct {
    Entity newest;
    uint64_t since;    // it has been so from this tick on
    const Cell **ring; // by tick, for those before. It and its cells are NULL where there was nothing
} SlotHistory;

typedef struct {
    const World *world;
    uint32_t depth; // ticks kept
    uint32_t first_column[KINDS_MAX], columns;
    SlotHistory *slots;
    Cell **replaced; // a list for each tick kept, of the cells that ended on it
    Cell *spare;
    Reserve reserve; // of cells and rings
    uint64_t oldest_tick, newest_tick;
} History;

// Makes itself the world's past, so it must stay where it is. False when out of memory.
bool history_init(History *history, World *world, uint32_t depth);
void history_free(History *history);

// After each step.
void history_record(History *history);

// A target's slot at a tick from the oldest to the newest.
const Entity *history_cell(const History *history, uint64_t tick, uint32_t kind, uint32_t index);
// The same for a tick before the newest, to be written by whoever restores a past. All must be, newest first.
Entity *history_open_cell(History *history, uint64_t tick, uint32_t kind, uint32_t index);
