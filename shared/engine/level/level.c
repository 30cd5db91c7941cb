#include "level/level.h"

#include <stdlib.h>

#include "math/bits.h"

// One with a size is a loose body, which falls from wherever it is put. It does not extend the level.
static Aabb include_placements(Aabb bounds, const Placements *placements) {
    for (uint32_t i = 0; i < placements->count; i++)
        if (!placements->items[i].kind[0] || vec3_is_zero(placements->items[i].size))
            bounds = aabb_include(bounds, placements->items[i].position);
    return bounds;
}

static bool index_volumes(Level *level) {
    BvhBox *boxes = calloc(level->source.volume_count + 1, sizeof *boxes);
    if (!boxes) return false;
    for (uint32_t i = 0; i < level->source.volume_count; i++) {
        Volume *volume = &level->source.volumes[i];
        volume->pose = (Pose){volume->position, quat_from_euler(volume->rotation)};
        volume->checkpoint = volume->kind == VOLUME_CHECKPOINT ? ++level->checkpoint_count : 0;
        boxes[i] = bvh_box(volume_bounds(volume));
    }
    bool built = bvh_build(&level->volume_tree, boxes, level->source.volume_count, level->volume_order);
    free(boxes);
    return built;
}

static bool build(Level *level) {
    const LevelSource *source = &level->source;
    level->platforms = calloc(source->platform_count + 1, sizeof(Platform));
    if (!level->platforms || !mesh_build(&level->mesh, &source->geometry)) return false;
    level->bounds =
        include_placements(include_placements(level->mesh.bounds, &source->spawns), &source->entities);
    for (uint32_t i = 0; i < source->platform_count; i++) {
        if (!platform_build(&level->platforms[i], &source->platforms[i])) return false;
        level->platforms[i].index = i;
        if (source->platforms[i].driven) level->platforms[i].drive = level->driven_count++;
        level->bounds = aabb_union(level->bounds, level->platforms[i].reach);
        strips_add(&level->platform_strips[i / STRIP_BITS], footprint_of(&level->platforms[i].reach, 0),
                   i % STRIP_BITS);
    }
    return true;
}

Level *level_create(LevelSource *source, const char **problem) {
    *problem = level_source_problem(source);
    Level *level = *problem ? NULL : calloc(1, sizeof *level);
    if (level) {
        level->source = *source;
        *source = (LevelSource){0};
        if (build(level) && index_volumes(level)) return level;
    }
    if (!*problem) *problem = "out of memory";
    level_source_free(source);
    level_destroy(level);
    return NULL;
}

void level_destroy(Level *level) {
    if (!level) return;
    for (uint32_t i = 0; level->platforms && i < level->source.platform_count; i++)
        mesh_free(&level->platforms[i].mesh);
    free(level->platforms);
    bvh_free(&level->volume_tree);
    mesh_free(&level->mesh);
    level_source_free(&level->source);
    free(level);
}

void level_platforms_near(const Level *level, const Aabb *box, PlatformList *list) {
    list->count = 0;
    Footprint footprint = footprint_of(box, 0);
    for (uint32_t first = 0; first < level->source.platform_count; first += STRIP_BITS) {
        uint64_t nearby = strips_find(&level->platform_strips[first / STRIP_BITS], footprint);
        for (; nearby; nearby &= nearby - 1) {
            uint32_t index = first + lowest_bit(nearby);
            if (aabb_overlaps(&level->platforms[index].reach, box))
                list->indices[list->count++] = (uint16_t)index;
        }
    }
}

typedef struct {
    const Level *level;
    VolumeVisitor *visit;
    void *context;
} VolumeSearch;

static double visit_volumes(void *context, uint32_t first, uint32_t count) {
    const VolumeSearch *search = context;
    for (uint32_t i = first; i < first + count; i++)
        search->visit(search->context, &search->level->source.volumes[search->level->volume_order[i]]);
    return 1;
}

void level_visit_volumes(const Level *level, Aabb box, VolumeVisitor *visit, void *context) {
    bvh_query_box(&level->volume_tree, &box, visit_volumes, &(VolumeSearch){level, visit, context});
}
