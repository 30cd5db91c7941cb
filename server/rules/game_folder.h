// A studio's game, as a folder in which every file is optional.
#pragma once

#include "base/file.h"
#include "world/ruleset.h"

// The path of each file, which is empty if it is not there. Zeroed, it is no game at all.
typedef struct {
    char folder[PATH_SIZE], game[PATH_SIZE], mode[PATH_SIZE], bot[PATH_SIZE], config[PATH_SIZE];
} GameFolder;

// Takes a folder, or the name of a built-in game. A bare name is also looked for beside the file `from`,
// which may be NULL.
bool game_folder_open(GameFolder *game, const char *name_or_path, const char *from, Error *error);

// Where one would be, and whether it is there.
bool game_folder_find_built_in(const char *name, char folder[PATH_SIZE]);

// Runs game.lua, which may print to `log`. Without one it gives the stock ruleset. NULL after an error.
Ruleset *game_folder_ruleset(const GameFolder *game, ScriptLog log, Error *error);

// Whether that file is the mode, the config, the bots' script or a test, by whatever name.
bool game_folder_keeps_private(const char *folder, const char *path);
