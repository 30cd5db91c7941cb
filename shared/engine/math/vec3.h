// Right-handed, +Y up. Yaw 0 faces -Z, yaw 90 faces -X, and positive pitch looks up.
#pragma once

#include "math/scalar.h"

typedef struct {
    double x, y, z;
} Vec3;

#define VEC3_ZERO ((Vec3){0, 0, 0})
#define VEC3_UP ((Vec3){0, 1, 0})

static inline Vec3 vec3(double x, double y, double z) {
    return (Vec3){x, y, z};
}

static inline Vec3 vec3_splat(double value) {
    return (Vec3){value, value, value};
}

static inline Vec3 vec3_from_floats(const float v[3]) {
    return (Vec3){v[0], v[1], v[2]};
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_scale(Vec3 v, double s) {
    return (Vec3){v.x * s, v.y * s, v.z * s};
}

static inline Vec3 vec3_negate(Vec3 v) {
    return (Vec3){-v.x, -v.y, -v.z};
}

static inline Vec3 vec3_abs(Vec3 v) {
    return (Vec3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline Vec3 vec3_flat(Vec3 v) {
    return (Vec3){v.x, 0, v.z};
}

// a + b * s
static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, double s) {
    return vec3_add(a, vec3_scale(b, s));
}

static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, double t) {
    return vec3_add_scaled(a, vec3_sub(b, a), t);
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return (Vec3){min_of(a.x, b.x), min_of(a.y, b.y), min_of(a.z, b.z)};
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return (Vec3){max_of(a.x, b.x), max_of(a.y, b.y), max_of(a.z, b.z)};
}

static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length_squared(Vec3 v) {
    return vec3_dot(v, v);
}

static inline double vec3_length(Vec3 v) {
    return sqrt(vec3_dot(v, v));
}

static inline double vec3_distance(Vec3 a, Vec3 b) {
    return vec3_length(vec3_sub(a, b));
}

static inline bool vec3_is_zero(Vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

// False for a NaN.
static inline bool vec3_within(Vec3 v, double limit) {
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

// Zero for a vector too short to have a direction.
static inline Vec3 vec3_normalize(Vec3 v) {
    double length = vec3_length(v);
    return length > 1e-12 ? vec3_scale(v, 1 / length) : VEC3_ZERO;
}

static inline Vec3 vec3_limit(Vec3 v, double length_max) {
    double squared = vec3_length_squared(v);
    return squared > length_max * length_max ? vec3_scale(v, length_max / sqrt(squared)) : v;
}

// The part of `v` at right angles to a unit vector.
static inline Vec3 vec3_reject(Vec3 v, Vec3 unit) {
    return vec3_add_scaled(v, unit, -vec3_dot(v, unit));
}

static inline Vec3 vec3_turn(Vec3 v, SinCos yaw) {
    return (Vec3){v.x * yaw.cos + v.z * yaw.sin, v.y, v.z * yaw.cos - v.x * yaw.sin};
}

static inline Vec3 vec3_unturn(Vec3 v, SinCos yaw) {
    return vec3_turn(v, (SinCos){-yaw.sin, yaw.cos});
}

static inline Vec3 vec3_from_aim(double yaw, double pitch) {
    SinCos lift = sincos_degrees(pitch);
    return vec3_turn(vec3(0, lift.sin, -lift.cos), sincos_degrees(yaw));
}

static inline double vec3_yaw(Vec3 v) {
    return atan2_degrees(-v.x, -v.z);
}

static inline double vec3_pitch(Vec3 v) {
    return atan2_degrees(v.y, vec3_length(vec3_flat(v)));
}
