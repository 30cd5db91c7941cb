// A boomerang's flight: out, into something, and home.
#include "entities/bomb.h"
#include "entities/boomerang_path.h"
#include "entities/shot.h"
#include "world/frame.h"

// The least room in which it turns round, and all that it takes after a bounce.
#define TURN_ROOM_MIN 2.0
#define BOUNCE_ROOM 0.5
// It gives up on a target that is this many times its range away.
#define CHASE_RANGES 2.0

// One more wall than this, and it lodges there.
enum { BOUNCES_MAX = 3 };

static void emit(World *world, const Boomerang *boomerang, EventType type, EntityId subject, Vec3 point) {
    uint16_t serial = boomerang->serial;
    if (type == EVENT_BOOMERANG_BOUNCED) serial = (uint16_t)(serial * (BOUNCES_MAX + 1) + boomerang->bounces);
    world_emit(world, (Event){.type = (uint8_t)type,
                              .serial = serial,
                              .actor = boomerang->entity.owner,
                              .subject = subject,
                              .point = point});
}

static void explode_if_armed(World *world, Boomerang *boomerang, Vec3 position) {
    if (boomerang->armed) bomb_explode(world, position, boomerang->entity.owner, boomerang->serial);
    boomerang->armed = false;
}

static void head_home(const World *world, Boomerang *boomerang, const Entity *thrower, const PathPoint *from,
                      bool bounced) {
    const Tuning *tuning = &world->tuning;
    double distance = vec3_distance(from->position, path_goal_on(world, thrower, 0));
    double room =
        max_of(min_of(distance, tuning->boomerang.range) * tuning->boomerang.return_width, TURN_ROOM_MIN) *
        path_blade_scale(world, boomerang);
    boomerang->phase = BOOMERANG_HOMEBOUND;
    boomerang->target = 0;
    path_plan_return(world, boomerang, from, path_goal_on(world, thrower, distance / from->speed),
                     bounced ? BOUNCE_ROOM : room);
}

static void stick(const World *world, Boomerang *boomerang, const PathPoint *at, const Contact *contact) {
    const Entity *host = world_find(world, contact->body);
    const Platform *platform = level_platform(world->level, contact->body);
    Moment then = world_moment(world, contact->fraction - 1);
    Pose pose = platform ? platform_pose(platform, then) : POSE_IDENTITY;
    Entity seen;
    if (host && shot_sees(world, host, boomerang->entity.owner, boomerang->view_lag, &seen)) {
        seen.position = vec3_add_scaled(seen.position, seen.velocity, then.fraction * world->dt);
        pose = entity_pose(world->level, &seen, then);
    }
    boomerang->curve = (Bezier){{at->position, VEC3_ZERO, VEC3_ZERO, pose_to_local(&pose, at->position)}};
    boomerang->planned = (uint32_t)world->tick;
    boomerang->entity.yaw = at->angle;
    boomerang->phase = BOOMERANG_STUCK;
    boomerang->target = contact->body;
}

// `at` is where it touched.
static void strike(World *world, Boomerang *boomerang, const Entity *thrower, PathPoint at,
                   const Contact *contact) {
    Entity *victim = world_find(world, contact->body);
    bool outbound = boomerang->phase == BOOMERANG_OUTBOUND;
    bool hunts = outbound && world->tuning.boomerang.style == BOOMERANG_HUNTING;
    emit(world, boomerang, victim || hunts ? EVENT_BOOMERANG_HIT : EVENT_BOOMERANG_BOUNCED, contact->body,
         contact->point);
    if (hunts || boomerang->bounces >= BOUNCES_MAX) {
        stick(world, boomerang, &at, contact);
    } else if (victim) {
        head_home(world, boomerang, thrower, &at, false);
    } else {
        boomerang->bounces++;
        double into = min_of(vec3_dot(at.direction, contact->normal), 0);
        at.direction = vec3_add_scaled(at.direction, contact->normal, -2 * into);
        head_home(world, boomerang, thrower, &at, true);
    }
    if (victim) world_hurt(world, victim, thrower->id, world->tuning.boomerang.damage);
    if (outbound) explode_if_armed(world, boomerang, at.position);
}

// Every plan costs each watcher bytes, so it makes one only for a real move, and not too often.
static void pursue(const World *world, Boomerang *boomerang, const PathPoint *now, const Entity *body) {
    const Tuning *tuning = &world->tuning;
    if (seconds_since(boomerang->planned, world_moment(world, 0)) < tuning->boomerang.replan_interval) return;
    Vec3 goal = path_goal_on(world, body, now->seconds_left);
    if (vec3_distance(goal, boomerang->curve.points[3]) > tuning->boomerang.replan_distance)
        path_plan_detour(world, boomerang, now, goal);
}

static bool sees_target(const World *world, const Boomerang *boomerang, Vec3 position, Entity *seen) {
    const Entity *target = world_find(world, boomerang->target);
    return target && shot_sees(world, target, boomerang->entity.owner, boomerang->view_lag, seen) &&
           seen->teleports == boomerang->target_teleports &&
           vec3_distance(position, path_goal_on(world, seen, 0)) <=
               CHASE_RANGES * world->tuning.boomerang.range;
}

static void fly_out(World *world, Boomerang *boomerang, const Entity *thrower, const PathPoint *now) {
    Entity seen;
    if (now->seconds_left <= 0) {
        explode_if_armed(world, boomerang, now->position);
        head_home(world, boomerang, thrower, now, false);
    } else if (sees_target(world, boomerang, now->position, &seen)) {
        pursue(world, boomerang, now, &seen);
    } else if (boomerang->target) {
        head_home(world, boomerang, thrower, now, false);
    }
}

