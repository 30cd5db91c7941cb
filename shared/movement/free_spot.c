#include "movement/free_spot.h"

#define FIRST_RADIUS 0.05
#define RADIUS_GROWTH 1.3
#define SAME_SIDE_RADIUS_MAX 30.0

// The 26 neighbours of a cube: up first, and down last and at half reach, since a floor is what is wanted.
static Vec3 search_direction(int index) {
    static const double STEPS[] = {0, 1, -1}, RISES[] = {1, 0, -1};
    Vec3 direction = vec3_normalize(vec3(STEPS[index % 3], RISES[index / 9], STEPS[index / 3 % 3]));
    return vec3_scale(direction, direction.y < 0 ? 0.5 : 1);
}

static bool search(const Scenery *scenery, const Mover *mover, const Scenery *barriers, double radius_max,
                   Vec3 *position) {
    double radius = FIRST_RADIUS;
    while (radius < radius_max) {
        for (int i = 0; i < 27; i++) {
            Vec3 spot = vec3_add_scaled(*position, search_direction(i), radius);
            Contact contact;
            if (barriers && scenery_cast_ray(barriers, (Ray){*position, spot, 0}, &contact)) continue;
            if (scenery_contains(scenery, spot) || mover_nearest(mover, spot, MOVER_SKIN, &contact)) continue;
            *position = spot;
            return true;
        }
        radius *= RADIUS_GROWTH;
    }
    return false;
}

Vec3 find_free_spot(const Scenery *scenery, const Mover *mover, Vec3 from, EntityId pusher) {
    const Scenery barriers[] = {
        *scenery,
        {.world = scenery->world, .platforms = true, .ignore = pusher},
        {.world = scenery->world},
    };
    for (size_t i = 0; i < COUNT_OF(barriers); i++)
        if (search(scenery, mover, &barriers[i], SAME_SIDE_RADIUS_MAX, &from)) return from;
    search(scenery, mover, NULL, 4 * WORLD_LIMIT, &from);
    return from;
}
