// Games from a text, and what their hooks say.
#pragma once

#include "script/game.h"

// With that as game.lua. NULL, with the reason in game_problem(), if it is refused.
Ruleset *game_try(const char *source);
const char *game_problem(void);
// It must load.
Ruleset *game_of(const char *source);
// One of server/games.
Ruleset *game_built_in(const char *name);

// A line for each. Zeroed, it is empty.
typedef struct {
    char printed[1 << 14], errors[1 << 14];
} GameLog;

ScriptLog game_log_into(GameLog *log);

// A value of that player's, such as "dash.wait".
double player_field(const World *world, const Player *player, const char *name);
