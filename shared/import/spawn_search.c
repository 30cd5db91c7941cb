// Probes are dropped near the level's detail, judged, and thinned to a spread-out few.
#include "import/spawn_search.h"

#include <stdlib.h>

#include "import/standing.h"
#include "math/hash.h"

#define DETAIL_WIDTH_MAX 100.0 // a wider triangle is ground or backdrop
#define SCATTER 12.0           // how far from the detail a probe may fall
#define SEPARATION_MIN 1.0
#define PROBE_LIFT 0.5

enum { PROBES = 3000, SPAWNS_ENOUGH = 16 }; // with fewer good places than that, worse ones are used too

typedef struct {
    Placement spawn;
    Standing standing;
} Candidate;

// The square root keeps a finely modelled prop from drawing all the probes, and a plain from drawing them
// too.
static double interest(const MeshTriangle *triangle, bool detail_only) {
    Vec3 a = vec3_from_floats(triangle->corners[0]);
    Vec3 ab = vec3_sub(vec3_from_floats(triangle->corners[1]), a);
    Vec3 ac = vec3_sub(vec3_from_floats(triangle->corners[2]), a);
    bool wide =
        !vec3_within(vec3_flat(ab), DETAIL_WIDTH_MAX) || !vec3_within(vec3_flat(ac), DETAIL_WIDTH_MAX);
    return detail_only && wide ? 0 : sqrt(vec3_length(vec3_cross(ab, ac)));
}

static Vec3 point_on(const MeshTriangle *triangle, Random *random) {
    double across = random_between(random, 0, 1), outward = sqrt(random_between(random, 0, 1));
    Vec3 edge =
        vec3_lerp(vec3_from_floats(triangle->corners[1]), vec3_from_floats(triangle->corners[2]), across);
    return vec3_lerp(vec3_from_floats(triangle->corners[0]), edge, outward);
}

static Vec3 scatter(Vec3 point, double radius, Random *random) {
    double yaw = random_between(random, 0, 360), distance = radius * sqrt(random_between(random, 0, 1));
    return vec3_add_scaled(vec3_add_scaled(point, VEC3_UP, PROBE_LIFT), vec3_from_aim(yaw, 0), distance);
}

static void probe_triangles(const Level *level, const Tuning *tuning, bool detail_only, Candidate *candidates,
                            Random *random) {
    const Mesh *mesh = &level->mesh;
    double total = 0, passed = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        total += interest(&mesh->triangles[i], detail_only);
    for (uint32_t i = 0, probes = 0; i < mesh->triangle_count; i++) {
        passed += interest(&mesh->triangles[i], detail_only);
        for (; probes < PROBES && (probes + 0.5) * total < passed * PROBES; probes++) {
            // Half stay on their triangle, which finds floors that are narrow.
            Vec3 point = scatter(point_on(&mesh->triangles[i], random), probes % 2 ? SCATTER : 0, random);
            candidates[probes].standing = standing_below(level, tuning, point, &candidates[probes].spawn);
        }
    }
}

// For a bare plain, whose only landmarks are what moves on it, or else its middle.
static void probe_landmarks(const Level *level, const Tuning *tuning, Candidate *candidates, Random *random) {
    const LevelSource *source = &level->source;
    Vec3 landmarks[PROBES] = {aabb_centre(level->mesh.bounds)};
    uint32_t count = 0;
    for (uint32_t i = 0; i < source->platform_count && count < PROBES; i++)
        landmarks[count++] = source->platforms[i].path[0];
    for (uint32_t i = 0; i < source->entities.count && count < PROBES; i++)
        if (!vec3_is_zero(source->entities.items[i].size))
            landmarks[count++] = source->entities.items[i].position;
    for (uint32_t i = 0; i < PROBES; i++) {
        Vec3 point = landmarks[count ? i % count : 0];
        point.y = level->mesh.bounds.max.y;
        candidates[i].standing =
            standing_below(level, tuning, scatter(point, 2 * SCATTER, random), &candidates[i].spawn);
    }
}

static Standing best_standing(const Candidate *candidates) {
    Standing best = STANDING_NONE;
    for (uint32_t i = 0; i < PROBES; i++)
        if (candidates[i].standing > best) best = candidates[i].standing;
    return best;
}

static void shuffle(Candidate *candidates, Random *random) {
    for (uint32_t i = PROBES - 1; i > 0; i--) {
        Candidate *other = &candidates[random_below(random, i + 1)], moved = *other;
        *other = candidates[i];
        candidates[i] = moved;
    }
}

static bool is_apart(const Placements *spawns, Vec3 position, double separation) {
    for (uint32_t i = 0; i < spawns->count; i++)
        if (vec3_distance(spawns->items[i].position, position) < separation) return false;
    return true;
}

// Starting from a modest separation spreads spawns without seeking out the level's remotest corners.
static void choose(const Candidate *candidates, Standing standing, Placements *spawns) {
    for (int spread = 16; spread >= 1; spread /= 2)
        for (uint32_t i = 0; i < PROBES && spawns->count < SPAWNS_FOUND_MAX; i++)
            if (candidates[i].standing == standing &&
                is_apart(spawns, candidates[i].spawn.position, spread * SEPARATION_MIN))
                spawns->items[spawns->count++] = candidates[i].spawn;
}

static void search(const Level *level, const Tuning *tuning, Candidate *candidates, Placements *spawns) {
    Random random = {1};
    probe_triangles(level, tuning, true, candidates, &random);
    if (best_standing(candidates) < STANDING_CRAMPED) probe_landmarks(level, tuning, candidates, &random);
    if (best_standing(candidates) < STANDING_CRAMPED)
        probe_triangles(level, tuning, false, candidates, &random);
    shuffle(candidates, &random);
    Standing best = best_standing(candidates);
    if (best != STANDING_NONE) choose(candidates, best, spawns);
    if (best >= STANDING_CRAMPED && spawns->count < SPAWNS_ENOUGH)
        choose(candidates, STANDING_UPSIDE_DOWN, spawns);
    if (best == STANDING_ROOMY && spawns->count < SPAWNS_ENOUGH) choose(candidates, STANDING_CRAMPED, spawns);
}

bool level_find_spawns(Level *level, const Tuning *tuning) {
    Placements spawns = {calloc(SPAWNS_FOUND_MAX, sizeof(Placement)), 0};
    Candidate *candidates = calloc(PROBES, sizeof *candidates);
    bool allocated = spawns.items && candidates;
    if (allocated && level->mesh.triangle_count > 0) search(level, tuning, candidates, &spawns);
    free(candidates);
    free(level->source.spawns.items);
    level->source.spawns = spawns;
    for (uint32_t i = 0; i < spawns.count; i++)
        level->bounds = aabb_include(level->bounds, spawns.items[i].position);
    return allocated;
}
