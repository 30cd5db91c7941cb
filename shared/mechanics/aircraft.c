#include "mechanics/aircraft.h"

#include "mechanics/flight.h"
#include "mechanics/gun.h"
#include "movement/stature.h"
#include "world/scenery.h"

#define EXIT_GAP 0.1

const EventType EVENT_AIRCRAFT_BOARDED = {"aircraft_boarded", "the aircraft", "the player"};
const EventType EVENT_AIRCRAFT_LEFT = {"aircraft_left", "the aircraft", "the player"};
const EventType EVENT_AIRCRAFT_DESTROYED = {"aircraft_destroyed", "the aircraft",     "the wreck",
                                            "attacker",           EVENT_VALUE_ENTITY, .is_public = true};

// It is the same for everyone.
static const AircraftTuning *tuning_of(const World *world) {
    return aircraft_tuning(&world->tuning);
}

// One that was placed a little into the ground is lifted onto it.
static void park(World *world, Entity *entity, const Placement *placement) {
    Aircraft *aircraft = (Aircraft *)entity;
    entity->half_size = AIRCRAFT_HALF_SIZE;
    entity->position = placement->position;
    entity->tilt = quat_from_axis(VEC3_UP, placement->yaw);
    Vec3 half_height = {0, entity->half_size.y, 0};
    Ray down = {vec3_add(entity->position, half_height), vec3_sub(entity->position, half_height), 0};
    Contact ground;
    if (scenery_cast_ray(&(Scenery){.world = world}, down, &ground))
        entity->position.y = ground.point.y + half_height.y;
    aircraft->health = (int32_t)tuning_of(world)->health;
    entity_sleep(world, entity);
}

static Player *pilot_of(const World *world, const Aircraft *aircraft) {
    Player *pilot = world_find_kind(world, KIND_PLAYER, aircraft->pilot);
    return pilot && pilot->vehicle == aircraft->entity.id ? pilot : NULL;
}

static void destroy(World *world, Aircraft *aircraft, Wound wound) {
    Entity *entity = &aircraft->entity;
    world_emit(world, (Event){.type = &EVENT_AIRCRAFT_DESTROYED,
                              .serial = id_serial(entity->id),
                              .actor = entity->owner,
                              .subject = entity->id,
                              .value = (int32_t)wound.attacker,
                              .point = entity->position});
    Player *pilot = pilot_of(world, aircraft);
    if (pilot) {
        pilot->vehicle = 0;
        pilot->entity.position = entity->position;
        pilot->entity.velocity = VEC3_ZERO;
        world_hurt(world, &pilot->entity, (Wound){pilot->health, wound.weapon, wound.attacker});
    }
    world_place_again(world, entity);
}

static void hurt(World *world, Entity *entity, Wound wound) {
    Aircraft *aircraft = (Aircraft *)entity;
    aircraft->health -= round_to_int(clamp(wound.damage, 0, aircraft->health));
    if (aircraft->health <= 0) destroy(world, aircraft, wound);
}

static void step(World *world, Entity *entity) {
    if (entity->asleep) return;
    Aircraft *aircraft = (Aircraft *)entity;
    if (pilot_of(world, aircraft)) {
        flight_steer(world, tuning_of(world), aircraft, world_input(world, aircraft->pilot));
    } else {
        aircraft->pilot = 0;
        count_tick(&aircraft->empty_ticks);
        flight_steer(world, tuning_of(world), aircraft, &(Input){0});
    }
    bool crashed = !flight_advance(world, aircraft);
    bool lost = world->respawns ? world_is_outside(world, &world->tuning, entity->position)
                                : !vec3_within(entity->position, WORLD_LIMIT);
    if (crashed || lost)
        destroy(world, aircraft, (Wound){.weapon = "crash"});
    else if (world->respawns && aircraft->empty_ticks > world_ticks(world, tuning_of(world)->abandon_time))
        world_place_again(world, entity);
}

// ---- Boarding, riding and leaving

static void emit(World *world, const Player *player, const EventType *type) {
    world_emit(world, (Event){.type = type,
                              .serial = player_pilot(world, player)->boardings,
                              .actor = player->entity.id,
                              .subject = player->vehicle,
                              .point = player->entity.position});
}

static void follow(Player *player, const Aircraft *aircraft) {
    player->entity.frame = 0;
    player->entity.position = aircraft->entity.position;
    player->entity.velocity = aircraft->entity.velocity;
    player->entity.yaw = wrap_degrees(vec3_yaw(entity_forward(&aircraft->entity)));
}

