// Boarding an aircraft, riding in it and leaving it.
#include "entities/aircraft.h"
#include "world/scenery.h"

#define EXIT_GAP 0.1

static void emit(World *world, const Player *player, EventType type) {
    world_emit(world, (Event){.type = (uint8_t)type,
                              .serial = player->boardings,
                              .actor = player->entity.id,
                              .subject = player->vehicle,
                              .point = player->entity.position});
}

static void follow(Player *player, const Aircraft *aircraft) {
    player->entity.frame = 0;
    player->entity.position = aircraft->entity.position;
    player->entity.velocity = aircraft->entity.velocity;
    player->entity.yaw = wrap_degrees(vec3_yaw(aircraft_forward(aircraft)));
}

static void board(World *world, Player *player, Aircraft *aircraft) {
    Entity *entity = &aircraft->entity;
    // A correction has room for one aircraft.
    FOR_EACH_ENTITY (other, world, KIND_AIRCRAFT) {
        if (other->owner == player->entity.id) other->owner = 0;
    }
    if (entity->asleep)
        entity->velocity = vec3_scale(aircraft_forward(aircraft), world->tuning.aircraft.cruise_speed);
    entity_claim(entity, player->entity.id, true);
    aircraft->pilot = player->entity.id;
    aircraft->empty_ticks = 0;
    player->vehicle = entity->id;
    player->boardings++;
    player->entity.teleports++;
    player->entity.hidden = true;
    follow(player, aircraft);
    emit(world, player, EVENT_AIRCRAFT_BOARDED);
}

Aircraft *aircraft_start_flying(World *world, Player *player) {
    Moment now = world_moment(world, 0);
    Placement placement = {.position = entity_position(world->level, &player->entity, now),
                           .yaw = entity_yaw(world->level, &player->entity, now)};
    Aircraft *aircraft = aircraft_spawn(world, &placement);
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
    double nearest = world->tuning.aircraft.board_reach;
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
        double distance = vec3_distance(local, closest);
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
    emit(world, player, EVENT_AIRCRAFT_LEFT);
    player->vehicle = 0;
}

// Past the tip of the lower wing, from where they fall clear. With a wall in the way, past the other.
static void climb_out(World *world, Player *player, const Aircraft *aircraft) {
    Vec3 right = quat_rotate(quat_normalize(aircraft->entity.tilt), vec3(1, 0, 0));
    Shape shape = player_shape();
    double distance =
        aircraft->entity.half_size.x + shape.radius + shape.half_segment * fabs(right.y) + EXIT_GAP;
    Vec3 way = vec3_scale(right, right.y < 0 ? distance : -distance);
    Scenery scenery = scenery_solid(world, 0);
    Mover mover;
    scenery_mover(&scenery, shape, &mover);
    Slide slide;
    // The hull is not as tall as its pilot.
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

static const Field FIELDS[] = {
    {FIELD(Player, vehicle), STREAM_RARELY},
    {FIELD(Player, boardings)},
    {0},
};

static const TuningKey KEYS[] = {
    TUNING(aircraft.board_reach, 4, 0, 100, "m", "Farthest from an aircraft's box that a player boards it"),
    {0},
};

const Mechanic PILOT_MECHANIC = {
    .name = "pilot", .tuning = KEYS, .player_fields = FIELDS, .ability = ride, .restart = give_up_controls};
