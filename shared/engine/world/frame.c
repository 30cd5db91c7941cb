#include "world/frame.h"

static Pose frame_pose(const Level *level, EntityId frame, Moment moment) {
    const Platform *platform = level_platform(level, frame);
    return platform ? platform_pose(platform, moment) : POSE_IDENTITY;
}

static double frame_yaw(const Level *level, EntityId frame, Moment moment) {
    const Platform *platform = level_platform(level, frame);
    return platform ? platform_yaw(platform, moment) : 0;
}

static Vec3 frame_velocity_at(const Level *level, EntityId frame, Moment moment, Vec3 point) {
    const Platform *platform = level_platform(level, frame);
    return platform ? platform_velocity_at(platform, moment, point) : VEC3_ZERO;
}

Vec3 platform_velocity_at(const Platform *platform, Moment moment, Vec3 point) {
    Pose now = platform_pose(platform, moment);
    moment.fraction -= 1;
    Pose before = platform_pose(platform, moment);
    return vec3_scale(vec3_sub(point, pose_to_world(&before, pose_to_local(&now, point))), moment.tick_rate);
}

Vec3 entity_position(const Level *level, const Entity *entity, Moment moment) {
    if (!entity->frame) return entity->position;
    Pose frame = frame_pose(level, entity->frame, moment);
    return pose_to_world(&frame, entity->position);
}

Vec3 entity_velocity(const Level *level, const Entity *entity, Moment moment) {
    if (!entity->frame) return entity->velocity;
    Pose frame = frame_pose(level, entity->frame, moment);
    return vec3_add(quat_rotate(frame.rotation, entity->velocity),
                    frame_velocity_at(level, entity->frame, moment, pose_to_world(&frame, entity->position)));
}

double entity_yaw(const Level *level, const Entity *entity, Moment moment) {
    return wrap_degrees(entity->yaw + frame_yaw(level, entity->frame, moment));
}

static bool is_tilted(const Entity *entity) {
    return entity->tilt.w != 0 || entity->tilt.x != 0 || entity->tilt.y != 0 || entity->tilt.z != 0;
}

Pose entity_pose(const Level *level, const Entity *entity, Moment moment) {
    Pose pose = {entity_position(level, entity, moment),
                 quat_from_axis(VEC3_UP, entity_yaw(level, entity, moment))};
    if (is_tilted(entity)) pose.rotation = quat_multiply(pose.rotation, quat_normalize(entity->tilt));
    return pose;
}

Entity world_unpack(const World *world, const Entity *entity) {
    Entity copy = *entity;
    const Entity *carrier = world_find_kind(world, KIND_PLAYER, entity->frame);
    if (!carrier) return copy;
    Moment now = world_moment(world, 0);
    entity_unpack(&copy, entity_position(world->level, carrier, now), entity_yaw(world->level, carrier, now));
    copy.velocity = entity_velocity(world->level, carrier, now);
    return copy;
}

Vec3 entity_relative_velocity(const World *world, const Entity *entity) {
    if (!entity->frame) return entity->velocity;
    return quat_rotate(frame_pose(world->level, entity->frame, world_moment(world, 0)).rotation,
                       entity->velocity);
}

void entity_set_relative_velocity(const World *world, Entity *entity, Vec3 velocity) {
    if (entity->frame)
        velocity =
            quat_unrotate(frame_pose(world->level, entity->frame, world_moment(world, 0)).rotation, velocity);
    entity->velocity = velocity;
}

void entity_set_frame(const Level *level, Entity *entity, EntityId frame, Moment moment) {
    if (frame == entity->frame) return;
    Vec3 position = entity_position(level, entity, moment), velocity = entity_velocity(level, entity, moment);
    Pose pose = frame_pose(level, frame, moment);
    entity->yaw = wrap_degrees(entity_yaw(level, entity, moment) - frame_yaw(level, frame, moment));
    entity->position = pose_to_local(&pose, position);
    entity->velocity =
        quat_unrotate(pose.rotation, vec3_sub(velocity, frame_velocity_at(level, frame, moment, position)));
    entity->frame = frame;
}

void entity_teleport(Entity *entity, Vec3 position) {
    entity->frame = 0;
    entity->position = position;
    entity->velocity = VEC3_ZERO;
    entity->teleports++;
}

void entity_coast(Entity *entity, double seconds) {
    entity->position = vec3_add_scaled(entity->position, entity->velocity, seconds);
    if (!vec3_is_zero(entity->spin))
        entity->tilt = quat_multiply(entity->tilt, quat_from_turn(vec3_scale(entity->spin, seconds)));
}

Vec3 body_velocity_at(const World *world, EntityId body, Vec3 point) {
    const Entity *entity = world_find(world, body);
    Moment now = world_moment(world, 0);
    if (!entity) return frame_velocity_at(world->level, body, now, point);
    Vec3 velocity = vec3_add(entity_relative_velocity(world, entity),
                             frame_velocity_at(world->level, entity->frame, now, point));
    if (vec3_is_zero(entity->spin)) return velocity;
    Pose pose = entity_pose(world->level, entity, now);
    Vec3 swing = vec3_cross(quat_rotate(pose.rotation, entity->spin), vec3_sub(point, pose.position));
    return vec3_add_scaled(velocity, swing, RADIANS_PER_DEGREE);
}

bool body_pose(const World *world, EntityId body, Pose *pose) {
    const Entity *entity = world_find(world, body);
    Moment now = world_moment(world, 0);
    *pose = entity ? entity_pose(world->level, entity, now) : frame_pose(world->level, body, now);
    return entity || !body || level_platform(world->level, body);
}

Entity entity_blend(const Level *level, const Entity *a, Moment a_moment, const Entity *b, double t) {
    if (t <= 0 || a->id != b->id || a->teleports != b->teleports) return *a;
    Entity blend = *a;
    entity_set_frame(level, &blend, b->frame, a_moment);
    blend.position = vec3_lerp(blend.position, b->position, t);
    blend.velocity = vec3_lerp(blend.velocity, b->velocity, t);
    blend.half_size = vec3_lerp(a->half_size, b->half_size, t);
    blend.yaw += wrap_degrees(b->yaw - blend.yaw) * t;
    if (is_tilted(a) && !(a->asleep && b->asleep)) blend.tilt = quat_blend(a->tilt, b->tilt, t);
    return blend;
}

bool entity_as_seen(const World *world, const Entity *entity, EntityId viewer, double lag_ticks,
                    Entity *seen) {
    // A client draws what it predicts in the present.
    if (lag_ticks <= 0 || !world->past.recall || (viewer && entity->owner == viewer)) {
        *seen = *entity;
        return true;
    }
    return world->past.recall(world->past.context, entity->id, world_moment(world, -lag_ticks), seen) &&
           seen->teleports == entity->teleports;
}
