#include "replay/command.h"

#include "entities/aircraft.h"
#include "entities/crate.h"
#include "handshake.h"
#include "simulation/simulation.h"
#include "snapshot.h"
#include "world/frame.h"

static double serialize_real(Stream *stream, double value, double limit) {
    value = stream_real(stream, value);
    stream_require(stream, fabs(value) <= limit);
    return value;
}

static Vec3 serialize_vector(Stream *stream, Vec3 vector, double limit) {
    vector.x = serialize_real(stream, vector.x, limit);
    vector.y = serialize_real(stream, vector.y, limit);
    vector.z = serialize_real(stream, vector.z, limit);
    return vector;
}

static void serialize_placement(Stream *stream, Placement *placement) {
    placement->position = serialize_vector(stream, placement->position, WORLD_LIMIT);
    placement->yaw = serialize_real(stream, placement->yaw, 360);
    placement->size = serialize_vector(stream, placement->size, CRATE_SIZE_MAX);
}

static void serialize_amount(Stream *stream, Command *command) {
    command->amount = stream_signed(stream, command->amount, 4);
    stream_require(stream, command->amount >= -COMMAND_AMOUNT_MAX && command->amount <= COMMAND_AMOUNT_MAX);
}

void command_serialize(Stream *stream, Command *command) {
    command->type = stream_small(stream, command->type, 3);
    command->subject = stream_u32(stream, command->subject);
    switch (command->type) {
    case COMMAND_SET_TUNING: tuning_serialize(stream, &command->tuning); break;
    case COMMAND_TUNE_PLAYER: player_tuning_serialize(stream, &command->player_tuning); break;
    case COMMAND_ADD_CRATE:
    case COMMAND_ADD_AIRCRAFT:
    case COMMAND_TELEPORT: serialize_placement(stream, &command->placement); break;
    case COMMAND_PUSH: command->push = serialize_vector(stream, command->push, PUSH_SPEED_MAX); break;
    case COMMAND_HURT:
        command->attacker = stream_u32(stream, command->attacker);
        serialize_amount(stream, command);
        break;
    case COMMAND_SET_HEALTH:
    case COMMAND_SET_SCORE:
    case COMMAND_SET_TEAM:
    case COMMAND_SET_FROZEN: serialize_amount(stream, command); break;
    default: break;
    }
}

static bool note_added(Command *command, const void *added) {
    const Entity *entity = added;
    if (entity && !command->subject) command->subject = entity->id;
    return entity && entity->id == command->subject;
}

static bool remove_entity(World *world, Entity *entity) {
    if (entity && id_kind(entity->id) == KIND_CRATE)
        crate_remove(world, (Crate *)entity);
    else if (entity)
        world_remove(entity);
    return entity != NULL;
}

static void push(const World *world, Entity *entity, Vec3 change) {
    Vec3 velocity = vec3_add(entity_relative_velocity(world, entity), change);
    entity_set_relative_velocity(world, entity, vec3_limit(velocity, PUSH_SPEED_MAX));
}

static bool apply_to_player(World *world, Player *player, const Command *command) {
    switch (command->type) {
    case COMMAND_TELEPORT: player_teleport(world, player, &command->placement); return true;
    case COMMAND_PUSH: push(world, &player->entity, command->push); return true;
    case COMMAND_HURT: world_hurt(world, &player->entity, command->attacker, command->amount); return true;
    case COMMAND_SET_HEALTH: player->health = command->amount; return command->amount > 0;
    case COMMAND_SET_SCORE: player->score = command->amount; return command->amount >= 0;
    case COMMAND_SET_TEAM: player->team = (uint8_t)command->amount; return true;
    case COMMAND_SET_FROZEN: player->frozen = command->amount != 0; return true;
    case COMMAND_TUNE_PLAYER: player_set_tuning(world, player, &command->player_tuning); return true;
    case COMMAND_RESPAWN:
        player_swap_tuning(world, player);
        player_respawn(world, player);
        player_swap_tuning(world, player);
        return true;
    default: return false;
    }
}

bool command_apply(World *world, Command *command) {
    Player *player = world_find_kind(world, KIND_PLAYER, command->subject);
    switch (command->type) {
    case COMMAND_ADD_PLAYER: return note_added(command, world_add_player(world));
    case COMMAND_ADD_CRATE: return note_added(command, crate_spawn(world, &command->placement));
    case COMMAND_ADD_AIRCRAFT: return note_added(command, aircraft_spawn(world, &command->placement));
    case COMMAND_REMOVE: return remove_entity(world, world_find(world, command->subject));
    case COMMAND_SET_TUNING: world->tuning = command->tuning; return true;
    default: return player && apply_to_player(world, player, command);
    }
}
