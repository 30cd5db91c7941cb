// A loaded level, with the tuning and rules to play it by. It never changes, so threads share it.
#pragma once

#include <stdatomic.h>

#include "host/config.h"
#include "import/levels/level_open.h"
#include "rules/rules.h"

typedef struct {
    atomic_uint holders;
    char source[PATH_SIZE]; // the name or path that it was loaded by
    Level *level;
    CompiledLevel compiled;
    LevelNotes notes;
    Script script;
    RoomOptions room; // all but the host and the first tick
} Stage;

// It may take seconds, and one thread at a time may load from a config. The caller holds the result.
// `script` may be NULL, to read the config's mode.
Stage *stage_load(const Config *config, const char *source, const Script *script, Error *error);

// Whether each level of the built-in deathmatch's rotation loads. It takes as long as loading them all.
bool stage_check_rotation(const Stage *stage, const Config *config, Error *error);

Stage *stage_hold(Stage *stage);
// Takes NULL.
void stage_release(Stage *stage);

// Whether a match on one can go on under the other, with at most its tuning changed.
bool stage_continues(const Stage *before, const Stage *after);
