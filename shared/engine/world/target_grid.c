#include "world/target_grid.h"

#include <string.h>

#include "world/frame.h"
#include "world/player.h"

#define CELL_SIZE 32.0
#define CELL_RADIUS_MAX 6.0
#define CELL_SPEED_MAX 80.0

static int32_t cell_along(double coordinate) {
    return (int32_t)floor(clamp(coordinate, -2 * WORLD_LIMIT, 2 * WORLD_LIMIT) / CELL_SIZE);
}

static const TargetLink **cell_at(TargetGrid *grid, int32_t x, int32_t z) {
    return &grid->cells[(uint32_t)x % TARGET_GRID_SIDE * TARGET_GRID_SIDE + (uint32_t)z % TARGET_GRID_SIDE];
}

// It also holds a player who has changed size since the shooter saw them. A client is not told how tall
// others have been, so there the tuning stands in.
static double radius_of(const World *world, const Entity *target) {
    if (id_kind(target->id) != KIND_PLAYER) return vec3_length(target->half_size);
    const Player *player = (const Player *)target;
    double height = player_height(player),
           tallest = target->ghost ? world->tuning.body.height : player->tallest;
    return max_of(height, tallest) - height / 2;
}

static void build(const World *world, TargetGrid *grid) {
    memset(grid->cells, 0, sizeof grid->cells);
    grid->unwieldy = NULL;
    grid->built = true;
    Moment now = world_moment(world, 0);
    TargetLink *link = grid->links;
    for (uint32_t kind = 0; kind < world->kind_count; kind++) {
        if (!(world_traits(world, kind) & TRAIT_TARGET) || world->pools[kind].kind->rests) continue;
        FOR_EACH_ENTITY (entity, world, kind) {
            Vec3 position = entity_position(world->level, entity, now);
            double radius = radius_of(world, entity);
            double speed = vec3_length(entity_velocity(world->level, entity, now));
            const TargetLink **list = radius <= CELL_RADIUS_MAX && speed <= CELL_SPEED_MAX
                                          ? cell_at(grid, cell_along(position.x), cell_along(position.z))
                                          : &grid->unwieldy;
            *link = (TargetLink){*list, entity, position, radius, speed};
            *list = link++;
        }
    }
}

typedef struct {
    Aabb box; // with the drift that is allowed to any target
    double seconds;
    TargetVisitor *visit;
    void *context;
} Search;

static void search_list(const Search *search, const TargetLink *link) {
    for (; link; link = link->next) {
        Aabb reach = aabb_around(link->position, vec3_splat(link->radius + link->speed * search->seconds));
        if (aabb_overlaps(&reach, &search->box) && link->entity->alive)
            search->visit(search->context, link->entity);
    }
}

typedef struct {
    const World *world;
    const Search *search;
} RestingSearch;

static void offer_body(void *context, Entity *body) {
    const RestingSearch *resting = context;
    if (entity_traits(resting->world, body) & TRAIT_TARGET)
        resting->search->visit(resting->search->context, body);
}

void targets_visit(World *world, const Aabb *box, double seconds, TargetVisitor *visit, void *context) {
    TargetGrid *grid = &world->targets;
    if (!grid->built) build(world, grid);
    // A target may have been going faster than it is now, until a wall stopped it.
    Search search = {aabb_grow(*box, vec3_splat(world->tuning.max_speed * seconds)), seconds, visit, context};
    search_list(&search, grid->unwieldy);
    for (uint32_t kind = 0; kind < world->kind_count; kind++)
        if ((world->pools[kind].traits & TRAIT_TARGET) && world->pools[kind].kind->rests)
            bodies_visit(world, kind, box, world->tuning.max_speed * seconds, offer_body,
                         &(RestingSearch){world, &search});
    Aabb area = aabb_grow(search.box, vec3_splat(CELL_RADIUS_MAX + CELL_SPEED_MAX * seconds));
    int32_t first_x = cell_along(area.min.x), last_x = cell_along(area.max.x);
    int32_t first_z = cell_along(area.min.z), last_z = cell_along(area.max.z);
    for (int32_t x = first_x; x <= last_x && x < first_x + TARGET_GRID_SIDE; x++)
        for (int32_t z = first_z; z <= last_z && z < first_z + TARGET_GRID_SIDE; z++)
            search_list(&search, *cell_at(grid, x, z));
}