static bool reaches_thrower(const World *world, const Entity *thrower, Vec3 from, Vec3 to) {
    Moment now = world_moment(world, 0);
    Vec3 hand = entity_position(world->level, thrower, now), nearest;
    from = vec3_add_scaled(from, entity_velocity(world->level, thrower, now), world->dt);
    segments_closest(from, to, hand, hand, &nearest);
    return vec3_distance(nearest, hand) <= world->tuning.boomerang.catch_radius;
}

static void give_back(World *world, Boomerang *boomerang, const Entity *thrower, EventType type) {
    emit(world, boomerang, type, 0, entity_position(world->level, thrower, world_moment(world, 0)));
    world_remove(&boomerang->entity);
}

static void fly(World *world, Boomerang *boomerang, const Entity *thrower) {
    PathPoint now = path_point(boomerang, world_moment(world, 0));
    bool homebound = boomerang->phase == BOOMERANG_HOMEBOUND;
    Shot shot = {
        .from = path_point(boomerang, world_moment(world, -1)).position,
        .to = now.position,
        .radius = world->tuning.boomerang.radius,
        .mode = COLLISION_CONTINUOUS_DYNAMIC,
        .shooter = thrower->id,
        .view_lag = boomerang->view_lag,
        .passes_targets = homebound,
    };
    Contact contact;
    bool hit = shot_cast(world, &shot, &contact);
    if (hit) now.position = vec3_lerp(shot.from, shot.to, contact.fraction);
    if (homebound && reaches_thrower(world, thrower, shot.from, now.position))
        give_back(world, boomerang, thrower, EVENT_BOOMERANG_CAUGHT);
    else if (hit)
        strike(world, boomerang, thrower, now, &contact);
    else if (!homebound)
        fly_out(world, boomerang, thrower, &now);
    else if (now.seconds_left <= 0)
        head_home(world, boomerang, thrower, &now, false);
    else
        pursue(world, boomerang, &now, thrower);
}

static void step(World *world, Entity *entity) {
    const Tuning *tuning = &world->tuning;
    Boomerang *boomerang = (Boomerang *)entity;
    const Entity *thrower = world_find_kind(world, KIND_PLAYER, entity->owner);
    if (!thrower) {
        world_remove(entity);
        return;
    }
    double planned_ago = seconds_since(boomerang->planned, world_moment(world, 0));
    bool stuck = boomerang->phase == BOOMERANG_STUCK;
    count_tick(&boomerang->ticks);
    if (stuck ? planned_ago >= tuning->boomerang.replace_time
              : boomerang->ticks > world_ticks(world, tuning->boomerang.lifetime))
        give_back(world, boomerang, thrower, EVENT_BOOMERANG_REPLACED);
    else if (!stuck && planned_ago > 0)
        fly(world, boomerang, thrower);
}

static const Field FIELDS[] = {
    {FIELD(Boomerang, curve.points), STREAM_RARELY, 128},
    {FIELD(Boomerang, planned), STREAM_RARELY},
    {FIELD(Boomerang, progress), STREAM_RARELY, 4096},
    {FIELD(Entity, yaw), STREAM_RARELY},
    {FIELD(Boomerang, phase), STREAM_RARELY, .value_max = BOOMERANG_STUCK},
    {FIELD(Boomerang, target), STREAM_RARELY},
    {FIELD(Entity, owner), STREAM_RARELY},
    {FIELD(Boomerang, speed), STREAM_RARELY, 100},
    {FIELD(Boomerang, spin), STREAM_RARELY},
    {FIELD(Boomerang, easing), STREAM_RARELY, 1000},
    {FIELD(Boomerang, blades), STREAM_RARELY, .value_max = 4},
    {FIELD(Boomerang, armed), STREAM_RARELY, .value_max = 1},
    {FIELD(Entity, handled), .value_max = 1},
    {FIELD(Boomerang, target_teleports)},
    {FIELD(Boomerang, bounces), .value_max = BOUNCES_MAX},
    {FIELD(Boomerang, serial)},
    {FIELD(Boomerang, view_lag)},
    {FIELD(Boomerang, ticks)},
    {0},
};

static const char *const STYLES[] = {"returning", "hunting", NULL};

static const TuningKey KEYS[] = {
    TUNING_PICK(boomerang.style, BOOMERANG_RETURNING, STYLES,
                "Whether it comes back, or sticks where it hits"),
    TUNING(boomerang.radius, 0.25, 0.01, 5, "m", "Radius of the sphere that is swept"),
    TUNING(boomerang.damage, 35, 0, 1000000, "points", "Health that a hit takes"),
    TUNING(boomerang.return_width, 0.3, 0, 2, "share", "Width of the way home, relative to its length"),
    TUNING(boomerang.replan_distance, 0.25, 0.01, 50, "m", "How far its goal moves before it plans again"),
    TUNING(boomerang.replan_interval, 0.1, 0, 10, "s", "Shortest time between plans for a moving goal"),
    TUNING(boomerang.catch_radius, 1, 0.1, 20, "m", "Distance from the thrower at which it is caught"),
    TUNING(boomerang.lifetime, 8, 0.1, 500, "s", "Longest flight, after which the thrower gets another"),
    TUNING(boomerang.replace_time, 2, 0, 500, "s", "Wait for another after one has stuck"),
    {0},
};

static const EntityKind BOOMERANG_KIND = {
    .name = "boomerang",
    .kind = KIND_BOOMERANG,
    .size = sizeof(Boomerang),
    .traits = TRAIT_CHECKED,
    .fields = FIELDS,
    .slots_per_player = 1,
    .step = step,
    .at = boomerang_at,
};

const Mechanic BOOMERANG_MECHANIC = {.name = "boomerang", .tuning = KEYS, .entity_kind = &BOOMERANG_KIND};
