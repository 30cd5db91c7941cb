#include "entities/aircraft.h"

#include "entities/flight.h"
#include "world/scenery.h"

// One that was placed a little into the ground is lifted onto it.
static Aircraft *park(const World *world, Entity *entity, const Placement *placement) {
    if (!entity) return NULL;
    Aircraft *aircraft = (Aircraft *)entity;
    entity->half_size = AIRCRAFT_HALF_SIZE;
    entity->position = placement->position;
    entity->tilt = quat_from_axis(VEC3_UP, placement->yaw);
    Vec3 half_height = {0, entity->half_size.y, 0};
    Ray down = {vec3_add(entity->position, half_height), vec3_sub(entity->position, half_height), 0};
    Contact ground;
    if (scenery_cast_ray(&(Scenery){.world = world}, down, &ground))
        entity->position.y = ground.point.y + half_height.y;
    aircraft->health = world->tuning.aircraft.health;
    entity_sleep(world, entity);
    return aircraft;
}

static void populate(World *world) {
    const Placements *places = &world->level->source.aircraft;
    for (uint32_t i = 0; i < places->count; i++)
        park(world, world_spawn(world, KIND_AIRCRAFT, i), &places->items[i]);
}

Aircraft *aircraft_spawn(World *world, const Placement *placement) {
    return park(world, world_spawn(world, KIND_AIRCRAFT, world->level->source.aircraft.count), placement);
}

static void start_again(World *world, Entity *entity) {
    const Placements *places = &world->level->source.aircraft;
    uint32_t index = id_index(entity->id);
    EntityId next = entity_id(KIND_AIRCRAFT, index, id_generation(entity->id) + 1);
    world_remove(entity);
    if (world->respawns && index < places->count)
        park(world, world_spawn_as(world, next), &places->items[index]);
}

static Player *pilot_of(const World *world, const Aircraft *aircraft) {
    Player *pilot = world_find_kind(world, KIND_PLAYER, aircraft->pilot);
    return pilot && pilot->vehicle == aircraft->entity.id ? pilot : NULL;
}

static void destroy(World *world, Aircraft *aircraft, EntityId attacker) {
    Entity *entity = &aircraft->entity;
    world_emit(world, (Event){.type = EVENT_AIRCRAFT_DESTROYED,
                              .serial = id_serial(entity->id),
                              .actor = entity->owner,
                              .subject = entity->id,
                              .value = (int32_t)attacker,
                              .point = entity->position});
    Player *pilot = pilot_of(world, aircraft);
    if (pilot) {
        pilot->vehicle = 0;
        pilot->entity.position = entity->position;
        pilot->entity.velocity = VEC3_ZERO;
        // Straight to the kind, since a crash is something that a client can predict.
        world_kind_of(world, &pilot->entity)->hurt(world, &pilot->entity, attacker, pilot->health);
    }
    start_again(world, entity);
}

static void hurt(World *world, Entity *entity, EntityId attacker, double damage) {
    Aircraft *aircraft = (Aircraft *)entity;
    aircraft->health -= round_to_int(clamp(damage, 0, aircraft->health));
    if (aircraft->health <= 0) destroy(world, aircraft, attacker);
}

static void step(World *world, Entity *entity) {
    if (entity->asleep) return;
    Aircraft *aircraft = (Aircraft *)entity;
    if (pilot_of(world, aircraft)) {
        flight_steer(world, aircraft, world_input(world, aircraft->pilot));
    } else {
        aircraft->pilot = 0;
        count_tick(&aircraft->empty_ticks);
        flight_steer(world, aircraft, &(Input){0});
    }
    bool crashed = !flight_advance(world, aircraft);
    bool lost = world->respawns ? world_is_outside(world, entity->position)
                                : !vec3_within(entity->position, WORLD_LIMIT);
    if (crashed || lost)
        destroy(world, aircraft, 0);
    else if (world->respawns &&
             aircraft->empty_ticks > world_ticks(world, world->tuning.aircraft.abandon_time))
        start_again(world, entity);
}

