// Frames of reference: from an entity's stored, platform-relative state to the world and back.
#pragma once

#include "world/world.h"

static inline EntityId platform_id(uint32_t index) {
    return entity_id(KIND_PLATFORM, index, 0);
}

// NULL for the level, and for any id that is no platform's.
static inline const Platform *level_platform(const Level *level, EntityId id) {
    return id == platform_id(id_index(id)) && id_index(id) < level->source.platform_count
               ? &level->platforms[id_index(id)]
               : NULL;
}

// Each of these has the entity's platform where it is at `moment`.
Vec3 entity_position(const Level *level, const Entity *entity, Moment moment);
Vec3 entity_velocity(const Level *level, const Entity *entity, Moment moment);
double entity_yaw(const Level *level, const Entity *entity, Moment moment);
Pose entity_pose(const Level *level, const Entity *entity, Moment moment);

// Restates one that a player carries, who is at that pose, in the world's frame.
static inline void entity_unpack(Entity *carried, Vec3 position, double yaw) {
    carried->position = vec3_add(position, vec3_turn(carried->position, sincos_degrees(yaw)));
    carried->yaw = wrap_degrees(carried->yaw + yaw);
    carried->frame = 0;
}

// A copy for which the calls above hold, even if a player carries it.
Entity world_unpack(const World *world, const Entity *entity);

static inline Vec3 world_locate(const World *world, const Entity *entity) {
    if (id_kind(entity->frame) != KIND_PLAYER)
        return entity_position(world->level, entity, world_moment(world, 0));
    return world_unpack(world, entity).position;
}

// Of one whose whole attitude is its tilt.
static inline Vec3 entity_forward(const Entity *entity) {
    return quat_rotate(quat_normalize(entity->tilt), vec3(0, 0, -1));
}

// The entity's own velocity, less its platform's, along the world's axes.
Vec3 entity_relative_velocity(const World *world, const Entity *entity);
void entity_set_relative_velocity(const World *world, Entity *entity, Vec3 velocity);

// Restates it in another frame. Its position, velocity and yaw in the world stay as they are.
void entity_set_frame(const Level *level, Entity *entity, EntityId frame, Moment moment);
void entity_teleport(Entity *entity, Vec3 position);
// Carries it on as it is moving and turning, or with a negative time, back.
void entity_coast(Entity *entity, double seconds);

// How the point of a platform that is now at `point` moved over the last tick, per second.
Vec3 platform_velocity_at(const Platform *platform, Moment moment, Vec3 point);

// The same for any body: the level, a platform or an entity.
Vec3 body_velocity_at(const World *world, EntityId body, Vec3 point);
// False if the body is gone.
bool body_pose(const World *world, EntityId body, Pose *pose);

// A share `t` of the way from `a`, which was at `a_moment`, to `b`. Riders blend in their platform's
// frame. Clients draw with this and the server rewinds with it, so that both see the same thing.
Entity entity_blend(const Level *level, const Entity *a, Moment a_moment, const Entity *b, double t);

// The entity as `viewer` saw it, `lag_ticks` ago. False if it had not spawned, or has teleported since.
bool entity_as_seen(const World *world, const Entity *entity, EntityId viewer, double lag_ticks,
                    Entity *seen);

// A cue where that entity is now, to be emitted.
static inline Event cue_at(const World *world, const EventType *type, const Entity *entity) {
    return (Event){type, entity->id, .point = entity_position(world->level, entity, world_moment(world, 0))};
}
