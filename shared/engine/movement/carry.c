#include "movement/carry.h"

// Bounds the work on a hostile level. It covers 800 m a tick against a player.
enum { PUSH_STEPS_MAX = 4096 };

// The body stays upright, so on a tilting platform it is the foot that keeps its place.
static Vec3 carry_between(const Motion *motion, const Pose *from, const Pose *to) {
    const Shape *shape = &motion->mover.shape;
    Vec3 foot = motion->position;
    foot.y -= shape->is_box ? shape->half_size.y : shape->half_segment;
    return vec3_sub(pose_to_world(to, pose_to_local(from, foot)), foot);
}

// Only what stands still can stop a carry. Platforms and their riders are on the move themselves.
static void carry_by(Motion *motion, Vec3 carry) {
    Scenery still = motion->scenery;
    still.platforms = false;
    still.skip_riders = true;
    Mover mover;
    scenery_mover(&still, motion->mover.shape, &mover);
    Slide slide;
    mover_slide(&mover, motion->position, carry, SLIDE_FREE, &slide);
    motion->disturbed |= !vec3_is_zero(vec3_sub(slide.position, vec3_add(motion->position, carry)));
    motion->position = slide.position;
}

static void ride(Motion *motion, const Platform *platform, const Pose *before) {
    const World *world = motion->world;
    motion->carrier = platform_pose(platform, world_moment(world, 0));
    motion->start = motion->position = pose_to_world(before, motion->entity->position);
    if (platform->tilts)
        motion->velocity = vec3_turn(quat_rotate(before->rotation, motion->velocity),
                                     sincos_degrees(platform_yaw_step(platform, world_moment(world, 0))));
    else
        motion->velocity = quat_rotate(motion->carrier.rotation, motion->velocity);
    Vec3 carry = carry_between(motion, before, &motion->carrier);
    motion->carrier_velocity = vec3_scale(carry, world->tick_rate);
    carry_by(motion, carry);
}

static double platform_travel(const World *world, const Platform *platform) {
    return platform_speed_bound(platform, world_moment(world, 0), 2 * PLATFORM_RADIUS_MAX) * world->dt;
}

// The most that any platform but `except` can close on the body in this tick, or 0 if none comes near.
static double closing_bound(const Motion *motion, const Platform *carrier, EntityId except) {
    const World *world = motion->world;
    double carried = 0, bound = 0;
    if (carrier) carried = platform_travel(world, carrier) + vec3_distance(motion->start, motion->position);
    Aabb box =
        aabb_around(motion->start, vec3_add(motion->mover.shape.extent, vec3_splat(carried + MOVER_SKIN)));
    PlatformList near;
    level_platforms_near(world->level, &box, &near);
    for (uint32_t i = 0; i < near.count; i++) {
        if (platform_id(near.indices[i]) == except) continue;
        bound = max_of(bound, platform_travel(world, &world->level->platforms[near.indices[i]]) + carried);
    }
    return bound;
}

// With the platforms as they were when a share `left` of the tick was still to come.
static Contact nearest_platform(const Motion *motion, double left, double reach, EntityId except) {
    const World *world = motion->world;
    const Shape *shape = &motion->mover.shape;
    reach += MOVER_CLEARANCE;
    Aabb box = aabb_around(motion->position, vec3_add(shape->extent, vec3_splat(reach)));
    Contact nearest = CONTACT_NONE;
    PlatformList near;
    level_platforms_near(world->level, &box, &near);
    for (uint32_t i = 0; i < near.count; i++) {
        const Platform *platform = &world->level->platforms[near.indices[i]];
        if (platform_id(near.indices[i]) == except) continue;
        Collider collider = {.body = platform_id(near.indices[i]),
                             .mesh = &platform->mesh,
                             .pose = platform_pose(platform, world_moment(world, -left))};
        collider_nearest(&collider, shape, motion->position, reach, &nearest);
    }
    return nearest;
}

// Returns how far a wall pushed the body. A floor that comes up under it only makes it land.
static Vec3 push_out(Motion *motion, double left, const Contact *contact) {
    const World *world = motion->world;
    Scenery scenery = {.world = world, .platforms = true, .late_ticks = left};
    Mover mover;
    motion_mover(motion, &scenery, motion->mover.shape, &mover);
    Slide slide;
    motion->disturbed = true;
    motion->pusher = contact->body;
    motion->squeezed = !mover_separate(&mover, motion->position, &slide);
    Vec3 push = vec3_sub(slide.position, motion->position);
    motion->position = slide.position;

    Vec3 surface = platform_velocity_at(level_platform(world->level, contact->body),
                                        world_moment(world, -left), contact->point);
    double closing =
        vec3_dot(vec3_sub(surface, vec3_add(motion->carrier_velocity, motion->velocity)), contact->normal);
    if (!normal_is_ground(&mover, contact->normal)) {
        motion->velocity = vec3_add_scaled(motion->velocity, contact->normal, max_of(closing, 0));
        return push;
    }
    if (closing > 0) motion->velocity.y = min_of(motion->velocity.y, 0);
    return VEC3_ZERO;
}

// A straight sweep cannot see rotation, so all platforms advance through the tick together, in steps that
// cannot cross the gap or, once they touch, half the body. Only a real overlap pushes.
static Vec3 advance(Motion *motion, const Platform *carrier, Pose pose, double travel) {
    double stride = shape_inner_radius(&motion->mover.shape) / 2, left = 1;
    Vec3 pushed = VEC3_ZERO;
    Contact nearest = nearest_platform(motion, left, travel, 0);
    for (int step = 1; left > 0 && !motion->squeezed; step++) {
        left = step < PUSH_STEPS_MAX ? max_of(left - max_of(nearest.gap, stride) / travel, 0) : 0;
        if (carrier) {
            Pose next = platform_pose(carrier, world_moment(motion->world, -left));
            carry_by(motion, carry_between(motion, &pose, &next));
            pose = next;
        }
        nearest = nearest_platform(motion, left, travel * left, 0);
        if (nearest.gap < MOVER_CLEARANCE / 2) pushed = vec3_add(pushed, push_out(motion, left, &nearest));
    }
    return pushed;
}

void carry_and_push(Motion *motion) {
    const World *world = motion->world;
    const Platform *carrier = level_platform(world->level, motion->entity->frame);
    Pose before = carrier ? platform_pose(carrier, world_moment(world, -1)) : POSE_IDENTITY;
    if (carrier) ride(motion, carrier, &before);

    // One's own carrier can push only if something held the body back from it.
    EntityId except = motion->disturbed ? 0 : motion->entity->frame;
    double travel = closing_bound(motion, carrier, except);
    if (travel == 0 || nearest_platform(motion, 0, travel, except).gap > travel + MOVER_CLEARANCE) return;
    travel = closing_bound(motion, carrier, 0);
    motion->position = motion->start;
    Vec3 pushed = advance(motion, carrier, before, travel);

    // Moving on at the pusher's speed as well would run ahead of it, to be caught again with a jerk.
    Vec3 along = vec3_normalize(pushed);
    motion->spent_velocity = vec3_scale(
        along, clamp(vec3_dot(motion->velocity, along), 0, vec3_length(pushed) * world->tick_rate));
    motion->velocity = vec3_sub(motion->velocity, motion->spent_velocity);
}
