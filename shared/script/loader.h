// Runs game.lua on a machine, and freezes what it leaves.
#pragma once

#include "script/declarations.h"
#include "script/game.h"
#include "script/machine.h"

// The first run of a game, which fills it in. With `files` it also makes the package.
bool loader_declare(Machine *machine, Game *game, const GameFiles *files);
// Each later run, which is for the hooks alone. It gives their references in the registry.
bool loader_run(Machine *machine, const Game *game, int hooks[SCRIPTED_MAX][HOOKS]);

extern const ApiMember DECLARATIONS_API[];
