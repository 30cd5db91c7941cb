// What a modified client might try, for checking that a server withstands it.
#pragma once

#include "grapnel.h"

typedef enum {
    CHEAT_NONE,
    CHEAT_SPEED,
    CHEAT_FAR_HOOK,
    CHEAT_AIR_HOOK,
    CHEAT_WALL_HOOK,
    CHEAT_ROPE_LENGTH,
    CHEAT_BACKDATE_RELEASE,
    CHEAT_RAPID_FIRE,
    CHEAT_REWIND,
    CHEAT_AMMO,
    CHEAT_RELOAD,
    CHEAT_SWITCH,
    CHEAT_REACH,
} Cheat;

// From now on it cheats on every attempt. False when out of memory.
bool client_start_cheating(gn_client *client, Cheat cheat);
