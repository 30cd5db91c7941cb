#include "movement/free_spot.h"

#define FIRST_RADIUS 0.05
#define RADIUS_GROWTH 1.3
#define NEAR_ENOUGH 0.2
#define SAME_SIDE_RADIUS_MAX 30.0

// The 26 neighbours of a cube: up first, and down last and at half reach, since a floor is what is wanted.
static Vec3 search_direction(int index) {
    static const double STEPS[] = {0, 1, -1}, RISES[] = {1, 0, -1};
    Vec3 direction = vec3_normalize(vec3(STEPS[index % 3], RISES[index / 9], STEPS[index / 3 % 3]));
    return vec3_scale(direction, direction.y < 0 ? 0.5 : 1);
}

typedef struct {
    const Scenery *scenery;
    const Mover *mover;
    const Scenery *barriers; // that the way there must not cross, or NULL
    bool needs_ground;       // the spot must be no lower than the start, with something beneath it
    double radius_max;
} Search;

static bool will_do(const Search *search, Vec3 from, Vec3 spot) {
    Contact contact;
    if (search->needs_ground && spot.y < from.y) return false;
    if (search->barriers && scenery_cast_ray(search->barriers, (Ray){from, spot, 0}, &contact)) return false;
    if (scenery_contains(search->scenery, spot) || mover_nearest(search->mover, spot, MOVER_SKIN, &contact))
        return false;
    return !search->needs_ground ||
           scenery_cast_ray(search->scenery, (Ray){spot, vec3(spot.x, -WORLD_LIMIT, spot.z), 0}, &contact);
}

// The rings of the search are far apart by the time that it is out of a large box.
static Vec3 come_nearer(const Search *search, Vec3 from, Vec3 spot) {
    Vec3 taken = vec3_lerp(from, spot, 1 / RADIUS_GROWTH);
    while (vec3_distance(taken, spot) > NEAR_ENOUGH) {
        Vec3 middle = vec3_lerp(taken, spot, 0.5);
        *(will_do(search, from, middle) ? &spot : &taken) = middle;
    }
    return spot;
}

static bool find(const Search *search, Vec3 *position) {
    double radius = FIRST_RADIUS;
    while (radius < search->radius_max) {
        for (int i = 0; i < 27; i++) {
            Vec3 spot = vec3_add_scaled(*position, search_direction(i), radius);
            if (!will_do(search, *position, spot)) continue;
            *position = come_nearer(search, *position, spot);
            return true;
        }
        radius *= RADIUS_GROWTH;
    }
    return false;
}

Vec3 find_free_spot(const Scenery *scenery, const Mover *mover, Vec3 from, EntityId pusher) {
    const Scenery platforms = {.world = scenery->world, .platforms = true, .ignore = pusher};
    const Scenery level = {.world = scenery->world};
    const Search searches[] = {
        {scenery, mover, scenery, false, SAME_SIDE_RADIUS_MAX},
        {scenery, mover, &platforms, false, SAME_SIDE_RADIUS_MAX},
        {scenery, mover, &level, false, SAME_SIDE_RADIUS_MAX},
        {scenery, mover, NULL, true, 4 * WORLD_LIMIT},
        {scenery, mover, NULL, false, 4 * WORLD_LIMIT},
    };
    for (size_t i = 0; i < COUNT_OF(searches) && !find(&searches[i], &from);)
        i++;
    return from;
}
