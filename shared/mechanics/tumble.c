#include "mechanics/tumble.h"

#include "mechanics/ground.h"
#include "movement/momentum.h"
#include "movement/shove.h"

#define SECONDS_TO_SLEEP 0.2
#define SETTLING_METRES_MAX 0.05
// Boxes grip each other well enough for a pushed stack to stay one.
#define STACK_GRIP 8.0

static bool is_falling_box(const World *world, EntityId id) {
    const Entity *body = id ? world_find(world, id) : NULL;
    return body && (entity_traits(world, body) & TRAIT_FALLS);
}

typedef struct {
    const World *world;
    Aabb box;
    EntityId owner;
} Disturbance;

static void wake_if_touched(void *context, Entity *body) {
    const Disturbance *disturbance = context;
    const World *world = disturbance->world;
    if (!body->asleep || body->hidden || !is_falling_box(world, body->id)) return;
    Aabb box = aabb_around(entity_position(world->level, body, world_moment(world, 0)),
                           body_shape(world, body).extent);
    if (aabb_overlaps(&disturbance->box, &box)) entity_claim(world, body, disturbance->owner, false);
}

// Wakes the boxes that rested on this one before a move, or that it has been pushed into.
static void wake_neighbours(const World *world, const Entity *entity, Vec3 from, Vec3 to) {
    Disturbance disturbance = {world, aabb_grow(aabb_between(from, to), body_shape(world, entity).extent),
                               entity->owner};
    disturbance.box.max.y += 4 * MOVER_SKIN;
    bodies_visit_with(world, TRAIT_FALLS, &disturbance.box, 0, wake_if_touched, &disturbance);
}

void drop_what_it_bore(World *world, const Entity *entity) {
    Vec3 position = entity_position(world->level, entity, world_moment(world, 0));
    wake_neighbours(world, entity, position, position);
}

// It stops dead on ground instead of sliding, so that it can rest on a slope.
static bool fall(Motion *motion, Contact *ground) {
    const World *world = motion->world;
    double kick = motion->gravity * world->dt;
    motion->velocity.y -= kick;
    double drop = (motion->velocity.y + kick / 2) * world->dt;
    double feel = motion->velocity.y <= 0 ? min_of(drop, -2 * MOVER_SKIN) : drop;
    if (feel < 0 && mover_sweep(&motion->mover, motion->position, vec3(0, feel, 0), ground) &&
        normal_is_ground(&motion->mover, ground->normal) && !loose_body(world, ground->body)) {
        // A box that has gone over a seam may be near enough beneath to catch on this one.
        bool crowded = is_falling_box(world, ground->body) && ground->fraction == 0;
        double rise = feel * ground->fraction + (MOVER_SKIN - ground->gap) / ground->normal.y;
        motion->position.y += crowded ? rise : min_of(rise, 0);
        motion->velocity.y = 0;
        return true;
    }
    Slide slide;
    mover_slide(&motion->mover, motion->position, vec3(0, drop, 0), SLIDE_FREE, &slide);
    motion->position = slide.position;
    motion_clip(motion, &slide, SLIDE_FREE);
    const Contact *landed = slide_ground(&motion->mover, &slide);
    if (landed) *ground = *landed;
    return landed && !loose_body(world, landed->body);
}

static void rub(Motion *motion, const Contact *ground, double friction) {
    const World *world = motion->world;
    if (is_falling_box(world, ground->body)) friction *= STACK_GRIP;
    Vec3 slip = vec3_sub(motion_ground_velocity(motion, ground->body), vec3_flat(motion->velocity));
    motion->velocity = vec3_add(motion->velocity, vec3_limit(slip, friction * world->dt));
}

// The same move by a box whose bottom is cut away, which is then set down. A lift would hit the boxes on
// top, and they make room on their own turns.
static bool slide_over_seam(const Motion *motion, Vec3 delta, Slide *slide) {
    Shape shape = motion->mover.shape;
    double cut = min_of(SEAM_HEIGHT, shape.half_size.y);
    shape.half_size.y = shape.extent.y -= cut / 2;
    Mover mover;
    scenery_mover(&motion->scenery, shape, &mover);
    mover_slide(&mover, vec3_add_scaled(motion->position, VEC3_UP, cut / 2), delta, SLIDE_WALKING, slide);
    Contact lip;
    if (!mover_sweep(&mover, slide->position, vec3(0, -cut, 0), &lip) ||
        !normal_is_ground(&mover, lip.normal))
        return false;
    double rise = cut * (1 - lip.fraction) + MOVER_SKIN - lip.gap;
    slide->position.y += rise - cut / 2;
    Scenery ceilings = {.world = motion->world, .platforms = true};
    scenery_mover(&ceilings, motion->mover.shape, &mover);
    return !mover_nearest(&mover, slide->position, MOVER_CLEARANCE / 2, &lip);
}