static void board(World *world, Player *player, Aircraft *aircraft) {
    Entity *entity = &aircraft->entity;
    // A correction has room for one aircraft.
    FOR_EACH_ENTITY (other, world, KIND_AIRCRAFT) {
        if (other->owner == player->entity.id) other->owner = 0;
    }
    if (entity->asleep)
        entity->velocity = vec3_scale(entity_forward(&aircraft->entity), tuning_of(world)->cruise_speed);
    entity_claim(world, entity, player->entity.id, true);
    aircraft->pilot = player->entity.id;
    aircraft->empty_ticks = 0;
    player->vehicle = entity->id;
    player_pilot(world, player)->boardings++;
    player->entity.teleports++;
    player->entity.hidden = true;
    follow(player, aircraft);
    emit(world, player, &EVENT_AIRCRAFT_BOARDED);
}

Aircraft *aircraft_start_flying(World *world, Player *player) {
    Moment now = world_moment(world, 0);
    Placement placement = {.position = entity_position(world->level, &player->entity, now),
                           .yaw = entity_yaw(world->level, &player->entity, now),
                           .kind = "aircraft"};
    Aircraft *aircraft = (Aircraft *)world_place(world, &placement);
    if (!aircraft) return NULL;
    // Parking rounded them.
    aircraft->entity.position = placement.position;
    aircraft->entity.tilt = quat_from_axis(VEC3_UP, placement.yaw);
    board(world, player, aircraft);
    return aircraft;
}

static Aircraft *nearest_empty(const World *world, const Player *player) {
    Moment now = world_moment(world, 0);
    Vec3 position = entity_position(world->level, &player->entity, now);
    double nearest = tuning_of(world)->board_reach;
    Aircraft *found = NULL;
    FOR_EACH_ENTITY (entity, world, KIND_AIRCRAFT) {
        if (((const Aircraft *)entity)->pilot) continue;
        Pose pose = entity_pose(world->level, entity, now);
        // One in flight has moved already, and the player is about to.
        Vec3 from =
            entity->asleep
                ? position
                : vec3_add_scaled(position, entity_velocity(world->level, &player->entity, now), world->dt);
        Vec3 local = pose_to_local(&pose, from);
        Vec3 closest = vec3_min(vec3_max(local, vec3_negate(entity->half_size)), entity->half_size);
        double distance = vec3_distance(local, closest) - player_excess(&player->entity).y;
        Ray reach = {position, pose_to_world(&pose, closest), 0.05};
        Contact wall;
        if (distance > nearest ||
            scenery_cast_ray(&(Scenery){.world = world, .platforms = true}, reach, &wall))
            continue;
        nearest = distance;
        found = (Aircraft *)entity;
    }
    return found;
}

static void give_up_controls(World *world, Player *player) {
    if (!player->vehicle) return;
    Aircraft *aircraft = world_find_kind(world, KIND_AIRCRAFT, player->vehicle);
    if (aircraft && aircraft->pilot == player->entity.id) aircraft->pilot = 0;
    emit(world, player, &EVENT_AIRCRAFT_LEFT);
    player->vehicle = 0;
}

// Past the tip of the lower wing, from where they fall clear. With a wall in the way, past the other.
static void climb_out(World *world, Player *player, const Aircraft *aircraft) {
    Vec3 right = quat_rotate(quat_normalize(aircraft->entity.tilt), vec3(1, 0, 0));
    player_drop_excess(player); // the hull may be where a giant would not fit
    Shape shape = player_shape(&player->entity);
    double distance =
        aircraft->entity.half_size.x + shape.radius + shape.half_segment * fabs(right.y) + EXIT_GAP;
    Vec3 way = vec3_scale(right, right.y < 0 ? distance : -distance);
    Scenery scenery = scenery_solid(world, 0);
    Mover mover;
    scenery_mover(&scenery, shape, &mover);
    Slide slide;
    mover_separate(&mover, player->entity.position, &slide);
    Vec3 seat = slide.position;
    mover_slide(&mover, seat, way, SLIDE_FREE, &slide);
    if (vec3_distance(slide.position, vec3_add(seat, way)) > EXIT_GAP)
        mover_slide(&mover, seat, vec3_negate(way), SLIDE_FREE, &slide);
    player->entity.position = slide.position;
    player->entity.teleports++;
    give_up_controls(world, player);
}

