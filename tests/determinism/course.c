#include "course.h"

#include <stdlib.h>
#include <string.h>

static const SolidBox BOXES[] = {
    {{0, -0.5, 0}, {60, 1, 60}},
    {{30, 2, 0}, {0.2, 4, 60}},
    {{-30, 2, 0}, {0.2, 4, 60}},
    {{0, 2, 30}, {60, 4, 0.2}, .surface = SURFACE_UNHOOKABLE},
    {{0, 2, -30}, {60, 4, 0.2}},
    // A roof to hang from, and a beam and a post to wrap round.
    {{-12, 16, -12}, {30, 1, 30}, {3, 10, -2}},
    {{-12, 8, -10}, {28, 0.6, 0.6}, {0, 20, 0}},
    {{-9, 8, -16}, {1, 16, 1}, {0, 35, 0}},
    // Steps and a ramp.
    {{6, 0.15, -12}, {6, 0.3, 6}},
    {{6, 0.45, -12}, {4, 0.3, 4}},
    {{14, 0.8, -16}, {5, 0.3, 9}, {14, 25, 0}},
};

// A mound, since a mesh takes other paths through collision than a box does.
static const Vertex VERTICES[] = {
    {{-6, 0, 2}}, {{-5, 0, 9}}, {{2, 0, 8}}, {{1, 0, 3}}, {{-2.1f, 1.3f, 5.3f}}};
static const Face FACES[] = {{{0, 1, 4}}, {{1, 2, 4}}, {{2, 3, 4}}, {{3, 0, 4}}};

static const struct {
    Vec3 size, spin, path[2];
    uint32_t path_count;
    double speed;
} PLATFORMS[] = {
    {{9, 0.2, 9}, {0, 47, 0}, {{-14, 0.1, 12}}, 1},
    {{5, 0.2, 5}, {0, -11, 0}, {{-16, 0.1, -4}, {-4, 0.1, -2}}, 2, 2.3},
    {{4, 0.2, 4}, {0, 0, 0}, {{8, 0.1, 0}, {8, 5, 0}}, 2, 1.1},
    {{0.8, 0.8, 9}, {33, 0, 7}, {{-20, 5, -18}}, 1},
};

static const Placement SPAWNS[] = {
    {{0, 1, -4}}, {{-14, 1.2, 10}, 70}, {{12, 1, 8}, 200}, {{-12, 1, -22}, -30}};

static const Placement ENTITIES[] = {
    {{2, 0.5, -7}, 0, {1, 1, 1}, .kind = "crate"},    {{2.2, 1.6, -7}, 25, {1, 1, 1}, .kind = "crate"},
    {{-16, 0.8, 13}, 40, {1, 1, 1}, .kind = "crate"}, {{-6, 1, -22}, 10, {1.5, 2, 1.2}, .kind = "crate"},
    {{18, 3, -4}, 65, {1, 1, 1}, .kind = "crate"},    {{8, 0.8, 0}, 5, {1, 1, 1}, .kind = "crate"},
    {{-16, 0.8, -4}, 0, {1, 1, 1}, .kind = "crate"},  {{16, 1.1, 20}, 60, .kind = "aircraft"},
    {{4, 1.1, 21}, -20, .kind = "aircraft"},
};

// A level frees its arrays.
static void *duplicate(const void *items, size_t size) {
    void *copy = malloc(size);
    if (!copy) abort();
    return memcpy(copy, items, size);
}

Level *course_build(void) {
    PlatformSource platforms[COUNT_OF(PLATFORMS)];
    for (size_t i = 0; i < COUNT_OF(PLATFORMS); i++) {
        SolidBox box = {.size = PLATFORMS[i].size};
        platforms[i] = (PlatformSource){
            .geometry = {.boxes = duplicate(&box, sizeof box), .box_count = 1},
            .spin = PLATFORMS[i].spin,
            .path = duplicate(PLATFORMS[i].path, sizeof PLATFORMS[i].path),
            .path_count = PLATFORMS[i].path_count,
            .speed = PLATFORMS[i].speed,
        };
    }
    LevelSource source = {
        .geometry = {duplicate(VERTICES, sizeof VERTICES), duplicate(FACES, sizeof FACES),
                     duplicate(BOXES, sizeof BOXES), COUNT_OF(VERTICES), COUNT_OF(FACES), COUNT_OF(BOXES)},
        .platforms = duplicate(platforms, sizeof platforms),
        .platform_count = COUNT_OF(platforms),
        .spawns = {duplicate(SPAWNS, sizeof SPAWNS), COUNT_OF(SPAWNS)},
        .entities = {duplicate(ENTITIES, sizeof ENTITIES), COUNT_OF(ENTITIES)},
    };
    const char *problem;
    Level *level = level_create(&source, &problem);
    if (!level) abort();
    return level;
}
