// Choosing a target and throwing.
#include "entities/boomerang_path.h"
#include "entities/shot.h"
#include "world/scenery.h"

static EntityId latest_id(const Player *player) {
    return entity_id(KIND_BOOMERANG, id_index(player->entity.id), player->throws);
}

// The one that a player has thrown and not got back, or NULL.
static Boomerang *boomerang_of(const World *world, const Player *player) {
    Entity *entity = world_find(world, latest_id(player));
    return entity && entity->owner == player->entity.id ? (Boomerang *)entity : NULL;
}

// The player or crate in plain sight that is nearest to the aim. Leaves `*chosen` alone if there is none.
static void choose_target(const World *world, const Boomerang *boomerang, Vec3 eye, Vec3 aim, double range,
                          Entity *chosen) {
    static const Kind KINDS[] = {KIND_PLAYER, KIND_CRATE};
    Scenery walls = {.world = world, .platforms = true};
    double best = sincos_degrees(world->tuning.boomerang.aim_cone).cos;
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
    double range = world->tuning.boomerang.range * path_blade_scale(world, boomerang);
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
    const Tuning *tuning = &world->tuning;
    if (!(intent->input.pressed & BUTTON_THROW) || boomerang_of(world, player)) return;
    player->throws++;
    Boomerang *boomerang = (Boomerang *)world_spawn_as(world, latest_id(player));
    if (!boomerang) {
        world->pools[KIND_BOOMERANG].refused++;
        return;
    }
    entity_claim(&boomerang->entity, player->entity.id, true);
    boomerang->serial = player->throws;
    boomerang->view_lag = intent->input.view_lag;
    boomerang->speed = tuning->boomerang.speed;
    boomerang->spin = tuning->boomerang.spin;
    boomerang->easing = tuning->boomerang.easing;
    boomerang->blades = (uint8_t)tuning->boomerang.blades;
    boomerang->armed = tuning->boomerang.payload == PAYLOAD_BOMB;
    Vec3 eye = entity_position(world->level, &player->entity, world_moment(world, 0));
    Vec3 goal = choose_goal(world, boomerang, eye, aim_direction(intent->input.aim));
    path_plan_throw(world, boomerang, eye, goal);
    world_emit(world, (Event){.type = EVENT_BOOMERANG_THROWN,
                              .serial = boomerang->serial,
                              .actor = player->entity.id,
                              .subject = boomerang->target,
                              .point = goal});
}

static void restart(World *world, Player *player) {
    Boomerang *boomerang = boomerang_of(world, player);
    if (boomerang) world_remove(&boomerang->entity);
}

static const Field FIELDS[] = {{FIELD(Player, throws)}, {0}};

static const char *const CURVES[] = {"cubic", "quadratic", NULL};
static const char *const PAYLOADS[] = {"none", "bomb", NULL};

static const TuningKey KEYS[] = {
    TUNING(boomerang.range, 25, 1, 500, "m", "Farthest target, and longest throw, with three blades"),
    TUNING(boomerang.aim_cone, 15, 0, 180, "degrees", "Farthest from the aim that it looks for a target"),
    TUNING_PICK(boomerang.curve, CURVE_CUBIC, CURVES, "The outward curve; a quadratic has no arrival angle"),
    TUNING(boomerang.launch_angle, 80, -180, 180, "degrees",
           "Swing of the first control point about the chord's middle; positive is to the right"),
    TUNING(boomerang.arrival_angle, 20, -180, 180, "degrees", "The same for the second control point"),
    TUNING(boomerang.reach_factor, 1.4, 0, 5, "share",
           "Distance of the control points from the chord's middle, in half chords"),
    TUNING(boomerang.speed, 30, 1, 500, "m/s", "Speed at each end of a leg"),
    TUNING(boomerang.spin, 900, 0, 10000, "degrees/s", "Spin at each end of a leg"),
    TUNING(boomerang.easing, 0.33, 0, 0.9, "share", "Speed lost, and spin gained, in the middle of a leg"),
    TUNING(boomerang.blades, 3, 2, 4, "blades", "More return more tightly, and fly less far"),
    TUNING(boomerang.blade_effect, 0.2, 0, 0.9, "share", "Range and width of return lost per blade"),
    TUNING_PICK(boomerang.payload, PAYLOAD_NONE, PAYLOADS, "A bomb explodes where the outward leg ends"),
    {0},
};

const Mechanic THROW_MECHANIC = {
    .name = "throw", .tuning = KEYS, .player_fields = FIELDS, .ability = throw_on_press, .restart = restart};
