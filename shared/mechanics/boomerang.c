#include "mechanics/boomerang.h"

#include "mechanics/bomb.h"
#include "mechanics/boomerang_path.h"
#include "mechanics/crate.h"
#include "mechanics/shot.h"
#include "world/scenery.h"

// The least room in which it turns round, and all that it takes after a bounce.
#define TURN_ROOM_MIN 2.0
#define BOUNCE_ROOM 0.5
// It gives up on a target that is this many times its range away.
#define CHASE_RANGES 2.0

// One more wall than this, and it lodges there.
enum { BOUNCES_MAX = 3 };

const EventType EVENT_BOOMERANG_THROWN = {"boomerang_thrown", "its target, if it has one",
                                          "where it is bound"};
const EventType EVENT_BOOMERANG_HIT = {"boomerang_hit", "what it struck or stuck in", "on that"};
const EventType EVENT_BOOMERANG_BOUNCED = {"boomerang_bounced", "the level or a platform", "on that"};
const EventType EVENT_BOOMERANG_CAUGHT = {"boomerang_caught", .point = "the thrower"};
const EventType EVENT_BOOMERANG_REPLACED = {"boomerang_replaced", .point = "the thrower"};
static const EventType CUE_THROW = {"throw", .point = "the thrower", .is_cue = true};
static const EventType CUE_CATCH = {"catch", .point = "the thrower", .is_cue = true};

// It is the same for everyone.
static const BoomerangTuning *tuning_of(const World *world) {
    return boomerang_tuning(&world->tuning);
}

// ---- Choosing a target and throwing

static EntityId latest_id(const World *world, const Player *player) {
    return entity_id(KIND_BOOMERANG, id_index(player->entity.id), player_thrower(world, player)->throws);
}

// The one that a player has thrown and not got back, or NULL.
static Boomerang *boomerang_of(const World *world, const Player *player) {
    Entity *entity = world_find(world, latest_id(world, player));
    return entity && entity->owner == player->entity.id ? (Boomerang *)entity : NULL;
}

// The player or crate in plain sight that is nearest to the aim. Leaves `*chosen` alone if there is none.
static void choose_target(const World *world, const Boomerang *boomerang, Vec3 eye, Vec3 aim, double range,
                          Entity *chosen) {
    static const uint32_t KINDS[] = {KIND_PLAYER, KIND_CRATE};
    Scenery walls = {.world = world, .platforms = true};
    double best = sincos_degrees(tuning_of(world)->aim_cone).cos;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        FOR_EACH_ENTITY (target, world, KINDS[i]) {
            Entity seen;
            if (!shot_sees(world, target, boomerang->entity.owner, boomerang->view_lag, &seen)) continue;
            Vec3 position = entity_position(world->level, &seen, world_moment(world, 0));
            double alignment = vec3_dot(vec3_normalize(vec3_sub(position, eye)), aim);
            Contact wall;
            if (alignment <= best || vec3_distance(position, eye) > range ||
                scenery_cast_ray(&walls, (Ray){eye, position, 0}, &wall))
                continue;
            best = alignment;
            *chosen = seen;
        }
    }
}

static Vec3 choose_goal(const World *world, Boomerang *boomerang, Vec3 eye, Vec3 aim) {
    double range = tuning_of(world)->range * path_blade_scale(tuning_of(world), boomerang);
    Entity target = {0};
    choose_target(world, boomerang, eye, aim, range, &target);
    boomerang->target = target.id;
    boomerang->target_teleports = target.teleports;
    if (target.id) return path_goal_on(world, &target, 0);
    Ray ray = {eye, vec3_add_scaled(eye, aim, range), 0};
    Scenery scenery = {.world = world, .platforms = true, .traits = TRAIT_SOLID_AT_REST};
    Contact contact;
    return scenery_cast_ray(&scenery, ray, &contact) ? contact.point : ray.to;
}

static void throw_on_press(World *world, Player *player, Intent *intent) {
    if (!(intent->input.pressed & BUTTON_THROW) || boomerang_of(world, player)) return;
    uint32_t weapon = (uint32_t)ruleset_sort(world->ruleset, &ARSENAL_MECHANIC, BOOMERANG_MECHANIC.name);
    if (!arsenal_spend(&(Bearer){world, player, intent->tuning}, weapon)) return;
    const BoomerangTuning *tuning = tuning_of(world);
    player_thrower(world, player)->throws++;
    Boomerang *boomerang = (Boomerang *)world_spawn_as(world, latest_id(world, player));
    if (!boomerang) {
        world->pools[KIND_BOOMERANG].refused++;
        return;
    }
    entity_claim(world, &boomerang->entity, player->entity.id, true);
    boomerang->serial = player_thrower(world, player)->throws;
    boomerang->view_lag = intent->input.view_lag;
    boomerang->speed = tuning->speed;
    boomerang->spin = tuning->spin;
    boomerang->easing = tuning->easing;
    boomerang->blades = (uint8_t)tuning->blades;
    boomerang->armed = tuning->payload == PAYLOAD_BOMB;
    Vec3 eye = entity_position(world->level, &player->entity, world_moment(world, 0));
    Vec3 goal = choose_goal(world, boomerang, eye, aim_direction(intent->input.aim));
    path_plan_throw(world, tuning, boomerang, eye, goal);
    world_emit(world, (Event){.type = &EVENT_BOOMERANG_THROWN,
                              .serial = boomerang->serial,
                              .actor = player->entity.id,
                              .subject = boomerang->target,
                              .point = goal});
    world_emit(world, cue_at(world, &CUE_THROW, &player->entity));
}

