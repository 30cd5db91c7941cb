#include "replay/command.h"

#include "handshake.h"
#include "simulation/simulation.h"

void command_serialize(Stream *stream, Command *command) {
    command->type = stream_small(stream, command->type, 3);
    command->subject = stream_u32(stream, command->subject);
    if (command->type == COMMAND_SET_TUNING) tuning_serialize(stream, &command->tuning);
}

bool command_apply(World *world, const Command *command) {
    switch (command->type) {
    case COMMAND_ADD_PLAYER: {
        const Player *player = world_add_player(world);
        return player && player->entity.id == command->subject;
    }
    case COMMAND_REMOVE: {
        Entity *entity = world_find(world, command->subject);
        if (entity) world_remove(entity);
        return entity != NULL;
    }
    case COMMAND_SET_TUNING: world->tuning = command->tuning; return true;
    default: return false;
    }
}
