// The source of a mode or of bot.lua, as it was when it was read.
#pragma once

#include <lauxlib.h>

#include "base/json.h"
#include "script/package.h"

#define BUILT_IN_MODES_HELP "sandbox, race, deathmatch"

enum { SCRIPT_NAME_SIZE = 48, SCRIPT_SETTINGS_BYTES_MAX = 16384 };

typedef struct {
    char name[SCRIPT_NAME_SIZE]; // of its file, or built in; for messages
    char path[PATH_SIZE];        // empty if it is built in
    char home[PATH_SIZE];        // a file in the folder of the levels that it may ask for
    Bytes source;
    Package modules; // that it may require. A room cannot wait for a disk
    Bytes settings;  // a JSON object
} Script;

// Takes a built-in name or a file. `settings` is a value in the config file, and may be absent. It is not yet
// compiled. script_free is safe either way.
bool script_load(Script *script, const char *name_or_path, Json settings, Error *error);
bool script_copy(Script *copy, const Script *script, Error *error);
void script_free(Script *script);

// Adds it to the modules.
bool script_read_module(Script *script, const char *module, Error *error);

// For a ModuleFinder in a sandbox. `open_script` is the same script if it may still read the disk, or NULL.
void script_compile_module(lua_State *lua, const Script *script, Script *open_script, const char *module,
                           const char *file);

bool script_equal(const Script *a, const Script *b);

// The setting that lists the levels which it will ask for, so that they can be tried first. NULL for none.
const char *script_levels_key(const Script *script);
// What level_open takes for a level that the script names. False if it lies outside the script's folder.
bool script_find_level(const Script *script, const char *name, char source[PATH_SIZE]);
