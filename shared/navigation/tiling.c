// The cost of baking goes with the number of cells, and a level may be a room or a country. So cells are as
// small as the level's size allows, and tiles that are plain or far from every spawn get few of them.
#include "navigation/tiling.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mechanics/walk.h"

enum {
    FINE_CELLS = 128, // along a tile's side
    COARSE_CELLS = 16,
    PLAIN_CELLS = 4,
    WINDOW_TILES = 64,    // along the side of all that is baked
    FINE_TILES_AIM = 100, // beyond this, cells grow
    FINE_TILES_MAX = 768,
    PLAIN_TRIANGLES_MAX = 16,
    THREADS_MAX = 4,
    BLOCKS_MAX = 256,
};

_Static_assert(WINDOW_TILES *WINDOW_TILES <= NAVMESH_TILES_MAX, "Detour's references have room for no more");

// A player is an odd number of cells wide, so that the narrowest gap which keeps a cell is just wide enough.
static const double CELLS_PER_RADIUS[] = {7.5, 4.5, 3.5, 2.5, 1.5};

typedef struct {
    int32_t x, z;
    bool is_plain;
    double distance; // from the nearest spawn
} Plot;

typedef struct {
    const Terrain *terrain;
    NavmeshShape shape;
    Plot plots[NAVMESH_TILES_MAX];
    uint32_t plot_count, detailed_count;
    Tile *tiles; // by plot
    atomic_uint *next_plot;

    // Of one tile. Each thread has a copy of the tiler.
    Zone zones[LEVEL_VOLUMES_MAX + LEVEL_PLATFORMS_MAX];
    Block blocks[BLOCKS_MAX];
    uint32_t block_count;
    float *corners;
    uint8_t *areas;
    uint32_t count, capacity;
    Aabb bounds;
    bool is_plain, is_out_of_memory;
} Tiler;

static Collider at_rest(const Platform *platform) {
    return (Collider){platform->index + 1, &platform->mesh,
                      .pose = platform_pose(platform, (Moment){.tick_rate = 1})};
}

bool platform_is_floor(const Platform *platform) {
    const PlatformSource *source = platform->source;
    Vec3 half = aabb_half_size(platform->mesh.bounds);
    bool is_round = max_of(half.x, half.z) < 1.5 * min_of(half.x, half.z) && !platform->tilts;
    return !source->driven && !source->keyframe_count && platform->path_length == 0 &&
           (is_round || vec3_is_zero(source->spin));
}

// ---- A tile's triangles and zones

static bool make_room(Tiler *tiler) {
    if (tiler->count < tiler->capacity) return true;
    uint32_t capacity = 2 * tiler->capacity + 256;
    float *corners = realloc(tiler->corners, (size_t)capacity * 9 * sizeof *corners);
    if (corners) tiler->corners = corners;
    uint8_t *areas = corners ? realloc(tiler->areas, capacity) : NULL;
    if (areas) tiler->areas = areas, tiler->capacity = capacity;
    tiler->is_out_of_memory |= !areas;
    return areas;
}

static void take_triangle(void *context, const Triangle *triangle) {
    Tiler *tiler = context;
    if (!make_room(tiler)) return;
    const Vec3 corners[] = {triangle->a, triangle->b, triangle->c};
    float *out = &tiler->corners[(size_t)9 * tiler->count];
    double shortest = INFINITY;
    for (int i = 0; i < 3; i++) {
        *out++ = (float)corners[i].x, *out++ = (float)corners[i].y, *out++ = (float)corners[i].z;
        shortest = min_of(shortest, vec3_distance(corners[i], corners[(i + 1) % 3]));
    }
    // Both sides of a face collide.
    bool is_ground = fabs(triangle->normal.y) >= tiler->terrain->tuning->ground_normal_y;
    tiler->areas[tiler->count++] = is_ground ? AREA_OPEN : AREA_NONE;
    tiler->bounds = aabb_union(tiler->bounds, triangle->bounds);
    tiler->is_plain &= is_ground && shortest > tiler->shape.tile_size && tiler->count <= PLAIN_TRIANGLES_MAX;
}

static double take_blocks(void *context, uint32_t first, uint32_t count) {
    Tiler *tiler = context;
    const MeshSolid *solids = tiler->terrain->level->mesh.solids;
    for (const MeshSolid *each = solids + first;
         each < solids + first + count && tiler->block_count < BLOCKS_MAX; each++)
        if (each->pose.rotation.x == 0 && each->pose.rotation.z == 0 &&
            2 * each->half_size.y > tiler->shape.height)
            tiler->blocks[tiler->block_count++] = (Block){each->pose.position, each->half_size,
                                                          quat_rotate(each->pose.rotation, vec3(1, 0, 0))};
    return 1;
}

