#include "entities/crate.h"

#include "movement/ground.h"
#include "movement/momentum.h"
#include "movement/shove.h"

#define SECONDS_TO_SLEEP 0.2
// Crates grip each other well enough for a pushed stack to stay one.
#define STACK_GRIP 8.0

static Crate *place(Entity *entity, const Placement *placement) {
    if (!entity) return NULL;
    entity->position = placement->position;
    entity->yaw = wrap_degrees(placement->yaw);
    entity->half_size = grid_to_vec3(grid_from_vec3(vec3_scale(placement->size, 0.5)));
    return (Crate *)entity;
}

static void populate(World *world) {
    const Placements *crates = &world->level->source.crates;
    for (uint32_t i = 0; i < crates->count; i++)
        place(world_spawn(world, KIND_CRATE, i), &crates->items[i]);
}

Crate *crate_spawn(World *world, const Placement *placement) {
    return place(world_spawn(world, KIND_CRATE, 0), placement);
}

typedef struct {
    const World *world;
    Aabb box;
    EntityId owner;
} Disturbance;

static void wake_if_touched(void *context, Entity *crate) {
    const Disturbance *disturbance = context;
    const World *world = disturbance->world;
    if (!crate->asleep) return;
    Aabb box = aabb_around(entity_position(world->level, crate, world_moment(world, 0)),
                           body_shape(world, crate).extent);
    if (aabb_overlaps(&disturbance->box, &box)) entity_claim(crate, disturbance->owner, false);
}

// Wakes the crates that rested on this one before a move, or that it has been pushed into.
static void wake_neighbours(const World *world, const Entity *entity, Vec3 from, Vec3 to) {
    Disturbance disturbance = {world, aabb_grow(aabb_between(from, to), body_shape(world, entity).extent),
                               entity->owner};
    disturbance.box.max.y += 4 * MOVER_SKIN;
    bodies_visit(world, KIND_CRATE, &disturbance.box, 0, wake_if_touched, &disturbance);
}

void crate_remove(World *world, Crate *crate) {
    Entity *entity = &crate->entity;
    Vec3 position = entity_position(world->level, entity, world_moment(world, 0));
    world_remove(entity);
    wake_neighbours(world, entity, position, position);
}