static void restart(World *world, Player *player) {
    Boomerang *boomerang = boomerang_of(world, player);
    if (boomerang) world_remove(world, &boomerang->entity);
}

// ---- The flight: out, into something, and home

static void emit(World *world, const Boomerang *boomerang, const EventType *type, EntityId subject,
                 Vec3 point) {
    uint16_t serial = boomerang->serial;
    if (type == &EVENT_BOOMERANG_BOUNCED)
        serial = (uint16_t)(serial * (BOUNCES_MAX + 1) + boomerang->bounces);
    world_emit(world, (Event){.type = type,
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
    const BoomerangTuning *tuning = tuning_of(world);
    double distance = vec3_distance(from->position, path_goal_on(world, thrower, 0));
    double room = max_of(min_of(distance, tuning->range) * tuning->return_width, TURN_ROOM_MIN) *
                  path_blade_scale(tuning, boomerang);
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
                   const Contact *contact, BodyPart part) {
    Entity *victim = world_find(world, contact->body);
    bool outbound = boomerang->phase == BOOMERANG_OUTBOUND;
    bool hunts = outbound && tuning_of(world)->style == BOOMERANG_HUNTING;
    emit(world, boomerang, victim || hunts ? &EVENT_BOOMERANG_HIT : &EVENT_BOOMERANG_BOUNCED, contact->body,
         contact->point);
    emit(world, boomerang, &CUE_IMPACT, contact->body, contact->point);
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
    if (victim)
        world_hurt(world, victim,
                   (Wound){tuning_of(world)->damage, BOOMERANG_MECHANIC.name, thrower->id, (uint8_t)part});
    if (outbound) explode_if_armed(world, boomerang, at.position);
}

// Every plan costs each watcher bytes, so it makes one only for a real move, and not too often.
static void pursue(const World *world, Boomerang *boomerang, const PathPoint *now, const Entity *body) {
    const BoomerangTuning *tuning = tuning_of(world);
    if (seconds_since(boomerang->planned, world_moment(world, 0)) < tuning->replan_interval) return;
    Vec3 goal = path_goal_on(world, body, now->seconds_left);
    if (vec3_distance(goal, boomerang->curve.points[3]) > tuning->replan_distance)
        path_plan_detour(world, boomerang, now, goal);
}

static bool sees_target(const World *world, const Boomerang *boomerang, Vec3 position, Entity *seen) {
    const Entity *target = world_find(world, boomerang->target);
    return target && shot_sees(world, target, boomerang->entity.owner, boomerang->view_lag, seen) &&
           seen->teleports == boomerang->target_teleports &&
           vec3_distance(position, path_goal_on(world, seen, 0)) <= CHASE_RANGES * tuning_of(world)->range;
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
    return vec3_distance(nearest, hand) <= tuning_of(world)->catch_radius;
}

static void give_back(World *world, Boomerang *boomerang, const Entity *thrower, const EventType *type) {
    emit(world, boomerang, type, 0, entity_position(world->level, thrower, world_moment(world, 0)));
    if (type == &EVENT_BOOMERANG_CAUGHT) world_emit(world, cue_at(world, &CUE_CATCH, thrower));
    world_remove(world, &boomerang->entity);
}

static void fly(World *world, Boomerang *boomerang, const Entity *thrower) {
    PathPoint now = path_point(boomerang, world_moment(world, 0));
    bool homebound = boomerang->phase == BOOMERANG_HOMEBOUND;
    Shot shot = {
        .from = path_point(boomerang, world_moment(world, -1)).position,
        .to = now.position,
        .radius = tuning_of(world)->radius,
        .mode = COLLISION_CONTINUOUS_DYNAMIC,
        .shooter = thrower->id,
        .view_lag = boomerang->view_lag,
        .passes_targets = homebound,
    };
    Contact contact;
    bool hit = shot_cast(world, &shot, &contact);
    if (hit) now.position = vec3_lerp(shot.from, shot.to, contact.fraction);
    if (homebound && reaches_thrower(world, thrower, shot.from, now.position))
        give_back(world, boomerang, thrower, &EVENT_BOOMERANG_CAUGHT);
    else if (hit)
        strike(world, boomerang, thrower, now, &contact, shot_part(world, &shot, &contact));
    else if (!homebound)
        fly_out(world, boomerang, thrower, &now);
    else if (now.seconds_left <= 0)
        head_home(world, boomerang, thrower, &now, false);
    else
        pursue(world, boomerang, &now, thrower);
}

static void step(World *world, Entity *entity) {
    const BoomerangTuning *tuning = tuning_of(world);
    Boomerang *boomerang = (Boomerang *)entity;
    const Entity *thrower = world_find_kind(world, KIND_PLAYER, entity->owner);
    if (!thrower) {
        world_remove(world, entity);
        return;
    }
    double planned_ago = seconds_since(boomerang->planned, world_moment(world, 0));
    bool stuck = boomerang->phase == BOOMERANG_STUCK;
    count_tick(&boomerang->ticks);
    if (stuck ? planned_ago >= tuning->replace_time : boomerang->ticks > world_ticks(world, tuning->lifetime))
        give_back(world, boomerang, thrower, &EVENT_BOOMERANG_REPLACED);
    else if (!stuck && planned_ago > 0)
        fly(world, boomerang, thrower);
}

// ---- The mechanic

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

static const EntityKind BOOMERANG_KIND = {
    .name = "boomerang",
    .plural = "boomerangs",
    .number = KIND_BOOMERANG,
    .size = sizeof(Boomerang),
    .fields = FIELDS,
    .prediction = PREDICT_OWNED,
    .slots_per_player = 1,
    .step = step,
    .at = boomerang_at,
};

static const char *const STYLES[] = {"returning", "hunting", NULL};
static const char *const CURVES[] = {"cubic", "quadratic", NULL};
static const char *const PAYLOADS[] = {"none", "bomb", NULL};

#define KEY(member) .shared = true, .name = TUNING_KEY(BoomerangTuning, boomerang, member)

static const TuningKey KEYS[] = {
    SUPPLY_KEYS("boomerang"),
    {KEY(range), 25, 1, 500, "m", "Farthest target, and longest throw, with three blades"},
    {KEY(aim_cone), 15, 0, 180, "degrees", "Farthest from the aim that it looks for a target"},
    {KEY(curve), CURVE_CUBIC, .help = "The outward curve; a quadratic has no arrival angle",
     .choices = CURVES},
    {KEY(launch_angle), 80, -180, 180, "degrees",
     "Swing of the first control point about the chord's middle; positive is to the right"},
    {KEY(arrival_angle), 20, -180, 180, "degrees", "The same for the second control point"},
    {KEY(reach_factor), 1.4, 0, 5, "share",
     "Distance of the control points from the chord's middle, in half chords"},
    {KEY(speed), 30, 1, 500, "m/s", "Speed at each end of a leg"},
    {KEY(spin), 900, 0, 10000, "degrees/s", "Spin at each end of a leg"},
    {KEY(easing), 0.33, 0, 0.9, "share", "Speed lost, and spin gained, in the middle of a leg"},
    {KEY(blades), 3, 2, 4, "blades", "More return more tightly, and fly less far", .whole = true},
    {KEY(blade_effect), 0.2, 0, 0.9, "share", "Range and width of return lost per blade"},
    {KEY(payload), PAYLOAD_NONE, .help = "A bomb explodes where the outward leg ends", .choices = PAYLOADS},
    {KEY(style), BOOMERANG_RETURNING, .help = "Whether it comes back, or sticks where it hits",
     .choices = STYLES},
    {KEY(radius), 0.25, 0.01, 5, "m", "Radius of the sphere that is swept"},
    {KEY(damage), 35, 0, 1000000, "points", "Health that a hit takes"},
    {KEY(return_width), 0.3, 0, 2, "share", "Width of the way home, relative to its length"},
    {KEY(replan_distance), 0.25, 0.01, 50, "m", "How far its goal moves before it plans again"},
    {KEY(replan_interval), 0.1, 0, 10, "s", "Shortest time between plans for a moving goal"},
    {KEY(catch_radius), 1, 0.1, 20, "m", "Distance from the thrower at which it is caught"},
    {KEY(lifetime), 8, 0.1, 500, "s", "Longest flight, after which the thrower gets another"},
    {KEY(replace_time), 2, 0, 500, "s", "Wait for another after one has stuck"},
    {0},
};

const Mechanic BOOMERANG_MECHANIC = {
    .name = "boomerang",
    .sort_of = &ARSENAL_MECHANIC,
    .tuning = KEYS,
    .buttons = (const Button[]){{"throw", BUTTON_THROW, .meets_players = true}, {0}},
    .events = {&EVENT_BOOMERANG_THROWN, &EVENT_BOOMERANG_HIT, &EVENT_BOOMERANG_BOUNCED,
               &EVENT_BOOMERANG_CAUGHT, &EVENT_BOOMERANG_REPLACED, &CUE_THROW, &CUE_CATCH},
    .kind = &BOOMERANG_KIND,
    .part_size = sizeof(Thrower),
    .part_fields = (const Field[]){{FIELD(Thrower, throws)}, {0}},
    .after_move = throw_on_press,
    .restart = restart,
    .solo = true,
};
