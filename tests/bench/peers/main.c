// A character step beside Bullet's, and a ray cast beside Embree's.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/arena.h"
#include "support/level_files.h"
#include "trial.h"

static float *list_triangles(const Mesh *mesh) {
    float *triangles = calloc(mesh->triangle_count, sizeof mesh->triangles->corners);
    if (!triangles) abort();
    for (size_t i = 0; i < mesh->triangle_count; i++)
        memcpy(triangles + 9 * i, mesh->triangles[i].corners, sizeof mesh->triangles->corners);
    return triangles;
}

// The peers get only the fixed triangles, so Grapnel does too.
static Level *open_fixed_part(const char *path) {
    Level *whole = must_open(path, SPAWNS_REQUIRED);
    LevelSource fixed = {.geometry = whole->source.geometry, .spawns = whole->source.spawns};
    whole->source.geometry = (Geometry){0};
    whole->source.spawns = (Placements){0};
    level_destroy(whole);
    return source_build(&fixed);
}

static bool run_on(const char *name, const char *path, bool (*run)(const Trial *)) {
    Level *level = open_fixed_part(path);
    float *triangles = list_triangles(&level->mesh);
    bool alike = run(&(Trial){name, level, triangles});
    free(triangles);
    level_destroy(level);
    return alike;
}

static bool run_on_every_mesh(bool (*run)(const Trial *)) {
    static const char *const MESHES[] = {"dungeon.obj", "undulating.obj"};
    const char *folder = getenv("GRAPNEL_TEST_MESHES");
    bool alike = run_on("city", "city", run);
    for (size_t i = 0; folder && *folder && i < COUNT_OF(MESHES); i++)
        alike &= run_on(MESHES[i], real_mesh_path(MESHES[i]), run);
    return alike;
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("| Character step | Grapnel µs | Bullet µs | Times faster (target: 10 or more) | Grapnel's metres a "
         "run "
         "| Bullet's | Median metres apart after it |\n|---|---|---|---|---|---|---|");
    bool alike = run_on_every_mesh(trial_walk);
    puts("\n| Ray cast | Grapnel µs | Embree µs | Times as long (target: 2.5 or less) | Rays that hit | "
         "Results "
         "over 1 mm apart |\n|---|---|---|---|---|---|");
    alike &= run_on_every_mesh(trial_rays);
    return alike ? 0 : 1;
}
