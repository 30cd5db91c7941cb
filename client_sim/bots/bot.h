// A player made of code. Most behaviours try one mechanic, through grapnel.h alone. `play` is a Autopilot's.
#pragma once

#include "playbook.h"

typedef enum {
    BEHAVIOR_MIXED,
    BEHAVIOR_IDLE,
    BEHAVIOR_WALK,
    BEHAVIOR_SWING,
    BEHAVIOR_RIDE,
    BEHAVIOR_CRATE,
    BEHAVIOR_FIGHT,
    BEHAVIOR_FLY,
    BEHAVIOR_MASH,
    BEHAVIOR_PLAY,
    BEHAVIOR_COUNT,
} Behavior;

// Ends with NULL.
extern const char *const BEHAVIOR_NAMES[BEHAVIOR_COUNT + 1];

typedef struct Bot Bot;

// The client stays the caller's, and must outlive it. NULL when out of memory.
Bot *bot_create(gn_client *client, Behavior behavior, Playbook *playbook, uint64_t seed);
void bot_destroy(Bot *bot);

// Looks at the client's view, and sets its controls. Call it before each update.
void bot_think(Bot *bot, double now);
