#include "support/level_files.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/check.h"
#include "world/player.h"
#include "world/ruleset.h"

Level *must_open(const char *name_or_path, SpawnNeed need) {
    Tuning tuning = stock_tuning();
    Error error;
    Level *level = level_open(name_or_path, &tuning, need, NULL, &error);
    if (level) return level;
    fail_msg("%s", error.message);
    abort();
}

Survey survey_file(const char *path) {
    Tuning tuning = stock_tuning();
    LevelNotes notes = {0};
    Error error;
    Level *level = level_open(path, &tuning, SPAWNS_UNNEEDED, &notes, &error);
    if (!level) fail_msg("%s", error.message);
    level_destroy(level);
    return notes.exported;
}

void assert_level_refused(const char *name_or_path, const char *part) {
    Tuning tuning = stock_tuning();
    Error error;
    if (level_open(name_or_path, &tuning, SPAWNS_REQUIRED, NULL, &error))
        fail_msg("loaded, despite: %s", part);
    assert_contains(error.message, part);
}

const char *real_mesh_path(const char *name) {
    static char path[PATH_SIZE];
    const char *folder = getenv("GRAPNEL_TEST_MESHES");
    if (!folder || !*folder) skip();
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void assert_spawns_stand(const Level *level) {
    const Placements *spawns = &level->source.spawns;
    Collider collider = level_collider(level);
    Shape shape = shape_capsule(PLAYER_DEFAULT_RADIUS, PLAYER_DEFAULT_HEIGHT);
    for (uint32_t i = 0; i < spawns->count; i++) {
        Vec3 position = spawns->items[i].position;
        Contact nearest = CONTACT_NONE, floor = CONTACT_NONE;
        assert_true(collider_nearest(&collider, &shape, position, 1, &nearest));
        assert_between(nearest.gap, 0, 0.25);
        assert_false(collider_contains(&collider, position));
        assert_true(
            collider_cast_ray(&collider, &(Ray){position, vec3_add(position, vec3(0, -1.25, 0)), 0}, &floor));
        assert_between(floor.normal.y, 0.55, 1.001);
        for (uint32_t k = 0; k < i; k++)
            assert_between(vec3_distance(spawns->items[k].position, position), 1, 1e9);
    }
}
