// In a moving body's own frame the body stands still and the shot's path is a curve. The curve is cut into
// straight pieces that join end to end, so no spin can slip a surface between them.
#include "mechanics/shot.h"

#include "collision/sphere_cast.h"
#include "movement/stature.h"
#include "world/scenery.h"

// How far a piece may stray from the curve.
#define CURVE_TOLERANCE 0.001
#define VIEW_TOLERANCE 0.01
// For a target that has been moved by more than its velocity, as by a step or a rope.
#define SEARCH_MARGIN 1.8

enum { PIECES_MAX = 128 };

const EventType CUE_IMPACT = {"impact", "what was hit", "on that", .is_cue = true};

const char *const COLLISION_MODE_NAMES[] = {"discrete", "continuous", "continuous_dynamic", "speculative",
                                            NULL};

// A platform or a target, over one tick.
typedef struct {
    const World *world;
    EntityId id;
    const Platform *platform;
    const Entity *before, *after; // of a target
    RoundedBox shape;             // the same
    double radius;                // of a sphere that holds it
    bool is_still;                // as it is at the end
} MovingBody;

// `t` runs from 0 to 1 over the tick.
static Pose pose_at(const MovingBody *body, double t) {
    const World *world = body->world;
    if (body->is_still) t = 1;
    Moment moment = world_moment(world, t - 1);
    if (body->platform) return platform_pose(body->platform, moment);
    Entity blend = entity_blend(world->level, body->before, world_moment(world, -1), body->after, t);
    if (id_kind(body->id) != KIND_PLAYER) return entity_pose(world->level, &blend, moment);
    return (Pose){entity_position(world->level, &blend, moment), QUAT_IDENTITY};
}

static double radians_turned(const MovingBody *body, const Pose *start, const Pose *end) {
    if (body->platform && !body->is_still)
        return platform_turn_rate(body->platform, world_moment(body->world, 0)) * body->world->dt;
    return quat_degrees_between(start->rotation, end->rotation) * RADIANS_PER_DEGREE;
}

// 0 if the shot stays out of the body's reach.
static int count_pieces(const MovingBody *body, const Shot *shot, double tolerance) {
    Pose start = pose_at(body, 0), end = pose_at(body, 1);
    // The centre's own path may bend, or turn a corner.
    double bend =
        2 * vec3_distance(pose_at(body, 0.5).position, vec3_lerp(start.position, end.position, 0.5));
    Vec3 from = vec3_sub(shot->from, start.position), to = vec3_sub(shot->to, end.position), nearest;
    segments_closest(from, to, VEC3_ZERO, VEC3_ZERO, &nearest);
    if (vec3_length(nearest) > body->radius + shot->radius + bend) return 0;
    // The Coriolis and centrifugal accelerations, per tick squared.
    double turn = radians_turned(body, &start, &end), travel = vec3_distance(from, to);
    double curving = 2 * turn * travel + turn * turn * (vec3_length(from) + travel);
    return 1 + (int)clamp(sqrt(curving / (8 * tolerance)) + bend / tolerance, 0, PIECES_MAX - 1);
}

static bool cast_piece(const MovingBody *body, const SphereCast *cast, Contact *contact) {
    if (!body->platform) return sphere_cast_rounded_box(cast, &body->shape, contact);
    return sphere_cast_collider(cast, &(Collider){.mesh = &body->platform->mesh}, contact);
}

static void meet_body(const MovingBody *body, const Shot *shot, Contact *best) {
    SphereCast cast = {.radius = shot->radius, .method = CAST_OVERLAP};
    double tolerance = CURVE_TOLERANCE;
    if (shot->mode == COLLISION_CONTINUOUS_DYNAMIC) cast.method = CAST_SWEEP;
    if (shot->mode == COLLISION_SPECULATIVE) {
        cast.method = CAST_SPECULATIVE;
        tolerance = max_of(tolerance, shot->radius / 4);
    }
    int pieces = cast.method == CAST_OVERLAP ? 1 : count_pieces(body, shot, tolerance);
    if (pieces == 0) return;
    // Speculation takes fewer pieces, and errs toward a hit by as much as they may stray.
    if (cast.method == CAST_SPECULATIVE && pieces > 1) cast.radius += tolerance;

    Pose pose = pose_at(body, 0);
    cast.to = pose_to_local(&pose, shot->from);
    for (int piece = 0; piece < pieces; piece++) {
        double end = (piece + 1.0) / pieces;
        pose = pose_at(body, end);
        cast.from = cast.to;
        cast.to = pose_to_local(&pose, vec3_lerp(shot->from, shot->to, end));
        Contact contact;
        if (!cast_piece(body, &cast, &contact)) continue;
        contact.fraction = (piece + contact.fraction) / pieces;
        contact.body = body->id;
        pose = pose_at(body, contact.fraction);
        contact.point = pose_to_world(&pose, contact.point);
        contact.normal = contact.face_normal = quat_rotate(pose.rotation, contact.normal);
        if (contact_is_sooner(&contact, best)) *best = contact;
        return;
    }
}

