// Transforms that may also scale, shear and mirror, as mesh files' do.
#pragma once

#include "collision/geometry.h"

typedef struct {
    Vec3 x, y, z; // where each axis goes
    Vec3 origin;
} Affine;

#define AFFINE_IDENTITY ((Affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

// Scales, then turns, then moves.
static inline Affine affine_make(Vec3 position, Quat rotation, Vec3 scale) {
    return (Affine){quat_rotate(rotation, vec3(scale.x, 0, 0)), quat_rotate(rotation, vec3(0, scale.y, 0)),
                    quat_rotate(rotation, vec3(0, 0, scale.z)), position};
}

static inline Vec3 affine_direction(const Affine *affine, Vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(affine->x, v.x), affine->y, v.y), affine->z, v.z);
}

static inline Vec3 affine_point(const Affine *affine, Vec3 point) {
    return vec3_add(affine_direction(affine, point), affine->origin);
}

// Applies `inner`, then `outer`.
static inline Affine affine_multiply(const Affine *outer, const Affine *inner) {
    return (Affine){affine_direction(outer, inner->x), affine_direction(outer, inner->y),
                    affine_direction(outer, inner->z), affine_point(outer, inner->origin)};
}

static inline bool affine_mirrors(const Affine *affine) {
    return vec3_dot(vec3_cross(affine->x, affine->y), affine->z) < 0;
}

// Not finite if the transform flattens.
Affine affine_inverse(const Affine *affine);

bool affine_shears(const Affine *affine);

// Where a box ends up. Shear is dropped.
SolidBox affine_box(const Affine *affine, Aabb local);
