#include "collision/planes.h"

#include <assert.h>

#define SLOP 1e-10

void planes_add(Planes *planes, Vec3 normal, double offset) {
    assert(planes->count < PLANES_MAX);
    planes->items[planes->count++] = (Plane){normal, offset};
}

// Moves the point onto the plane along `direction`, a part of the plane's normal.
static bool land_on(const Plane *plane, Vec3 direction, Vec3 *point) {
    double rate = vec3_dot(plane->normal, direction);
    if (rate < 1e-10) return false;
    *point = vec3_add_scaled(*point, direction, (plane->offset - vec3_dot(plane->normal, *point)) / rate);
    return true;
}

static bool violates(const Plane *plane, Vec3 point) {
    return vec3_dot(plane->normal, point) < plane->offset - SLOP;
}

// When the best point so far breaks a further plane, the new best lies on that plane. So the problem
// drops a dimension at each level: onto a plane, onto a crease, into a corner.
bool planes_project(const Planes *planes, Vec3 *point) {
    Vec3 best = *point;
    for (const Plane *a = planes->items; a < planes->items + planes->count; a++) {
        if (!violates(a, best)) continue;
        Vec3 on_plane = *point;
        land_on(a, a->normal, &on_plane);
        best = on_plane;
        for (const Plane *b = planes->items; b < a; b++) {
            if (!violates(b, best)) continue;
            best = on_plane;
            if (!land_on(b, vec3_reject(b->normal, a->normal), &best)) return false;
            Vec3 crease = vec3_normalize(vec3_cross(a->normal, b->normal));
            for (const Plane *c = planes->items; c < b; c++)
                if (violates(c, best) && !land_on(c, vec3_scale(crease, vec3_dot(crease, c->normal)), &best))
                    return false;
        }
    }
    for (uint32_t i = 0; i < planes->count; i++)
        if (vec3_dot(planes->items[i].normal, best) < planes->items[i].offset - 4 * SLOP) return false;
    *point = best;
    return true;
}