static void move_sideways(Motion *motion, bool grounded) {
    Vec3 delta = vec3_scale(vec3_flat(motion->velocity), motion->world->dt);
    SlideMode mode = grounded ? SLIDE_WALKING : SLIDE_FREE;
    Slide slide, over;
    mover_slide(&motion->mover, motion->position, delta, mode, &slide);
    if (slide.count && slide_over_seam(motion, delta, &over) &&
        vec3_dot(vec3_sub(over.position, slide.position), vec3_normalize(delta)) > 1e-5)
        slide = over;
    motion->position = slide.position;
    motion_clip(motion, &slide, mode);
}

static bool can_rest_on(const World *world, EntityId ground) {
    const Entity *under = world_find(world, ground);
    const Platform *platform = level_platform(world->level, ground);
    return under ? under->asleep : !platform || !platform->tilts;
}

// Most boxes, most of the time.
static bool sleeps_out_of_reach(const World *world, const Entity *entity) {
    if (!entity->asleep || entity->frame) return false;
    Vec3 half = entity->half_size;
    Aabb box = aabb_around(entity->position, vec3(half.x + half.z, half.y, half.x + half.z));
    PlatformList near;
    level_platforms_near(world->level, &box, &near);
    return near.count == 0;
}

void tumble_settle(World *world, Entity *entity) {
    Scenery scenery = scenery_solid(world, entity->id);
    Mover mover;
    scenery_mover(&scenery, body_shape(world, entity), &mover);
    Vec3 above = vec3_add_scaled(entity->position, VEC3_UP, MOVER_SKIN);
    double drop = -SETTLING_METRES_MAX;
    Contact ground;
    if (scenery_contains(&scenery, above) || mover_nearest(&mover, above, MOVER_CLEARANCE, &ground) ||
        !mover_sweep(&mover, above, vec3(0, drop, 0), &ground) || !normal_is_ground(&mover, ground.normal) ||
        level_platform(world->level, ground.body) || !can_rest_on(world, ground.body))
        return;
    entity->position.y = above.y + drop * ground.fraction + (MOVER_SKIN - ground.gap) / ground.normal.y;
    entity_sleep(world, entity);
}

Tumble tumble(World *world, Entity *entity, bool held, double friction, uint16_t *still_ticks) {
    if (sleeps_out_of_reach(world, entity)) return TUMBLE_RESTS;
    Motion motion;
    motion_begin(&motion, world, &world->tuning, entity, body_shape(world, entity));
    if (entity->asleep && !motion.disturbed) return TUMBLE_GOES_ON;
    entity->asleep = false;
    Pose before = entity_pose(world->level, entity, world_moment(world, 0));
    uint8_t teleports = entity->teleports;
    double speed_before = vec3_length(motion.velocity);
    Vec3 carried_to = motion.position;
    motion_prepare(&motion, vec3_splat(0.05));

    Contact ground = CONTACT_NONE;
    bool grounded = fall(&motion, &ground), is_solid = entity_traits(world, entity) & TRAIT_SOLID;
    if (grounded && !held) rub(&motion, &ground, friction);
    motion_cap_speed(&motion, VEC3_ZERO, speed_before);
    move_sideways(&motion, grounded);
    // Settling back from the wire's grid is not a move.
    bool moved = motion.disturbed || vec3_length(motion.velocity) > 1e-6 ||
                 vec3_distance(motion.position, carried_to) > MOVER_CLEARANCE;
    if (moved && is_solid) wake_neighbours(world, entity, motion.start, motion.position);
    bool still = grounded && !held && !moved;
    *still_ticks = still ? *still_ticks : 0;
    count_tick(still_ticks);
    motion_end(&motion, grounded ? motion_frame_of(&motion, ground.body) : 0, grounded ? &VEC3_ZERO : NULL);
    entity->loose = !grounded;
    if (entity->teleports != teleports) before = entity_pose(world->level, entity, world_moment(world, 0));
    if (moved && is_solid) shove_players(world, entity, &before);

    if (still && *still_ticks > world_ticks(world, SECONDS_TO_SLEEP) && can_rest_on(world, ground.body))
        entity_sleep(world, entity);
    else if (world->respawns && world_is_outside(world, &world->tuning, motion.position))
        return TUMBLE_IS_LOST;
    return TUMBLE_GOES_ON;
}
