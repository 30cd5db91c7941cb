// Axis-aligned boxes.
#pragma once

#include "math/vec3.h"

typedef struct {
    Vec3 min, max;
} Aabb;

#define AABB_EMPTY ((Aabb){{1e30, 1e30, 1e30}, {-1e30, -1e30, -1e30}})

static inline Aabb aabb_around(Vec3 centre, Vec3 half_size) {
    return (Aabb){vec3_sub(centre, half_size), vec3_add(centre, half_size)};
}

static inline Aabb aabb_between(Vec3 a, Vec3 b) {
    return (Aabb){vec3_min(a, b), vec3_max(a, b)};
}

static inline Aabb aabb_include(Aabb box, Vec3 point) {
    return (Aabb){vec3_min(box.min, point), vec3_max(box.max, point)};
}

static inline Aabb aabb_union(Aabb a, Aabb b) {
    return (Aabb){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}

static inline Aabb aabb_grow(Aabb box, Vec3 margin) {
    return (Aabb){vec3_sub(box.min, margin), vec3_add(box.max, margin)};
}

static inline Vec3 aabb_centre(Aabb box) {
    return vec3_scale(vec3_add(box.min, box.max), 0.5);
}

static inline Vec3 aabb_half_size(Aabb box) {
    return vec3_scale(vec3_sub(box.max, box.min), 0.5);
}

static inline bool aabb_is_empty(Aabb box) {
    return box.min.x > box.max.x;
}

// One branch an axis, and a predictable one: "lies to the left" is a coin toss, and "overlaps" is rare.
static inline bool aabb_overlaps(const Aabb *a, const Aabb *b) {
    return max_of(a->min.x, b->min.x) <= min_of(a->max.x, b->max.x) &&
           max_of(a->min.z, b->min.z) <= min_of(a->max.z, b->max.z) &&
           max_of(a->min.y, b->min.y) <= min_of(a->max.y, b->max.y);
}

static inline bool aabb_contains(const Aabb *outer, const Aabb *inner) {
    return outer->min.x <= inner->min.x && outer->min.y <= inner->min.y && outer->min.z <= inner->min.z &&
           outer->max.x >= inner->max.x && outer->max.y >= inner->max.y && outer->max.z >= inner->max.z;
}
