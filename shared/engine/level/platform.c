#include "level/platform.h"

enum { MILLIDEGREES_PER_TURN = 360000, MICROSECONDS = 1000000 };

// A blend of two rotations is this much faster in its middle, if they are a quarter turn apart.
#define BLEND_SPEED_UP 1.06

static Aabb spin_reach(const Platform *platform) {
    const PlatformSource *source = platform->source;
    Quat first = source->keyframe_count
                     ? quat_multiply(source->keyframes->pose.rotation, platform->rest_rotation)
                     : platform->rest_rotation;
    Aabb at_rest = pose_box_to_world(&(Pose){VEC3_ZERO, first}, platform->mesh.bounds);
    if (platform->turn_rate_max == 0) return at_rest;
    Aabb sphere = aabb_around(VEC3_ZERO, vec3_splat(platform->radius));
    if (platform->tilts) return sphere;
    sphere.min.y = at_rest.min.y;
    sphere.max.y = at_rest.max.y;
    return sphere;
}

static void measure_keyframes(Platform *platform) {
    const PlatformSource *source = platform->source;
    const Keyframe *last = &source->keyframes[source->keyframe_count - 1];
    platform->loop_microseconds = (uint64_t)(last->seconds * MICROSECONDS + 0.5);
    for (const Keyframe *key = source->keyframes; key <= last; key++) {
        platform->tilts |= key->pose.rotation.x != 0 || key->pose.rotation.z != 0;
        if (key == source->keyframes) continue;
        double seconds = (key->seconds - key[-1].seconds) / (source->driven ? last->seconds : 1);
        double degrees = quat_degrees_between(key[-1].pose.rotation, key->pose.rotation);
        platform->speed_max =
            max_of(platform->speed_max, vec3_distance(key[-1].pose.position, key->pose.position) / seconds);
        platform->turn_rate_max =
            max_of(platform->turn_rate_max, BLEND_SPEED_UP * degrees * RADIANS_PER_DEGREE / seconds);
    }
}

static void measure_path(Platform *platform) {
    const PlatformSource *source = platform->source;
    for (uint32_t i = 1; i < source->path_count; i++)
        platform->path_length += vec3_distance(source->path[i - 1], source->path[i]);
    platform->path_millimetres = (uint64_t)(platform->path_length * 1000 + 0.5);
    platform->speed_max = source->driven               ? platform->path_length
                          : platform->path_millimetres ? source->speed
                                                       : 0;
    if (source->driven) return;
    platform->axis = vec3_normalize(source->spin);
    platform->tilts = platform->axis.x != 0 || platform->axis.z != 0;
    platform->millidegrees_per_second = (uint64_t)round_to_int(vec3_length(source->spin) * 1000);
    platform->millimetres_per_second = (uint64_t)round_to_int(source->speed * 1000);
    platform->turn_rate_max = (double)platform->millidegrees_per_second * (RADIANS_PER_DEGREE / 1000);
}

