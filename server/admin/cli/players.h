// Whom the operator means by a word.
#pragma once

#include "admin/cli/command.h"

typedef struct {
    uint32_t number; // 0 if there is nobody
    char id[80], name[40];
} NamedPlayer;

// By id or name, and for a kick also by number. A ban also looks among those who left lately. Returns an exit
// status, and fails if the word fits several.
int player_find(Command *command, bool for_ban, NamedPlayer *found);
