#include "movement/motion.h"

#include "collision/planes.h"
#include "movement/carry.h"
#include "movement/free_spot.h"

// Nothing inherits more, which bounds every sweep.
#define SPEED_LIMIT 2000.0

void motion_begin(Motion *motion, World *world, Entity *entity, Shape shape) {
    motion->world = world;
    motion->entity = entity;
    motion->start = motion->position = entity->position;
    motion->velocity = entity->velocity;
    motion->carrier_velocity = VEC3_ZERO;
    motion->disturbed = motion->squeezed = false;
    motion->scenery = scenery_solid(world, entity->id);
    scenery_mover(&motion->scenery, shape, &motion->mover);
    carry_with_platform(motion);
    push_by_platforms(motion);
    motion->velocity = vec3_limit(motion->velocity, SPEED_LIMIT);
}

static bool separate(Motion *motion, const Mover *mover) {
    Slide slide;
    if (!mover_separate(mover, motion->position, &slide)) return false;
    motion->position = slide.position;
    return true;
}

// A crate pinned only by other crates stays where it is: they give way on their own turns.
static bool yields_to_nothing_else(Motion *motion) {
    if (!motion->mover.shape.is_box || !motion->disturbed) return false;
    Scenery without_crates = {.world = motion->world, .platforms = true};
    Mover mover;
    scenery_mover(&without_crates, motion->mover.shape, &mover);
    return !scenery_contains(&without_crates, motion->position) && separate(motion, &mover);
}

void motion_prepare(Motion *motion, Vec3 reach) {
    Vec3 ahead = vec3_add_scaled(motion->position, motion->velocity, motion->world->dt);
    mover_gather(&motion->mover, aabb_grow(aabb_between(motion->position, ahead), reach));
    if (!motion->squeezed) {
        if (!scenery_contains(&motion->scenery, motion->position) && separate(motion, &motion->mover)) return;
        if (yields_to_nothing_else(motion)) return;
    }
    motion->squeezed |= motion->disturbed;
    motion->start = motion->position = find_free_spot(&motion->scenery, &motion->mover, motion->position);
    motion->velocity = VEC3_ZERO;
    motion->entity->teleports++;
}

void motion_clip(Motion *motion, const Slide *slide, SlideMode mode) {
    if (slide->count == 0) return;
    Planes planes;
    planes.count = 0;
    for (const Contact *contact = slide->contacts; contact < slide->contacts + slide->count; contact++) {
        Vec3 normal = contact->normal;
        if (mode == SLIDE_WALKING) {
            if (fabs(normal.y) >= GROUND_NORMAL_Y && (normal.y > 0 || normal.y < -0.999)) continue;
            normal = vec3_normalize(vec3_flat(normal));
        }
        // A crate never shoves what runs into it, and neither does one's own carrier.
        bool with_carrier = motion_frame_of(motion, contact->body) == motion->entity->frame;
        Vec3 surface = VEC3_ZERO;
        if (!with_carrier)
            surface = vec3_sub(body_velocity_at(motion->world, contact->body, contact->point),
                               motion->carrier_velocity);
        planes_add(&planes, normal, vec3_dot(normal, surface));
    }
    if (!planes_project(&planes, &motion->velocity)) motion->velocity = VEC3_ZERO;
}

EntityId motion_frame_of(const Motion *motion, EntityId ground) {
    const Entity *entity = world_find(motion->world, ground);
    return entity ? entity->frame : ground;
}

Vec3 motion_ground_velocity(const Motion *motion, EntityId ground) {
    const Entity *entity = world_find(motion->world, ground);
    return entity && !entity->asleep ? vec3_flat(entity_relative_velocity(motion->world, entity)) : VEC3_ZERO;
}

void motion_cap_speed(Motion *motion, Vec3 reference, double speed_before) {
    const Tuning *tuning = &motion->world->tuning;
    double cap = max_of(tuning->max_speed, speed_before - tuning->overspeed_decay * motion->world->dt);
    Vec3 relative = vec3_sub(motion->velocity, reference);
    if (vec3_length_squared(relative) > cap * cap)
        motion->velocity = vec3_add(reference, vec3_limit(relative, cap));
}

void motion_end(Motion *motion, EntityId frame) {
    Entity *entity = motion->entity;
    const Level *level = motion->world->level;
    bool carried = level_platform(level, entity->frame) != NULL;
    entity->position = carried ? pose_to_local(&motion->carrier, motion->position) : motion->position;
    entity->velocity = carried ? quat_unrotate(motion->carrier.rotation, motion->velocity) : motion->velocity;
    entity_set_frame(level, entity, frame, world_moment(motion->world, 0));
}