bool platform_build(Platform *platform, const PlatformSource *source) {
    *platform =
        (Platform){.source = source, .rest_rotation = quat_from_euler(source->rotation), .reach = AABB_EMPTY};
    (source->keyframe_count ? measure_keyframes : measure_path)(platform);
    if (!mesh_build(&platform->mesh, &source->geometry)) return false;
    Aabb *bounds = &platform->mesh.bounds;
    if (aabb_is_empty(*bounds)) *bounds = (Aabb){VEC3_ZERO, VEC3_ZERO};
    platform->radius = vec3_length(vec3_max(vec3_abs(bounds->min), vec3_abs(bounds->max)));
    Aabb around = aabb_include(spin_reach(platform), VEC3_ZERO);
    for (uint32_t i = 0; i < source->path_count + source->keyframe_count; i++) {
        Vec3 point = i < source->path_count ? source->path[i]
                                            : source->keyframes[i - source->path_count].pose.position;
        platform->reach =
            aabb_union(platform->reach, (Aabb){vec3_add(point, around.min), vec3_add(point, around.max)});
    }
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

// ---- Drives

static double ticks_since(uint32_t start, Moment moment) {
    return (int32_t)((uint32_t)moment.tick - start) + moment.fraction;
}

double platform_share(const Platform *platform, Moment moment) {
    const Drive *drive = moment.platforms ? moment.platforms[platform->index].drive : NULL;
    double steps = 0;
    for (uint32_t i = DRIVE_MOVES; drive && i-- > 0;) {
        if (!drive->ticks[i]) continue;
        double ticks = ticks_since(drive->starts[i], moment);
        steps = lerp(drive->origins[i], drive->goals[i], clamp(ticks / drive->ticks[i], 0, 1));
        if (ticks >= 0) break;
    }
    return min_of(steps / DRIVE_STEPS, 1);
}

// In courses a second. Moves start on whole ticks and last for whole ticks, so it is even over one.
static double pace_of(const Platform *platform, Moment moment) {
    if (!platform->source->driven) return 1;
    double share = platform_share(platform, moment);
    moment.fraction -= 1;
    return fabs(share - platform_share(platform, moment)) * moment.tick_rate;
}

// ---- Poses

static Vec3 path_position(const Platform *platform, Moment moment) {
    const Vec3 *path = platform->source->path;
    if (platform->path_millimetres == 0) return path[0];
    double share = platform_share(platform, moment);
    if (!platform->source->driven) {
        double there_and_back =
            2 * phase(platform->millimetres_per_second, 2 * platform->path_millimetres, moment);
        share = min_of(there_and_back, 2 - there_and_back);
    }
    double distance = share * platform->path_length;
    uint32_t last = platform->source->path_count - 1;
    for (uint32_t i = 0; i < last; i++) {
        double leg = vec3_distance(path[i], path[i + 1]);
        if (distance < leg) return vec3_lerp(path[i], path[i + 1], distance / leg);
        distance -= leg;
    }
    return path[last];
}

static Pose keyframed_pose(const Platform *platform, Moment moment) {
    const Keyframe *low = platform->source->keyframes, *high = low + platform->source->keyframe_count - 1;
    double seconds =
        high->seconds * (platform->source->driven ? platform_share(platform, moment)
                                                  : phase(MICROSECONDS, platform->loop_microseconds, moment));
    while (high - low > 1) {
        const Keyframe *middle = low + (high - low) / 2;
        *(middle->seconds <= seconds ? &low : &high) = middle;
    }
    double share = (seconds - low->seconds) / (high->seconds - low->seconds);
    return (Pose){vec3_lerp(low->pose.position, high->pose.position, share),
                  quat_blend(low->pose.rotation, high->pose.rotation, share)};
}

static Pose work_out_pose(const Platform *platform, Moment moment) {
    if (platform->source->keyframe_count) {
        Pose pose = keyframed_pose(platform, moment);
        return (Pose){pose.position, quat_multiply(pose.rotation, platform->rest_rotation)};
    }
    Pose pose = {path_position(platform, moment), platform->rest_rotation};
    if (platform->millidegrees_per_second == 0) return pose;
    double angle = 360 * phase(platform->millidegrees_per_second, MILLIDEGREES_PER_TURN, moment);
    pose.rotation = quat_multiply(quat_from_axis(platform->axis, angle), pose.rotation);
    return pose;
}

// A driven one's is never kept, since a client may hear of a move after it has stepped that tick.
Pose platform_pose(const Platform *platform, Moment moment) {
    if (!moment.platforms || (moment.fraction != 0 && moment.fraction != -1) || platform->source->driven)
        return work_out_pose(platform, moment);
    PlatformState *known = &moment.platforms[platform->index];
    int ago = moment.fraction != 0;
    if (!known->tick_after[ago] || known->tick_after[ago] != moment.tick + 1) {
        known->tick_after[ago] = moment.tick + 1;
        known->poses[ago] = work_out_pose(platform, moment);
    }
    return known->poses[ago];
}

double platform_yaw(const Platform *platform, Moment moment) {
    if (platform->source->keyframe_count) {
        Quat turn = keyframed_pose(platform, moment).rotation;
        return 2 * atan2_degrees(turn.y, turn.w);
    }
    double rate = platform->source->driven ? 0 : platform->source->spin.y;
    double turned = 360 * phase((uint64_t)round_to_int(fabs(rate) * 1000), MILLIDEGREES_PER_TURN, moment);
    return rate < 0 ? -turned : turned;
}

double platform_yaw_step(const Platform *platform, Moment moment) {
    if (!platform->source->keyframe_count && !platform->source->driven)
        return platform->source->spin.y * (1.0 / moment.tick_rate);
    double yaw = platform_yaw(platform, moment);
    moment.fraction -= 1;
    return wrap_degrees(yaw - platform_yaw(platform, moment));
}

double platform_turn_rate(const Platform *platform, Moment moment) {
    return platform->turn_rate_max * pace_of(platform, moment);
}

double platform_speed_bound(const Platform *platform, Moment moment, double distance) {
    return (platform->speed_max + platform->turn_rate_max * min_of(distance, platform->radius)) *
           pace_of(platform, moment);
}