static const Field FIELDS[] = {
    {FIELD(Entity, velocity), STREAM_VELOCITY, 4},
    {FIELD(Entity, position), STREAM_POSITION, 128},
    {FIELD(Entity, tilt), STREAM_OFTEN, 4096},
    {FIELD(Entity, spin), STREAM_OFTEN},
    {FIELD(Entity, asleep), STREAM_RARELY},
    {FIELD(Entity, owner), STREAM_RARELY},
    {FIELD(Entity, teleports), STREAM_RARELY},
    {FIELD(Entity, half_size), STREAM_RARELY, 16},
    {FIELD(Aircraft, pilot), STREAM_RARELY},
    {FIELD(Aircraft, health), STREAM_RARELY},
    {FIELD(Entity, handled), .value_max = 1},
    {FIELD(Aircraft, empty_ticks)},
    {0},
};

static const TuningKey KEYS[] = {
    TUNING(aircraft.pitch_rate, 50, 0, 720, "degrees/s", "Pitching at full stick"),
    TUNING(aircraft.yaw_rate, 30, 0, 720, "degrees/s", "Yawing at full stick"),
    TUNING(aircraft.roll_rate, 125, 0, 720, "degrees/s", "Rolling at full stick"),
    TUNING(aircraft.response, 4, 0.1, 128, "1/s", "How quickly each rate follows the stick"),
    TUNING(aircraft.min_speed, 20, 0, 1000, "m/s", "Speed that the brake tends to"),
    TUNING(aircraft.cruise_speed, 60, 0, 1000, "m/s", "Speed at take-off, and without throttle or brake"),
    TUNING(aircraft.max_speed, 250, 1, 1000, "m/s", "Speed that full throttle tends to at altitude 0"),
    TUNING(aircraft.altitude_gain, 0.01, 0, 0.05, "1/s", "Top speed gained per metre of altitude"),
    TUNING(aircraft.throttle_acceleration, 25, 0, 1000, "m/s²", "Strength of the throttle"),
    TUNING(aircraft.brake_acceleration, 100, 0, 1000, "m/s²", "Strength of the brake"),
    TUNING(aircraft.settle_acceleration, 50, 0, 1000, "m/s²", "Strength of the return to cruise speed"),
    TUNING(aircraft.stall_speed, 25, 0, 1000, "m/s", "Speed below which the nose is forced down"),
    TUNING(aircraft.ceiling, 13000, -15000, 15000, "m", "Altitude above which the nose is forced down"),
    TUNING(aircraft.dive_angle, 35, 1, 89, "degrees", "How far below level the nose is forced"),
    TUNING(aircraft.forced_turn_rate, 60, 1, 720, "degrees/s",
           "Forcing the nose down, and turning back at the edge"),
    TUNING(aircraft.edge_margin, 1000, 0, 32768, "m", "Airspace around the level's bounds"),
    TUNING(aircraft.health, 200, 1, 1000000, "points", "Damage that destroys an aircraft"),
    TUNING(aircraft.abandon_time, 30, 0, 500, "s", "Flight without a pilot before it returns to its place"),
    {0},
};

static const EntityKind AIRCRAFT_KIND = {
    .name = "aircraft",
    .kind = KIND_AIRCRAFT,
    .size = sizeof(Aircraft),
    .traits = TRAIT_SOLID_AT_REST | TRAIT_HOOKABLE | TRAIT_TARGET | TRAIT_CHECKED,
    .fields = FIELDS,
    .slots_per_player = 1,
    .populate = populate,
    .step = step,
    .hurt = hurt,
};

const Mechanic AIRCRAFT_MECHANIC = {.name = "aircraft", .tuning = KEYS, .entity_kind = &AIRCRAFT_KIND};