static void ride(World *world, Player *player, Intent *intent) {
    bool use = intent->input.pressed & BUTTON_USE;
    Aircraft *aircraft = world_find_kind(world, KIND_AIRCRAFT, player->vehicle);
    if (aircraft) {
        follow(player, aircraft);
        if (use || player->health <= 0) climb_out(world, player, aircraft);
    } else {
        give_up_controls(world, player);
        intent->carried = player->vehicle != 0;
        aircraft = use ? nearest_empty(world, player) : NULL;
        if (!aircraft) return;
        board(world, player, aircraft);
    }
    // Also on the tick of leaving, whose move the aircraft has already made.
    intent->carried = true;
    Input input = intent->input;
    intent_disarm(intent);
    intent->input.held = input.held & BUTTON_FIRE;
    intent->input.pressed = input.pressed & BUTTON_FIRE;
    intent->input.view_lag = input.view_lag;
}

// ---- The mechanic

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

static const EntityKind AIRCRAFT_KIND = {
    .name = "aircraft",
    .plural = "aircraft",
    .number = KIND_AIRCRAFT,
    .size = sizeof(Aircraft),
    .fields = FIELDS,
    .prediction = PREDICT_BODY,
    .traits = TRAIT_SOLID_AT_REST | TRAIT_HOOKABLE | TRAIT_TARGET | TRAIT_MORTAL,
    .slots_per_player = 1,
    .steps_first = true,
    .placing = {.count_max = 256, .height = AIRCRAFT_PARKED_HEIGHT, .reach = 7, .place = park},
    .step = step,
    .hurt = hurt,
};

#define KEY(member) .shared = true, .name = TUNING_KEY(AircraftTuning, aircraft, member)

static const TuningKey KEYS[] = {
    {KEY(pitch_rate), 50, 0, 720, "degrees/s", "Pitching at full stick"},
    {KEY(yaw_rate), 30, 0, 720, "degrees/s", "Yawing at full stick"},
    {KEY(roll_rate), 125, 0, 720, "degrees/s", "Rolling at full stick"},
    {KEY(response), 4, 0.1, 128, "1/s", "How quickly each rate follows the stick"},
    {KEY(min_speed), 20, 0, 1000, "m/s", "Speed that the brake tends to"},
    {KEY(cruise_speed), 60, 0, 1000, "m/s", "Speed at take-off, and without throttle or brake"},
    {KEY(max_speed), 250, 1, 1000, "m/s", "Speed that full throttle tends to at altitude 0"},
    {KEY(altitude_gain), 0.01, 0, 0.05, "1/s", "Top speed gained per metre of altitude"},
    {KEY(throttle_acceleration), 25, 0, 1000, "m/s²", "Strength of the throttle"},
    {KEY(brake_acceleration), 100, 0, 1000, "m/s²", "Strength of the brake"},
    {KEY(settle_acceleration), 50, 0, 1000, "m/s²", "Strength of the return to cruise speed"},
    {KEY(stall_speed), 25, 0, 1000, "m/s", "Speed below which the nose is forced down"},
    {KEY(ceiling), 13000, -15000, 15000, "m", "Altitude above which the nose is forced down"},
    {KEY(dive_angle), 35, 1, 89, "degrees", "How far below level the nose is forced"},
    {KEY(forced_turn_rate), 60, 1, 720, "degrees/s", "Forcing the nose down, and turning back at the edge"},
    {KEY(edge_margin), 1000, 0, 32768, "m", "Airspace around the level's bounds"},
    {KEY(health), 200, 1, 1000000, "points", "Damage that destroys an aircraft", .whole = true},
    {KEY(abandon_time), 30, 0, 500, "s", "Flight without a pilot before it returns to its place"},
    {KEY(board_reach), 4, 0, 100, "m", "Farthest from an aircraft's box that a player boards it"},
    {0},
};

const Mechanic AIRCRAFT_MECHANIC = {
    .name = "aircraft",
    .tuning = KEYS,
    .buttons = (const Button[]){{"use", BUTTON_USE}, {0}},
    .events = {&EVENT_AIRCRAFT_BOARDED, &EVENT_AIRCRAFT_LEFT, &EVENT_AIRCRAFT_DESTROYED},
    .kind = &AIRCRAFT_KIND,
    .part_size = sizeof(Pilot),
    .part_fields = (const Field[]){{FIELD(Pilot, boardings)}, {0}},
    .move = ride,
    .restart = give_up_controls,
    .solo = true,
};