bool shot_sees(const World *world, const Entity *target, EntityId shooter, uint16_t view_lag, Entity *seen) {
    return target->id != shooter &&
           entity_as_seen(world, target, shooter, view_lag / (double)LAG_STEPS, seen) && !seen->hidden;
}

// From the past where there is one, and otherwise from how it is moving.
static Entity one_tick_before(const World *world, const Shot *shot, const Entity *target,
                              const Entity *seen) {
    Entity before;
    bool predicted = shot->shooter && target->owner == shot->shooter;
    if (world->past.recall && !predicted &&
        entity_as_seen(world, target, 0, shot->view_lag / (double)LAG_STEPS + 1, &before))
        return before;
    before = *seen;
    entity_coast(&before, -world->dt);
    return before;
}

// A wide swing would otherwise reach through a thin wall, or behind.
static bool is_in_sight(const World *world, const Shot *shot, Vec3 point) {
    if (shot->radius == 0) return true;
    Scenery walls = {.world = world, .platforms = true};
    Contact wall;
    return vec3_dot(vec3_sub(point, shot->from), vec3_sub(shot->to, shot->from)) >= 0 &&
           !scenery_cast_ray(&walls, (Ray){shot->from, point, VIEW_TOLERANCE}, &wall);
}

typedef struct {
    const World *world;
    const Shot *shot;
    Contact *best;
} TargetSearch;

static void meet_target(void *context, const Entity *target) {
    const TargetSearch *search = context;
    const World *world = search->world;
    const Shot *shot = search->shot;
    Entity after;
    if (target->id == shot->vehicle || !shot_sees(world, target, shot->shooter, shot->view_lag, &after))
        return;
    Aabb path = aabb_between(shot->from, shot->to);
    double stride = (world->tuning.max_speed + vec3_length(after.velocity)) * world->dt;
    if (!entity_may_reach(world->level, &after, &path, shot->radius + stride + SEARCH_MARGIN)) return;
    Entity before = shot->is_instant ? after : one_tick_before(world, shot, target, &after);
    MovingBody body = {
        world, target->id, NULL, &before, &after, {target->half_size, 0}, .is_still = shot->is_instant};
    if (id_kind(target->id) == KIND_PLAYER) {
        Shape capsule = player_shape(&after);
        body.shape = (RoundedBox){{0, capsule.half_segment, 0}, capsule.radius};
        // One size holds for the whole tick, or a crouch would seem a fall from above.
        player_resize(world, &before, capsule.radius, 2 * capsule.extent.y);
    }
    // The shooter saw the target on the wire's grid, so a graze on their screen must not miss here.
    bool seen_exactly = !shot->view_lag || after.asleep || target->owner == shot->shooter;
    if (!seen_exactly && !world->predicting_for) body.shape.radius += VIEW_TOLERANCE;
    body.radius = vec3_length(body.shape.half_size) + body.shape.radius;
    Contact contact = *search->best;
    meet_body(&body, shot, &contact);
    if (contact.body == target->id && (!shot->is_instant || is_in_sight(world, shot, contact.point)))
        *search->best = contact;
}

static void meet_scenery(const World *world, const Shot *shot, Contact *contact) {
    const Level *level = world->level;
    SphereCast cast = {shot->from, shot->to, shot->radius, CAST_SWEEP};
    if (shot->mode == COLLISION_DISCRETE) cast.method = CAST_OVERLAP;
    if (shot->mode == COLLISION_SPECULATIVE) cast.method = CAST_SPECULATIVE;
    Collider fixed = level_collider(level);
    sphere_cast_collider(&cast, &fixed, contact);

    Aabb path = sphere_cast_bounds(&cast);
    PlatformList near;
    level_platforms_near(level, &path, &near);
    for (uint32_t i = 0; i < near.count; i++) {
        const Platform *platform = &level->platforms[near.indices[i]];
        meet_body(&(MovingBody){world, platform_id(near.indices[i]), platform, .radius = platform->radius,
                                .is_still = shot->is_instant},
                  shot, contact);
    }
}

bool shot_cast(World *world, const Shot *shot, Contact *contact) {
    Shot line = *shot;
    if (shot->is_instant) line.radius = 0;
    meet_scenery(world, &line, contact);
    Vec3 end = contact_found(contact) && shot->is_instant ? contact->point : shot->to;
    Aabb path = aabb_grow(aabb_between(shot->from, end), vec3_splat(shot->radius));
    if (!shot->passes_targets)
        targets_visit(world, &path, (shot->view_lag / (double)LAG_STEPS + 1) * world->dt, meet_target,
                      &(TargetSearch){world, shot, contact});
    return contact_found(contact);
}

BodyPart shot_part(const World *world, const Shot *shot, const Contact *contact) {
    const Entity *player = world_find_kind(world, KIND_PLAYER, contact->body);
    Entity after;
    if (!player || !shot_sees(world, player, shot->shooter, shot->view_lag, &after)) return PART_NONE;
    Entity before = shot->is_instant ? after : one_tick_before(world, shot, player, &after);
    MovingBody body = {world, player->id, NULL, &before, &after, .is_still = shot->is_instant};
    return player_part_at(&after, contact->point.y - pose_at(&body, contact->fraction).position.y);
}
