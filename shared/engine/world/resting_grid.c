#include "world/resting_grid.h"

#include <stdlib.h>
#include <string.h>

#include "math/prefetch.h"
#include "world/world.h"

#define CELL_METRES 8.0
#define CELL_REACH_MAX 3.0
// More than a float loses at the world's edge.
#define ROUNDING 0.01

RestingGrid *resting_grid_create(uint32_t slots) {
    return calloc(1, sizeof(RestingGrid) + slots * sizeof(Rester));
}

// Counted from beyond the world's edge, so that it is never negative.
static uint32_t column_of(double metres) {
    return (uint32_t)((clamp(metres, -2 * WORLD_LIMIT, 2 * WORLD_LIMIT) + 2 * WORLD_LIMIT) / CELL_METRES);
}

// One that a platform carries could be anywhere.
static double reach_of(const Entity *entity) {
    return entity->frame ? 8 * WORLD_LIMIT : vec3_length(entity->half_size) + ROUNDING;
}

static uint32_t cell_of(const Entity *entity) {
    if (reach_of(entity) > CELL_REACH_MAX) return RESTING_CELLS;
    return column_of(entity->position.z) % RESTING_GRID_SIDE * RESTING_GRID_SIDE +
           column_of(entity->position.x) % RESTING_GRID_SIDE;
}

void resting_grid_fill(RestingGrid *grid, const World *world, uint32_t kind) {
    const Activity *activity = world->pools[kind].activity;
    memset(grid, 0, sizeof *grid);
    FOR_EACH_ENTITY (entity, world, kind)
        if (!activity_has(activity, id_index(entity->id))) grid->starts[cell_of(entity)]++;
    for (uint32_t cell = 1; cell < COUNT_OF(grid->starts); cell++)
        grid->starts[cell] += grid->starts[cell - 1];
    FOR_EACH_ENTITY (entity, world, kind) {
        if (activity_has(activity, id_index(entity->id))) continue;
        Vec3 at = entity->position;
        uint32_t cell = cell_of(entity);
        double reach = reach_of(entity);
        if (cell < RESTING_CELLS) grid->reach = max_of(grid->reach, reach);
        grid->resters[--grid->starts[cell]] = (Rester){(float)at.x,
                                                       (float)at.y,
                                                       (float)at.z,
                                                       (float)reach,
                                                       (uint16_t)id_index(entity->id),
                                                       (uint16_t)entity_traits(world, entity)};
    }
}

typedef struct {
    const RestingGrid *grid;
    const Aabb *box;
    uint32_t traits;
    uint64_t *slots;
} Search;

static inline void search_cells(const Search *search, uint32_t first, uint32_t last) {
    const Aabb *box = search->box;
    const Rester *each = search->grid->resters + search->grid->starts[first];
    for (const Rester *end = search->grid->resters + search->grid->starts[last + 1]; each < end; each++) {
        if (search->traits && !(each->traits & search->traits)) continue;
        Aabb around = aabb_around(vec3(each->x, each->y, each->z), vec3_splat(each->reach));
        if (aabb_overlaps(&around, box)) search->slots[each->slot / 64] |= UINT64_C(1) << each->slot % 64;
    }
}

// Neighbouring cells of a row lie together, but for where the row wraps.
void resting_grid_find(const RestingGrid *grid, const Aabb *box, uint32_t traits, uint64_t *slots) {
    Search search = {grid, box, traits, slots};
    search_cells(&search, RESTING_CELLS, RESTING_CELLS);
    uint32_t left = column_of(box->min.x - grid->reach), right = column_of(box->max.x + grid->reach);
    uint32_t top = column_of(box->min.z - grid->reach), bottom = column_of(box->max.z + grid->reach);
    bool is_wide = right - left >= RESTING_GRID_SIDE;
    uint32_t first = is_wide ? 0 : left % RESTING_GRID_SIDE,
             last = is_wide ? RESTING_GRID_SIDE - 1 : right % RESTING_GRID_SIDE;
    for (uint32_t row = top; row <= bottom && row < top + RESTING_GRID_SIDE; row++) {
        uint32_t start = row % RESTING_GRID_SIDE * RESTING_GRID_SIDE;
        search_cells(&search, start + first, start + (first <= last ? last : RESTING_GRID_SIDE - 1));
        if (first > last) search_cells(&search, start, start + last);
    }
}

void resting_grid_prefetch(const RestingGrid *grid) {
    prefetch(grid, sizeof *grid + grid->starts[RESTING_CELLS + 1] * sizeof(Rester));
}