static Aabb column_of(const Tiler *tiler, const Plot *plot, int32_t cells) {
    double size = tiler->shape.tile_size, margin = navmesh_margin(&tiler->shape, cells);
    Vec3 centre = vec3_add(tiler->shape.origin, vec3((plot->x + 0.5) * size, 0, (plot->z + 0.5) * size));
    return aabb_around(centre, vec3(size / 2 + margin, 2 * WORLD_LIMIT, size / 2 + margin));
}

static void gather_triangles(Tiler *tiler, const Aabb *column) {
    const Level *level = tiler->terrain->level;
    tiler->count = 0;
    tiler->bounds = AABB_EMPTY;
    tiler->is_plain = true;
    Collider fixed = level_collider(level);
    collider_visit(&fixed, column, take_triangle, tiler);
    for (const Platform *each = level->platforms; each < level->platforms + level->source.platform_count;
         each++) {
        if (!aabb_overlaps(&each->reach, column) || !platform_is_floor(each)) continue;
        Collider floor = at_rest(each);
        collider_visit(&floor, column, take_triangle, tiler);
    }
}

// Nobody walks into a kill zone or a jump pad by choice. A door gets polygons of its own, so that a bot which
// finds it shut can look for another way.
static uint32_t gather_zones(Tiler *tiler, const Aabb *column) {
    const Level *level = tiler->terrain->level;
    Vec3 margin = vec3(tiler->shape.radius, 0, tiler->shape.radius);
    uint32_t count = 0;
    for (const Platform *each = level->platforms; each < level->platforms + level->source.platform_count;
         each++) {
        Collider door = at_rest(each);
        Aabb bounds = pose_box_to_world(&door.pose, each->mesh.bounds);
        if (each->source->driven && bounds.max.y - bounds.min.y > tiler->shape.height / 2 &&
            aabb_overlaps(&bounds, column))
            tiler->zones[count++] = (Zone){aabb_grow(bounds, margin), AREA_DOOR};
    }
    for (const Volume *each = level->source.volumes;
         each < level->source.volumes + level->source.volume_count; each++) {
        Aabb bounds = volume_bounds(each);
        if ((each->kind == VOLUME_KILL_ZONE || each->kind == VOLUME_JUMP_PAD) &&
            aabb_overlaps(&bounds, column))
            tiler->zones[count++] = (Zone){aabb_grow(bounds, vec3_scale(margin, 2)), AREA_NONE, each};
    }
    return count;
}

static bool covers(const void *context, const Zone *zone, Vec3 feet) {
    const NavmeshShape *shape = &((const Tiler *)context)->shape;
    if (feet.y > zone->bounds.max.y + shape->step_height || feet.y + shape->height < zone->bounds.min.y)
        return false;
    // Voxels put the ground a little high. Erosion adds the radius again, and death deserves more room than
    // that.
    Vec3 centre = lifted(feet, shape->height / 2 - shape->step_height / 2);
    const Volume *volume = zone->volume;
    return !volume ||
           volume_touch(volume, centre, centre,
                        (volume->kind == VOLUME_KILL_ZONE ? 1.5 : 0.5) * shape->radius, shape->height) <= 1;
}

static bool is_buried(const void *context, Vec3 feet) {
    const Tiler *tiler = context;
    return mesh_contains(&tiler->terrain->level->mesh, lifted(feet, tiler->shape.height / 2));
}

// ---- Which tiles

static Aabb spawn_bounds(const Level *level) {
    Aabb bounds = AABB_EMPTY;
    for (uint32_t i = 0; i < level->source.spawns.count; i++)
        bounds = aabb_include(bounds, level->source.spawns.items[i].position);
    return aabb_is_empty(bounds) ? level->bounds : bounds;
}

static double distance_to_spawn(const Level *level, Vec3 point) {
    double least = INFINITY;
    for (uint32_t i = 0; i < level->source.spawns.count; i++)
        least = min_of(least, flat_distance(level->source.spawns.items[i].position, point));
    return least;
}

static double window_start(double low, double high, double middle, double size) {
    return clamp(middle - size / 2, low, max_of(high - size, low));
}

// Returns whether cells of that size will do.
static bool survey(Tiler *tiler, double cell) {
    const Level *level = tiler->terrain->level;
    Aabb all = level->bounds, spawns = spawn_bounds(level);
    double size = tiler->shape.tile_size = FINE_CELLS * cell, window = WINDOW_TILES * size;
    Vec3 middle = aabb_centre(spawns),
         origin = vec3(floor(window_start(all.min.x, all.max.x, middle.x, window)), 0,
                       floor(window_start(all.min.z, all.max.z, middle.z, window)));
    tiler->shape.origin = origin;
    tiler->plot_count = tiler->detailed_count = 0;
    for (int32_t z = 0; z < WINDOW_TILES && origin.z + z * size < all.max.z; z++) {
        for (int32_t x = 0;
             x < WINDOW_TILES && origin.x + x * size < all.max.x && !terrain_is_cancelled(tiler->terrain);
             x++) {
            Plot plot = {x, z};
            Aabb column = column_of(tiler, &plot, FINE_CELLS);
            gather_triangles(tiler, &column);
            if (!tiler->count) continue;
            uint32_t zones = gather_zones(tiler, &column);
            plot.is_plain = tiler->is_plain;
            for (const Zone *zone = tiler->zones; zone < tiler->zones + zones; zone++)
                plot.is_plain &= zone->bounds.max.y < tiler->bounds.min.y;
            plot.distance = plot.is_plain ? INFINITY : distance_to_spawn(level, aabb_centre(column));
            tiler->detailed_count += !plot.is_plain;
            tiler->plots[tiler->plot_count++] = plot;
        }
    }
    Vec3 spread = aabb_half_size(spawns);
    return tiler->detailed_count <= FINE_TILES_AIM && 2 * max_of(spread.x, spread.z) < window;
}

