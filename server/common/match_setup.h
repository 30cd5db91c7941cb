// What a match is played with: a ruleset, a loaded level, its tuning and the mode. It never changes, so
// threads share it.
#pragma once

#include <stdatomic.h>

#include "art/art.h"
#include "bots/crew.h"
#include "common/config.h"
#include "import/levels/level_open.h"
#include "rules/rules.h"

typedef struct {
    atomic_uint holders;
    char source[PATH_SIZE]; // the name or path that it was loaded by
    Ruleset *ruleset;
    Level *level;
    CompiledLevel compiled;
    LevelNotes notes;
    Art art;
    Script script, bot_script; // the second is zeroed without one
    NavigationOrder *navigation;
    RoomOptions room; // all but the host and the first tick
} MatchSetup;

// It may take seconds, and one thread at a time may load from a config. The caller holds the result.
// The game, the mode and the bots' script are those of `running`, or if that is NULL, those on disk.
MatchSetup *match_setup_load(const Config *config, const char *source, const MatchSetup *running,
                             Error *error);

// Whether each level that the mode's settings list loads. It takes as long as loading them all.
bool match_setup_check_levels(const MatchSetup *setup, const Config *config, Error *error);

MatchSetup *match_setup_hold(MatchSetup *setup);
// Takes NULL.
void match_setup_release(MatchSetup *setup);

// Whether a match on one can go on under the other, with at most its tuning, art and bots changed.
bool match_setup_continues(const MatchSetup *before, const MatchSetup *after);

static inline CrewOptions match_setup_crew(const MatchSetup *setup, ScriptLog log) {
    return (CrewOptions){setup->navigation, .script = &setup->bot_script, .log = log};
}

// For a ScriptLog whose context is a FILE. The text comes out as one plain line.
void print_script_line(void *file, bool is_error, const char *text);
