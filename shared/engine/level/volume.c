#include "level/volume.h"

#define NEVER 2.0

const char *const VOLUME_KIND_NAMES[] = {"trigger", "checkpoint", "kill_zone", "jump_pad", NULL};

Aabb volume_bounds(const Volume *volume) {
    return pose_box_to_world(&volume->pose, aabb_around(VEC3_ZERO, vec3_scale(volume->size, 0.5)));
}

typedef struct {
    double enter, leave;
} Span;

static Span clip_to_slab(Span span, double from, double to, double half) {
    if (min_of(from, to) > half || max_of(from, to) < -half) return (Span){NEVER, 0};
    double ahead = from < to ? 1 : -1, length = fabs(to - from);
    if (fabs(from) > half) span.enter = max_of(span.enter, (fabs(from) - half) / length);
    if (fabs(to) > half) span.leave = min_of(span.leave, (half - ahead * from) / length);
    return span;
}

double volume_touch(const Volume *volume, Vec3 from, Vec3 to, double radius, double height) {
    Vec3 spine = vec3_abs(quat_unrotate(volume->pose.rotation, vec3(0, height / 2 - radius, 0)));
    Vec3 half = vec3_add_scaled(vec3_add(spine, vec3_splat(radius)), volume->size, 0.5);
    from = pose_to_local(&volume->pose, from);
    to = pose_to_local(&volume->pose, to);
    Span span = clip_to_slab((Span){0, 1}, from.x, to.x, half.x);
    span = clip_to_slab(span, from.y, to.y, half.y);
    span = clip_to_slab(span, from.z, to.z, half.z);
    return span.enter <= span.leave ? span.enter : NEVER;
}
