#include "math/pose.h"

Quat quat_from_axis(Vec3 unit_axis, double degrees) {
    SinCos half = sincos_degrees(degrees / 2);
    return (Quat){unit_axis.x * half.sin, unit_axis.y * half.sin, unit_axis.z * half.sin, half.cos};
}

Quat quat_from_turn(Vec3 degrees) {
    return quat_from_axis(vec3_normalize(degrees), vec3_length(degrees));
}

Quat quat_from_euler(Vec3 degrees) {
    Quat x = quat_from_axis(vec3(1, 0, 0), degrees.x);
    Quat y = quat_from_axis(vec3(0, 1, 0), degrees.y);
    Quat z = quat_from_axis(vec3(0, 0, 1), degrees.z);
    return quat_multiply(z, quat_multiply(y, x));
}

Quat quat_multiply(Quat a, Quat b) {
    return (Quat){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    };
}

static double quat_dot(Quat a, Quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

Quat quat_normalize(Quat q) {
    double length = sqrt(quat_dot(q, q));
    if (!(length > 1e-12)) return QUAT_IDENTITY;
    return (Quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

Quat quat_blend(Quat a, Quat b, double t) {
    if (quat_dot(a, b) < 0) b = (Quat){-b.x, -b.y, -b.z, -b.w};
    return quat_normalize((Quat){lerp(a.x, b.x, t), lerp(a.y, b.y, t), lerp(a.z, b.z, t), lerp(a.w, b.w, t)});
}

double quat_degrees_between(Quat a, Quat b) {
    Quat turn = quat_multiply(b, quat_inverse(a));
    return 2 * atan2_degrees(vec3_length(vec3(turn.x, turn.y, turn.z)), fabs(turn.w));
}

static Vec3 rotated_half_size(Quat rotation, Vec3 half) {
    Vec3 x = vec3_abs(quat_rotate(rotation, vec3(half.x, 0, 0)));
    Vec3 y = vec3_abs(quat_rotate(rotation, vec3(0, half.y, 0)));
    Vec3 z = vec3_abs(quat_rotate(rotation, vec3(0, 0, half.z)));
    return vec3_add(vec3_add(x, y), z);
}

Aabb pose_box_to_world(const Pose *pose, Aabb local) {
    Vec3 half = rotated_half_size(pose->rotation, aabb_half_size(local));
    return aabb_around(pose_to_world(pose, aabb_centre(local)), half);
}

Aabb pose_box_to_local(const Pose *pose, Aabb world) {
    Vec3 half = rotated_half_size(quat_inverse(pose->rotation), aabb_half_size(world));
    return aabb_around(pose_to_local(pose, aabb_centre(world)), half);
}