static int compare_plots(const void *a, const void *b) {
    const Plot *first = a, *second = b;
    if (first->distance != second->distance) return first->distance < second->distance ? -1 : 1;
    return first->z != second->z ? first->z - second->z : first->x - second->x;
}

// One that has too many polygons gets larger cells.
static Tile bake(Tiler *tiler, const Plot *plot, int32_t cells) {
    for (Tile tile; cells >= PLAIN_CELLS; cells /= 2) {
        Aabb column = column_of(tiler, plot, cells);
        gather_triangles(tiler, &column);
        tiler->block_count = 0;
        bvh_query_box(&tiler->terrain->level->mesh.solid_tree, &column, take_blocks, tiler);
        TileSource source = {plot->x,
                             plot->z,
                             cells,
                             tiler->bounds.min.y - 1,
                             tiler->bounds.max.y + 1,
                             tiler->corners,
                             tiler->areas,
                             tiler->count,
                             tiler->blocks,
                             tiler->zones,
                             tiler->block_count,
                             gather_zones(tiler, &column),
                             tiler,
                             covers,
                             is_buried};
        if (navmesh_bake_tile(&tiler->shape, &source, &tile)) return tile;
    }
    return (Tile){0};
}

static void *bake_plots(void *context) {
    Tiler *tiler = context;
    for (uint32_t i; (i = atomic_fetch_add(tiler->next_plot, 1)) < tiler->plot_count &&
                     !terrain_is_cancelled(tiler->terrain);) {
        const Plot *plot = &tiler->plots[i];
        tiler->tiles[i] = bake(tiler, plot,
                               plot->is_plain       ? PLAIN_CELLS
                               : i < FINE_TILES_MAX ? FINE_CELLS
                                                    : COARSE_CELLS);
    }
    free(tiler->corners);
    free(tiler->areas);
    return NULL;
}

// The first tiler has the plots. Returns whether there was memory.
static bool bake_on_threads(Tiler tilers[THREADS_MAX]) {
    pthread_t threads[THREADS_MAX];
    int count = 1;
    for (; count < min_of(THREADS_MAX, (double)sysconf(_SC_NPROCESSORS_ONLN)); count++) {
        memcpy(&tilers[count], tilers, offsetof(Tiler, zones));
        if (pthread_create(&threads[count], NULL, bake_plots, &tilers[count]) != 0) break;
    }
    bake_plots(tilers);
    while (--count > 0) {
        pthread_join(threads[count], NULL);
        tilers->is_out_of_memory |= tilers[count].is_out_of_memory;
    }
    return !tilers->is_out_of_memory;
}

bool tiling_bake(Navigation *navigation, const Terrain *terrain) {
    const Tuning *tuning = terrain->tuning;
    Tiler *tiler = calloc(THREADS_MAX, sizeof *tiler);
    if (!tiler) return false;
    tiler->terrain = terrain;
    tiler->shape = (NavmeshShape){.radius = min_of(tuning->body.radius, tuning->body.height / 2),
                                  .height = tuning->body.height,
                                  .step_height = walk_tuning(tuning)->step_height,
                                  .slope = sqrt(1 / (tuning->ground_normal_y * tuning->ground_normal_y) - 1)};
    for (size_t i = 0;
         i < COUNT_OF(CELLS_PER_RADIUS) && !survey(tiler, tiler->shape.radius / CELLS_PER_RADIUS[i]); i++) {
    }
    qsort(tiler->plots, tiler->plot_count, sizeof(Plot), compare_plots);
    navigation->shape = tiler->shape;
    tiler->tiles = navigation->tiles = calloc(tiler->plot_count + 1, sizeof(Tile));
    atomic_uint next_plot = 0;
    tiler->next_plot = &next_plot;
    if (!tiler->tiles) tiler->plot_count = 0;
    bool is_whole = bake_on_threads(tiler) && tiler->tiles && !terrain_is_cancelled(terrain);
    for (uint32_t i = 0; i < tiler->plot_count; i++)
        if (tiler->tiles[i].bytes) navigation->tiles[navigation->tile_count++] = tiler->tiles[i];
    free(tiler);
    return is_whole;
}
