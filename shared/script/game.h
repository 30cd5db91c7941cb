// A studio's game: game.lua declares buttons, abilities, weapons and things, and they become mechanics like
// any other. Their state is rows in a player's field table, so checking, correcting and recording it takes no
// code here.
//
// Both ends make the ruleset from the same source.
#pragma once

#include "script/api.h"
#include "script/looks.h"
#include "world/world.h"

enum { GAME_PROBLEM_SIZE = 768 };

// All that game.lua can use. It ends with {0}.
extern const ApiClass GAME_API[];

// Where the server finds the files.
typedef struct {
    void *context;
    // A module's text, which must last until the next call; "game" is game.lua. NULL with the reason.
    const char *(*read)(void *context, const char *module, const char **problem);
    ScriptLog log; // for what it prints while it loads
} GameFiles;

// Each gives the stock mechanics and the game's, or NULL with the file, the line and what is wrong. The first
// packs what game.lua requires. The second takes such a package, and does not trust it.
Ruleset *game_ruleset_from_files(const GameFiles *files, char problem[GAME_PROBLEM_SIZE]);
Ruleset *game_ruleset_from_package(const uint8_t *bytes, size_t size, char problem[GAME_PROBLEM_SIZE]);

// Only a ruleset that was made from files has any.
const Looks *game_looks(const Ruleset *ruleset);

// A client's hooks may run that many more instructions, after which they are left out. There is no limit
// until the first call. Returns whether the last allowance ran out.
bool game_renew_allowance(World *world, double instructions);
