// Where the entities of a kind that rests are, but for the active ones. It is not state. One that is stirred
// is passed over here from then on, so it needs making again only when some have come to rest.
#pragma once

#include "world/entity.h"

enum { RESTING_GRID_SIDE = 64, RESTING_CELLS = RESTING_GRID_SIDE * RESTING_GRID_SIDE };

typedef struct {
    float x, y, z, reach;
    uint16_t slot, traits;
} Rester;

// Seen from above, and repeating in both directions. Those too large for a cell share one more.
typedef struct {
    double reach; // the most of any that is in a cell
    uint16_t starts[RESTING_CELLS + 2];
    Rester resters[];
} RestingGrid;

// Empty. NULL when out of memory; free it.
RestingGrid *resting_grid_create(uint32_t slots);
void resting_grid_fill(RestingGrid *grid, const World *world, uint32_t kind);

// Adds to a set of slots those that may reach into the box, and that have any of the traits unless those are
// 0.
void resting_grid_find(const RestingGrid *grid, const Aabb *box, uint32_t traits, uint64_t *slots);

// For a step in which many players will search it.
void resting_grid_prefetch(const RestingGrid *grid);
