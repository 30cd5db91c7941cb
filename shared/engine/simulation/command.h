// Whatever changes a world between two steps. With the inputs, these are all that re-simulating needs, so
// anything new that changes a room's world from outside must be a command.
#pragma once

#include "world/world.h"

#define PUSH_SPEED_MAX 1000.0
#define DAMAGE_MAX 1e9

// Replays store the numbers, and a viewer of any release reads the first three.
typedef enum {
    COMMAND_ADD_PLAYER,
    COMMAND_REMOVE,
    COMMAND_SET_TUNING, // tuning
    COMMAND_PLACE,      // placement
    COMMAND_SET_FIELD,  // field
    COMMAND_TELEPORT,   // placement, of a player
    COMMAND_PUSH,       // push, of a player
    COMMAND_HURT,       // hurt
    COMMAND_RESPAWN,
    COMMAND_TUNE_PLAYER, // player_tuning
    COMMAND_ORDER,       // order
    // What a Judge made of a wound in the step that follows. A replay keeps it, and a world ignores it.
    COMMAND_VERDICT, // verdict
    COMMAND_TYPES,
} CommandType;

enum { COMMAND_VALUES_MAX = 4 };

typedef struct {
    uint32_t type;
    EntityId subject; // the one added, removed or changed
    Tuning *tuning;

    union {
        PlayerTuning player_tuning;
        Placement placement;
        Vec3 push; // a change of velocity

        struct {
            EntityId attacker;
            double damage;
            char weapon[EVENT_NAME_MAX + 1];
        } hurt;

        struct {
            uint32_t mechanic; // its place in the ruleset
            Order order;
        };

        struct {
            uint32_t wound; // counting those of the step from 1
            double damage;
        } verdict;

        struct {
            uint32_t index; // in the subject's layout
            double values[COMMAND_VALUES_MAX];
        } field;
    };
} Command;

// False if it does not fit this world, as when its subject is not there. One that adds an entity and has
// no subject yet gets it.
bool command_apply(World *world, Command *command);

static inline Command command_order(const Ruleset *ruleset, const Mechanic *mechanic, EntityId subject,
                                    Order order) {
    return (Command){COMMAND_ORDER, subject,
                     .mechanic = (uint32_t)(ruleset_find(ruleset, mechanic) - ruleset->mechanics),
                     .order = order};
}
