// Whatever changes a world between two steps. With the inputs, these are all that re-simulating needs, so
// anything new that changes a room's world from outside must be a command.
#pragma once

#include "protocol.h"
#include "stream.h"
#include "world/world.h"

enum { COMMAND_BYTES_MAX = SERVER_MESSAGE_BYTES_MAX };

// The numbers are stored: add to the end.
typedef enum {
    COMMAND_ADD_PLAYER,
    COMMAND_REMOVE,
    COMMAND_SET_TUNING,
    COMMAND_TYPES,
} CommandType;

typedef struct {
    uint32_t type;
    EntityId subject; // the one added or removed
    Tuning tuning;
} Command;

// Reading stops after the subject if the type is unknown.
void command_serialize(Stream *stream, Command *command);

// False if it does not fit this world, as when its subject is not there.
bool command_apply(World *world, const Command *command);
