// A level ready to be played. Immutable, so any number of worlds and threads may share one.
#pragma once

#include "collision/collider.h"
#include "collision/strips.h"
#include "level/platform.h"

typedef struct {
    LevelSource source;
    Mesh mesh;
    Platform *platforms;                                      // source.platform_count of them
    Aabb bounds;                                              // of everything in it; empty for an empty level
    Strips platform_strips[LEVEL_PLATFORMS_MAX / STRIP_BITS]; // of their reaches
    Bvh volume_tree;
    uint32_t volume_order[LEVEL_VOLUMES_MAX];
    uint32_t checkpoint_count, driven_count;
} Level;

// Takes the source's arrays and leaves it empty, whether or not it succeeds. On failure it returns NULL
// and sets `*problem`.
Level *level_create(LevelSource *source, const char **problem);
void level_destroy(Level *level);

typedef struct {
    uint32_t count;
    uint16_t indices[LEVEL_PLATFORMS_MAX];
} PlatformList;

// Those whose reach overlaps the box.
void level_platforms_near(const Level *level, const Aabb *box, PlatformList *list);

typedef void VolumeVisitor(void *context, const Volume *volume);

// Visits those that reach into the box, and maybe others that are near.
void level_visit_volumes(const Level *level, Aabb box, VolumeVisitor *visit, void *context);

// What never moves.
static inline Collider level_collider(const Level *level) {
    return (Collider){.mesh = &level->mesh, .pose = POSE_IDENTITY};
}
