// Whatever changes a world between two steps. With the inputs, these are all that re-simulating needs, so
// anything new that changes a room's world from outside must be a command.
#pragma once

#include "protocol.h"
#include "simulation/player_tuning.h"
#include "stream.h"

enum { COMMAND_BYTES_MAX = SERVER_MESSAGE_BYTES_MAX, COMMAND_AMOUNT_MAX = 1000000000 };

#define PUSH_SPEED_MAX 1000.0

// The numbers are stored: add to the end.
typedef enum {
    COMMAND_ADD_PLAYER,
    COMMAND_REMOVE,
    COMMAND_SET_TUNING,
    COMMAND_ADD_CRATE,    // placement
    COMMAND_ADD_AIRCRAFT, // placement
    // The subject of these is a player.
    COMMAND_TELEPORT, // placement
    COMMAND_PUSH,     // push
    COMMAND_HURT,     // amount, attacker
    COMMAND_RESPAWN,
    COMMAND_SET_HEALTH, // amount, as for the next three
    COMMAND_SET_SCORE,
    COMMAND_SET_TEAM,
    COMMAND_SET_FROZEN,
    COMMAND_TUNE_PLAYER, // player_tuning
    COMMAND_TYPES,
} CommandType;

typedef struct {
    uint32_t type;
    EntityId subject; // the one added, removed or changed
    EntityId attacker;
    int32_t amount;

    union {
        Tuning tuning;
        PlayerTuning player_tuning;
        Placement placement;
        Vec3 push; // a change of velocity
    };
} Command;

// Reading stops after the subject if the type is unknown.
void command_serialize(Stream *stream, Command *command);

// False if it does not fit this world, as when its subject is not there. One that adds an entity and has
// no subject yet gets it.
bool command_apply(World *world, Command *command);
