// A level ready to be played. Immutable, so any number of worlds and threads may share one.
#pragma once

#include "collision/collider.h"
#include "level/platform.h"

typedef struct {
    LevelSource source;
    Mesh mesh;
    Platform *platforms; // source.platform_count of them
    Aabb bounds;         // of everything in it; empty for an empty level
    Bvh platform_tree;   // over their reaches
    uint32_t platform_order[LEVEL_PLATFORMS_MAX];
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

// What never moves.
static inline Collider level_collider(const Level *level) {
    return (Collider){.mesh = &level->mesh, .pose = POSE_IDENTITY};
}