// It stops dead on ground instead of sliding, so that it can rest on a slope.
static bool fall(Motion *motion, Contact *ground) {
    const World *world = motion->world;
    double kick = world->tuning.gravity * world->dt;
    motion->velocity.y -= kick;
    double drop = (motion->velocity.y + kick / 2) * world->dt;
    double feel = motion->velocity.y <= 0 ? min_of(drop, -2 * MOVER_SKIN) : drop;
    if (feel < 0 && mover_sweep(&motion->mover, motion->position, vec3(0, feel, 0), ground) &&
        normal_is_ground(&motion->mover, ground->normal) && !loose_body(world, ground->body)) {
        // A crate that has gone over a seam may be near enough beneath to catch on this one.
        bool crowded = id_kind(ground->body) == KIND_CRATE && ground->fraction == 0;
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

static void rub(Motion *motion, const Contact *ground) {
    const World *world = motion->world;
    double friction = world->tuning.crate.friction * (id_kind(ground->body) == KIND_CRATE ? STACK_GRIP : 1);
    Vec3 slip = vec3_sub(motion_ground_velocity(motion, ground->body), vec3_flat(motion->velocity));
    motion->velocity = vec3_add(motion->velocity, vec3_limit(slip, friction * world->dt));
}

// The same move by a box whose bottom is cut away, which is then set down. A lift would hit the crates on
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
    return under ? under->asleep : !platform || !platform_tilts(platform);
}

static void start_again(World *world, Entity *entity) {
    const Placements *crates = &world->level->source.crates;
    uint32_t index = id_index(entity->id);
    EntityId owner = entity->owner, next = entity_id(KIND_CRATE, index, id_generation(entity->id) + 1);
    world_remove(entity);
    if (index >= crates->count || !place(world_spawn_as(world, next), &crates->items[index])) return;
    entity->owner = owner;
    Pose pose = entity_pose(world->level, entity, world_moment(world, 0));
    shove_players(world, entity, &pose);
}

// Most crates, most of the time.
static bool sleeps_out_of_reach(const World *world, const Entity *entity) {
    if (!entity->asleep || entity->frame) return false;
    Vec3 half = entity->half_size;
    Aabb box = aabb_around(entity->position, vec3(half.x + half.z, half.y, half.x + half.z));
    PlatformList near;
    level_platforms_near(world->level, &box, &near);
    return near.count == 0;
}

static void step(World *world, Entity *entity) {
    Crate *crate = (Crate *)entity;
    const Player *holder = world_find_kind(world, KIND_PLAYER, crate->holder);
    if (!holder || holder->held_crate != entity->id) crate->holder = 0;
    if (sleeps_out_of_reach(world, entity)) return;

    Motion motion;
    motion_begin(&motion, world, entity, body_shape(world, entity));
    if (entity->asleep && !motion.disturbed) return;
    entity->asleep = false;
    Pose before = entity_pose(world->level, entity, world_moment(world, 0));
    uint8_t teleports = entity->teleports;
    double speed_before = vec3_length(motion.velocity);
    Vec3 carried_to = motion.position;
    motion_prepare(&motion, vec3_splat(0.05));

    Contact ground = CONTACT_NONE;
    bool grounded = fall(&motion, &ground);
    if (grounded && !crate->holder) rub(&motion, &ground);
    motion_cap_speed(&motion, VEC3_ZERO, speed_before);
    move_sideways(&motion, grounded);
    // Settling back from the wire's grid is not a move.
    bool moved = motion.disturbed || vec3_length(motion.velocity) > 1e-6 ||
                 vec3_distance(motion.position, carried_to) > MOVER_CLEARANCE;
    if (moved) wake_neighbours(world, entity, motion.start, motion.position);
    bool still = grounded && !crate->holder && !moved;
    crate->still_ticks = still ? crate->still_ticks : 0;
    count_tick(&crate->still_ticks);
    motion_end(&motion, grounded ? motion_frame_of(&motion, ground.body) : 0, grounded ? &VEC3_ZERO : NULL);
    entity->loose = !grounded;
    if (entity->teleports != teleports) before = entity_pose(world->level, entity, world_moment(world, 0));
    if (moved) shove_players(world, entity, &before);

    if (still && crate->still_ticks > world_ticks(world, SECONDS_TO_SLEEP) && can_rest_on(world, ground.body))
        entity_sleep(world, entity);
    else if (world->respawns && world_is_outside(world, motion.position))
        start_again(world, entity);
}

static const Field FIELDS[] = {
    {FIELD(Entity, velocity), STREAM_VELOCITY, 16},
    {FIELD(Entity, position), STREAM_POSITION, GRID_STEPS},
    {FIELD(Entity, asleep), STREAM_RARELY},
    {FIELD(Entity, owner), STREAM_RARELY},
    {FIELD(Crate, holder), STREAM_RARELY},
    {FIELD(Entity, frame), STREAM_RARELY},
    {FIELD(Entity, yaw), STREAM_RARELY, 256},
    {FIELD(Entity, teleports), STREAM_RARELY},
    {FIELD(Entity, half_size), STREAM_RARELY, GRID_STEPS},
    {FIELD(Entity, handled), .value_max = 1},
    {FIELD(Entity, loose), .value_max = 1},
    {FIELD(Crate, still_ticks)},
    {0},
};

static const TuningKey KEYS[] = {
    TUNING(crate.friction, 12, 0, 1000, "m/s²", "Slowing of a crate that slides on the ground"),
    TUNING(crate.drag_acceleration, 60, 0, 10000, "m/s²", "Hardest that a rope pulls a crate"),
    {0},
};

static const EntityKind CRATE_KIND = {
    .name = "crate",
    .kind = KIND_CRATE,
    .size = sizeof(Crate),
    .traits = TRAIT_SOLID | TRAIT_HOOKABLE | TRAIT_DRAGGABLE | TRAIT_TARGET | TRAIT_CHECKED,
    .fields = FIELDS,
    .slots_spare = 32,
    .populate = populate,
    .step = step,
};

const Mechanic CRATE_MECHANIC = {.name = "crate", .tuning = KEYS, .entity_kind = &CRATE_KIND};
