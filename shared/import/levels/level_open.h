// From a name or a file to a level that is ready to play.
#pragma once

#include "base/json.h"
#include "import/level_builder.h"
#include "level/level.h"
#include "world/tuning.h"

// What to do when the level names no spawns.
typedef enum {
    SPAWNS_REQUIRED, // find some, and refuse a level with nowhere to stand
    SPAWNS_WANTED,   // find some, and warn if there is nowhere to stand
    SPAWNS_UNNEEDED,
} SpawnNeed;

typedef struct {
    bool spawns_were_found;
    Survey exported;
    IgnoredNodes ignored;
    Warnings warnings;
} LevelNotes;

// Ends with NULL.
extern const char *const BUILT_IN_LEVELS[];

// A built-in level's name as that list spells it, however it was typed. Anything else is returned as it is.
const char *level_spelling(const char *name_or_path);

// Takes a built-in name, a level's .json, or a bare .obj, .gltf or .glb. The level's own tuning goes on top
// of `*tuning`. `notes` may be NULL. On failure it returns NULL and leaves the tuning alone.
Level *level_open(const char *name_or_path, Tuning *tuning, SpawnNeed need, LevelNotes *notes, Error *error);

// The same with a game's tuning and then an operator's on top of the level's. Where a player can stand
// depends on all three.
Level *level_open_tuned(const char *name_or_path, const Json on_top[2], Tuning *tuning, SpawnNeed need,
                        LevelNotes *notes, Error *error);

// The same for a value in a document: a level object, a built-in name, or a path relative to the document.
// An absent value is an empty level.
Level *level_open_json(Json value, Tuning *tuning, SpawnNeed need, LevelNotes *notes, Error *error);
