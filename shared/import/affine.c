#include "import/affine.h"

Affine affine_inverse(const Affine *affine) {
    double scale = 1 / vec3_dot(vec3_cross(affine->x, affine->y), affine->z);
    Vec3 a = vec3_scale(vec3_cross(affine->y, affine->z), scale),
         b = vec3_scale(vec3_cross(affine->z, affine->x), scale),
         c = vec3_scale(vec3_cross(affine->x, affine->y), scale);
    Affine inverse = {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}};
    inverse.origin = vec3_negate(affine_direction(&inverse, affine->origin));
    return inverse;
}

bool affine_shears(const Affine *affine) {
    Vec3 x = vec3_normalize(affine->x), y = vec3_normalize(affine->y), z = vec3_normalize(affine->z);
    return !vec3_within(vec3(vec3_dot(x, y), vec3_dot(y, z), vec3_dot(z, x)), 1e-4);
}

// The inverse of quat_from_euler. Mirroring is dropped, since a box is its own mirror image.
static Vec3 euler_angles(const Affine *affine) {
    Vec3 x = vec3_normalize(affine->x), y = vec3_normalize(vec3_reject(affine->y, x)), z = vec3_cross(x, y);
    double level = sqrt(x.x * x.x + x.y * x.y), about_y = atan2_degrees(-x.z, level);
    if (level < 1e-6) return vec3(atan2_degrees(-z.y, y.y), about_y, 0);
    return vec3(atan2_degrees(y.z, z.z), about_y, atan2_degrees(x.y, x.x));
}

SolidBox affine_box(const Affine *affine, Aabb local) {
    Vec3 size = vec3_sub(local.max, local.min);
    return (SolidBox){
        .position = affine_point(affine, aabb_centre(local)),
        .size = {size.x * vec3_length(affine->x), size.y * vec3_length(affine->y),
                 size.z * vec3_length(affine->z)},
        .rotation = euler_angles(affine),
    };
}
