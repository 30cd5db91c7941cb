// Rays of 100 m in any direction, from around the spawns. Each side finds the nearest hit and its normal.
#include <stdio.h>

#include "peers.h"
#include "support/cpu_clock.h"
#include "support/oracle.h"
#include "trial.h"

#define RAY_LENGTH 100.0
#define SAME_HIT_METRES 0.001

enum { ROUNDS = 101, ROUND_RAYS = 10000 };

typedef struct {
    float from[3], delta[3];
    double ours, theirs; // fractions
} Cast;

static void aim(Cast *cast, const Placements *spawns, Random *random) {
    Vec3 spawn = spawns->items[random_below(random, spawns->count)].position,
         offset = random_vec3(random, 10);
    offset.y = fabs(offset.y);
    store_floats(vec3_add(spawn, offset), cast->from);
    store_floats(vec3_scale(vec3_normalize(random_vec3(random, 1)), RAY_LENGTH), cast->delta);
}

static double cast_ours(const Level *level, Cast *casts) {
    Collider collider = level_collider(level);
    double start = cpu_clock();
    for (Cast *cast = casts; cast < casts + ROUND_RAYS; cast++) {
        Vec3 from = vec3_from_floats(cast->from);
        Contact contact = CONTACT_NONE;
        collider_cast_ray(&collider, &(Ray){from, vec3_add(from, vec3_from_floats(cast->delta))}, &contact);
        cast->ours = contact.fraction;
    }
    return cpu_clock() - start;
}

static double cast_theirs(const EmbreeScene *scene, Cast *casts) {
    double start = cpu_clock();
    for (Cast *cast = casts; cast < casts + ROUND_RAYS; cast++)
        cast->theirs = embree_cast(scene, cast->from, cast->delta);
    return cpu_clock() - start;
}

bool trial_rays(const Trial *trial) {
    static Cast casts[ROUND_RAYS];
    EmbreeScene *scene = embree_create(trial->triangles, trial->level->mesh.triangle_count);
    Random random = {1};
    double ours = 0, theirs = 0, ratios[ROUNDS];
    uint32_t hits = 0, differences = 0, rays = ROUNDS * ROUND_RAYS;
    for (int round = 0; round < ROUNDS; round++) {
        for (Cast *cast = casts; cast < casts + ROUND_RAYS; cast++)
            aim(cast, &trial->level->source.spawns, &random);
        double our_seconds = cast_ours(trial->level, casts), their_seconds = cast_theirs(scene, casts);
        ours += our_seconds;
        theirs += their_seconds;
        ratios[round] = our_seconds / their_seconds;
        for (const Cast *cast = casts; cast < casts + ROUND_RAYS; cast++) {
            hits += cast->ours <= 1;
            differences += fabs(cast->ours - cast->theirs) * RAY_LENGTH > SAME_HIT_METRES;
        }
    }
    embree_destroy(scene);

    // Embree works in floats, so a ray that grazes an edge may go either way.
    bool alike = differences < rays / 10000;
    printf("| %s | %.3f | %.3f | %.2f | %.0f%% | %u of %u |%s\n", trial->name, 1e6 * ours / rays,
           1e6 * theirs / rays, median_of(ratios, ROUNDS), 100.0 * hits / rays, differences, rays,
           alike ? "" : " VOID: they did not find the same hits");
    return alike;
}
