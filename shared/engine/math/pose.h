// Rotations and rigid poses.
#pragma once

#include "math/aabb.h"

typedef struct {
    double x, y, z, w;
} Quat;

typedef struct {
    Vec3 position;
    Quat rotation;
} Pose;

#define QUAT_IDENTITY ((Quat){0, 0, 0, 1})
#define POSE_IDENTITY ((Pose){{0, 0, 0}, {0, 0, 0, 1}})

Quat quat_from_axis(Vec3 unit_axis, double degrees);
// About the vector, by its length.
Quat quat_from_turn(Vec3 degrees);
// Turns about the world's X axis first, then Y, then Z.
Quat quat_from_euler(Vec3 degrees);
// Applies `b`, then `a`.
Quat quat_multiply(Quat a, Quat b);
// A zero quaternion becomes the identity.
Quat quat_normalize(Quat q);
// Along the shorter arc. Meant for rotations a few ticks apart.
Quat quat_blend(Quat a, Quat b, double t);
// From 0 to 180.
double quat_degrees_between(Quat a, Quat b);

static inline Quat quat_inverse(Quat q) {
    return (Quat){-q.x, -q.y, -q.z, q.w};
}

static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    Vec3 axis = {q.x, q.y, q.z};
    Vec3 twice = vec3_scale(vec3_cross(axis, v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(axis, twice));
}

static inline Vec3 quat_unrotate(Quat q, Vec3 v) {
    return quat_rotate(quat_inverse(q), v);
}

static inline Vec3 pose_to_world(const Pose *pose, Vec3 local) {
    return vec3_add(pose->position, quat_rotate(pose->rotation, local));
}

static inline Vec3 pose_to_local(const Pose *pose, Vec3 world) {
    return quat_unrotate(pose->rotation, vec3_sub(world, pose->position));
}

// The smallest axis-aligned box around a box that has been moved.
Aabb pose_box_to_world(const Pose *pose, Aabb local);
Aabb pose_box_to_local(const Pose *pose, Aabb world);
