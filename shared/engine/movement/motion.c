#include "movement/motion.h"

#include "collision/planes.h"
#include "movement/carry.h"
#include "movement/free_spot.h"
#include "movement/momentum.h"

// Nothing inherits more, which bounds every sweep.
#define SPEED_LIMIT 2000.0
// A body that slides along a surface no longer runs into it, but stays this near.
#define TOUCH_REACH 0.02
// Surfaces whose normals are within 8 degrees count as one.
#define SAME_TOUCH_COSINE 0.99

void motion_begin(Motion *motion, World *world, const Tuning *tuning, Entity *entity, Shape shape) {
    motion->world = world;
    motion->tuning = tuning;
    motion->gravity = tuning->gravity;
    motion->entity = entity;
    motion->start = motion->position = entity->position;
    motion->velocity = entity->velocity;
    motion->carrier_velocity = motion->spent_velocity = VEC3_ZERO;
    motion->disturbed = motion->squeezed = false;
    motion->pusher = 0;
    motion->blow_count = 0;
    motion->scenery = scenery_solid(world, entity->id);
    motion_mover(motion, &motion->scenery, shape, &motion->mover);
    carry_and_push(motion);
    motion->velocity = vec3_limit(motion->velocity, SPEED_LIMIT);
}

static bool separate(Motion *motion, const Mover *mover) {
    Slide slide;
    if (!mover_separate(mover, motion->position, &slide)) return false;
    motion->position = slide.position;
    return true;
}

// A pinned box gives way to what pushed it, and the boxes beyond give way on their own turns.
static bool pass_the_push_on(Motion *motion) {
    if (!motion->mover.shape.is_box) return false;
    Scenery pushers = {.world = motion->world, .platforms = true};
    Contact deepest;
    Collider box;
    if (!motion->disturbed && mover_nearest(&motion->mover, motion->position, MOVER_SKIN, &deepest) &&
        scenery_find(&motion->scenery, deepest.body, &box))
        pushers.also = &box;
    Mover mover;
    scenery_mover(&pushers, motion->mover.shape, &mover);
    return !scenery_contains(&pushers, motion->position) && separate(motion, &mover);
}

void motion_prepare(Motion *motion, Vec3 reach) {
    Vec3 ahead = vec3_add_scaled(motion->position, motion->velocity, motion->world->dt);
    Aabb region = aabb_grow(aabb_between(motion->position, ahead), reach);
    bool inside = scenery_gather(&motion->scenery, &motion->mover, region, motion->position);
    if (!motion->squeezed && ((!inside && separate(motion, &motion->mover)) || pass_the_push_on(motion)))
        return;
    motion->squeezed |= motion->disturbed;
    motion->start = motion->position =
        find_free_spot(&motion->scenery, &motion->mover, motion->position, motion->pusher);
    motion->velocity = motion->spent_velocity = VEC3_ZERO;
    motion->entity->teleports++;
}

// A blow without bounce between equals.
static void share_blow(Motion *motion, Entity *other, Vec3 point, Vec3 normal) {
    Vec3 theirs = vec3_sub(body_velocity_at(motion->world, other->id, point), motion->carrier_velocity);
    Vec3 change = vec3_scale(normal, max_of(vec3_dot(vec3_sub(theirs, motion->velocity), normal), 0) / 2);
    const Entity *entity = motion->entity;
    motion->velocity = vec3_add(motion->velocity, change);
    body_push(motion->world, other, vec3_negate(change),
              motion->mover.shape.is_box ? entity->owner : entity->id);
}

// Returns the new count.
static uint32_t add_touch(Touch touches[TOUCHES_MAX], uint32_t count, Touch touch) {
    for (uint32_t i = 0; i < count; i++)
        if (vec3_dot(touches[i].normal, touch.normal) > SAME_TOUCH_COSINE) return count;
    if (count < TOUCHES_MAX) touches[count++] = touch;
    return count;
}

uint32_t motion_touches(const Motion *motion, Touch touches[TOUCHES_MAX]) {
    Slide near;
    mover_touching(&motion->mover, motion->position, TOUCH_REACH, &near);
    uint32_t count = 0;
    for (const Contact *contact = near.contacts; contact < near.contacts + near.count; contact++)
        count = add_touch(touches, count, (Touch){contact->normal, contact->point});
    for (uint32_t i = 0; i < motion->blow_count; i++)
        count = add_touch(touches, count, motion->blows[i]);
    return count;
}

void motion_clip(Motion *motion, const Slide *slide, SlideMode mode) {
    if (slide->count == 0) return;
    Planes planes;
    planes.count = 0;
    for (const Contact *contact = slide->contacts; contact < slide->contacts + slide->count; contact++) {
        Vec3 normal = contact->normal;
        motion->blow_count = add_touch(motion->blows, motion->blow_count, (Touch){normal, contact->point});
        if (mode == SLIDE_WALKING) {
            if (fabs(normal.y) >= motion->mover.ground_normal_y && (normal.y > 0 || normal.y < -0.999))
                continue;
            normal = vec3_normalize(vec3_flat(normal));
        }
        Entity *loose = loose_body(motion->world, contact->body);
        // A walker's feet would make good their half of the blow for nothing.
        if (loose && (mode == SLIDE_FREE || motion->mover.shape.is_box)) {
            share_blow(motion, loose, contact->point, normal);
            continue;
        }
        // A surface that recedes may be followed. One that approaches does its pushing in carry_and_push.
        double receding = 0;
        if (motion_frame_of(motion, contact->body) != motion->entity->frame) {
            Vec3 surface = body_velocity_at(motion->world, contact->body, contact->point);
            receding = min_of(vec3_dot(normal, vec3_sub(surface, motion->carrier_velocity)), 0);
        }
        planes_add(&planes, normal, receding);
    }
    if (!planes_project(&planes, &motion->velocity)) motion->velocity = VEC3_ZERO;
}

void motion_slide(Motion *motion, Vec3 delta, SlideMode mode) {
    Slide slide;
    mover_slide(&motion->mover, motion->position, delta, mode, &slide);
    motion->position = slide.position;
    motion_clip(motion, &slide, mode);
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
    const Tuning *tuning = motion->tuning;
    double cap = max_of(tuning->max_speed, speed_before - tuning->overspeed_decay * motion->world->dt);
    Vec3 relative = vec3_sub(motion->velocity, reference);
    if (vec3_length_squared(relative) > cap * cap)
        motion->velocity = vec3_add(reference, vec3_limit(relative, cap));
}

void motion_end(Motion *motion, EntityId frame, const Vec3 *slope) {
    Entity *entity = motion->entity;
    const World *world = motion->world;
    bool carried = level_platform(world->level, entity->frame) != NULL;
    Vec3 velocity = vec3_add(motion->velocity, motion->spent_velocity);
    entity->position = carried ? pose_to_local(&motion->carrier, motion->position) : motion->position;
    entity->velocity = carried ? quat_unrotate(motion->carrier.rotation, velocity) : velocity;
    entity_set_frame(world->level, entity, frame, world_moment(world, 0));
    if (slope && !vec3_is_zero(entity->velocity))
        entity_set_relative_velocity(world, entity,
                                     along_slope(entity_relative_velocity(world, entity), *slope));
}
