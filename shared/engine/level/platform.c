#include "level/platform.h"

enum { MILLIDEGREES_PER_TURN = 360000 };

static Aabb spin_reach(const Platform *platform) {
    Aabb at_rest = pose_box_to_world(&(Pose){VEC3_ZERO, platform->rest_rotation}, platform->mesh.bounds);
    if (platform->millidegrees_per_second == 0) return at_rest;
    Aabb sphere = aabb_around(VEC3_ZERO, vec3_splat(platform->radius));
    if (platform_tilts(platform)) return sphere;
    sphere.min.y = at_rest.min.y;
    sphere.max.y = at_rest.max.y;
    return sphere;
}

bool platform_build(Platform *platform, const PlatformSource *source) {
    *platform = (Platform){
        .source = source,
        .rest_rotation = quat_from_euler(source->rotation),
        .axis = vec3_normalize(source->spin),
        .millidegrees_per_second = (uint64_t)round_to_int(vec3_length(source->spin) * 1000),
        .millimetres_per_second = (uint64_t)round_to_int(source->speed * 1000),
        .reach = AABB_EMPTY,
    };
    if (!mesh_build(&platform->mesh, &source->geometry)) return false;
    Aabb *bounds = &platform->mesh.bounds;
    if (aabb_is_empty(*bounds)) *bounds = (Aabb){VEC3_ZERO, VEC3_ZERO};
    platform->radius = vec3_length(vec3_max(vec3_abs(bounds->min), vec3_abs(bounds->max)));
    Aabb around = aabb_include(spin_reach(platform), VEC3_ZERO);
    for (uint32_t i = 0; i < source->path_count; i++) {
        Vec3 point = source->path[i];
        platform->reach =
            aabb_union(platform->reach, (Aabb){vec3_add(point, around.min), vec3_add(point, around.max)});
        if (i > 0) platform->path_length += vec3_distance(source->path[i - 1], point);
    }
    platform->path_millimetres = (uint64_t)(platform->path_length * 1000 + 0.5);
    return true;
}

// How far through its cycle, from 0 to 1, something is that covers `per_second` of `cycle` units a second.
static double phase(uint64_t per_second, uint64_t cycle, Moment moment) {
    uint64_t period = cycle * moment.tick_rate;
    double units =
        (double)(moment.tick % period * per_second % period) + moment.fraction * (double)per_second;
    double share = units / (double)period;
    return share - floor(share);
}

static Vec3 path_position(const Platform *platform, Moment moment) {
    const Vec3 *path = platform->source->path;
    if (platform->path_millimetres == 0) return path[0];
    double there_and_back =
        2 * phase(platform->millimetres_per_second, 2 * platform->path_millimetres, moment);
    double distance = min_of(there_and_back, 2 - there_and_back) * platform->path_length;
    uint32_t last = platform->source->path_count - 1;
    for (uint32_t i = 0; i < last; i++) {
        double leg = vec3_distance(path[i], path[i + 1]);
        if (distance < leg) return vec3_lerp(path[i], path[i + 1], distance / leg);
        distance -= leg;
    }
    return path[last];
}

static Pose work_out_pose(const Platform *platform, Moment moment) {
    Pose pose = {path_position(platform, moment), platform->rest_rotation};
    if (platform->millidegrees_per_second == 0) return pose;
    double angle = 360 * phase(platform->millidegrees_per_second, MILLIDEGREES_PER_TURN, moment);
    pose.rotation = quat_multiply(quat_from_axis(platform->axis, angle), pose.rotation);
    return pose;
}

Pose platform_pose(const Platform *platform, Moment moment) {
    if (!moment.known || (moment.fraction != 0 && moment.fraction != -1))
        return work_out_pose(platform, moment);
    KnownPoses *known = &moment.known[platform->index];
    int ago = moment.fraction != 0;
    if (!known->tick_after[ago] || known->tick_after[ago] != moment.tick + 1) {
        known->tick_after[ago] = moment.tick + 1;
        known->poses[ago] = work_out_pose(platform, moment);
    }
    return known->poses[ago];
}

double platform_yaw(const Platform *platform, Moment moment) {
    double rate = platform->source->spin.y;
    double turned = 360 * phase((uint64_t)round_to_int(fabs(rate) * 1000), MILLIDEGREES_PER_TURN, moment);
    return rate < 0 ? -turned : turned;
}

double platform_speed_bound(const Platform *platform, double distance) {
    double radians_per_second = (double)platform->millidegrees_per_second * (RADIANS_PER_DEGREE / 1000);
    double travel = platform->path_millimetres ? platform->source->speed : 0;
    return travel + radians_per_second * min_of(distance, platform->radius);
}
