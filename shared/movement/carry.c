#include "movement/carry.h"

// Enough for the largest platform at the fastest spin to meet a player without skipping past.
enum { PUSH_STEPS_MAX = 4096 };

void carry_with_platform(Motion *motion) {
    const World *world = motion->world;
    const Platform *platform = level_platform(world->level, motion->entity->frame);
    if (!platform) return;
    Pose before = platform_pose(platform, world_moment(world, -1));
    motion->carrier = platform_pose(platform, world_moment(world, 0));
    motion->start = pose_to_world(&before, motion->entity->position);

    // The body stays upright, so on a tilting platform it is the foot that keeps its place.
    const Shape *shape = &motion->mover.shape;
    Vec3 foot =
        vec3_add_scaled(motion->start, VEC3_UP, shape->is_box ? -shape->half_size.y : -shape->half_segment);
    Vec3 carry = vec3_sub(pose_to_world(&motion->carrier, pose_to_local(&before, foot)), foot);
    motion->carrier_velocity = vec3_scale(carry, world->tick_rate);
    motion->velocity = quat_rotate(motion->carrier.rotation, motion->velocity);
    if (platform_tilts(platform)) {
        SinCos turned = sincos_degrees(platform->source->spin.y * world->dt);
        motion->velocity = vec3_turn(quat_rotate(before.rotation, motion->entity->velocity), turned);
    }

    // Other platforms and their riders are moving too, and have their say in push_by_platforms.
    Scenery still = motion->scenery;
    still.platforms = false;
    still.skip_riders = true;
    Mover mover;
    scenery_mover(&still, *shape, &mover);
    Slide slide;
    mover_slide(&mover, motion->start, carry, SLIDE_FREE, &slide);
    motion->position = slide.position;
    motion->disturbed = slide.count > 0;
}

static void take_surface_velocity(Motion *motion, const Platform *platform, Moment moment,
                                  const Contact *contact) {
    Vec3 surface = vec3_sub(platform_velocity_at(platform, moment, contact->point), motion->carrier_velocity);
    double closing = vec3_dot(vec3_sub(surface, motion->velocity), contact->normal);
    if (closing > 0) motion->velocity = vec3_add_scaled(motion->velocity, contact->normal, closing);
}

// A straight sweep cannot see rotation, so the platform advances through the tick in steps that cannot
// cross the gap, or once they touch, half the body. Only a real overlap pushes.
static void push_by(Motion *motion, uint32_t index, Vec3 carry) {
    const World *world = motion->world;
    const Platform *platform = &world->level->platforms[index];
    const Shape *shape = &motion->mover.shape;
    double stride =
        0.5 * (shape->is_box ? min_of(shape->half_size.x, min_of(shape->half_size.y, shape->half_size.z))
                             : shape->radius);
    double travel = platform_speed_bound(platform, platform->radius) * world->dt + vec3_length(carry);
    Collider collider = {.body = platform_id(index), .mesh = &platform->mesh};
    Scenery scenery = {.world = world, .also = &collider};
    Mover mover;
    scenery_mover(&scenery, *shape, &mover);

    double left = 1;
    for (int step = 0; step < PUSH_STEPS_MAX; step++) {
        Moment moment = world_moment(world, -left);
        collider.pose = platform_pose(platform, moment);
        // The body is already at the end of its carry, so the platform is shifted by what remained of it.
        collider.pose.position = vec3_add_scaled(collider.pose.position, carry, left);
        Contact contact = CONTACT_NONE;
        if (!collider_nearest(&collider, shape, motion->position, travel * left + MOVER_CLEARANCE, &contact))
            return;
        if (contact.gap < MOVER_CLEARANCE / 2) {
            Slide slide;
            motion->disturbed = true;
            motion->squeezed = !mover_separate(&mover, motion->position, &slide);
            if (motion->squeezed) return;
            motion->position = slide.position;
            take_surface_velocity(motion, platform, moment, &contact);
        }
        if (left == 0 || travel == 0) return;
        left = max_of(left - max_of(contact.gap, stride) / travel, 0);
    }
}

void push_by_platforms(Motion *motion) {
    const Level *level = motion->world->level;
    Vec3 carry = vec3_sub(motion->position, motion->start);
    Vec3 margin = vec3_add(motion->mover.shape.extent, vec3_splat(MOVER_SKIN));
    Aabb box = aabb_grow(aabb_between(motion->start, motion->position), margin);
    for (uint32_t i = 0; i < level->source.platform_count && !motion->squeezed; i++) {
        if (!aabb_overlaps(&level->platforms[i].reach, &box)) continue;
        // One's own carrier pushes only if something held the body back from it.
        bool at_rest_on = platform_id(i) == motion->entity->frame && !motion->disturbed;
        if (!at_rest_on) push_by(motion, i, carry);
    }
}
