// A fake match under a mode, with records in memory and the script's output kept for the test to read.
#pragma once

#include "rules/rules.h"
#include "store/database.h"
#include "support/fake_match.h"

enum { SCRIPTED_ANSWERS_MAX = 4096, SCRIPTED_TEXT_SIZE = 1 << 16 };

typedef struct {
    FakeMatch *match;
    Script script;
    Rules *rules;
    ScriptPool pool;
    Database *database;
    bool holds_answers;
    const char *refusal; // of every record call, unless it is NULL
    // Each has a line for each: what it printed, its errors, and its events as "type json".
    char printed[SCRIPTED_TEXT_SIZE], errors[SCRIPTED_TEXT_SIZE], emitted[SCRIPTED_TEXT_SIZE];
    char level_wanted[PATH_SIZE];

    struct {
        uint32_t ticket;
        char json[1024];
    } answers[SCRIPTED_ANSWERS_MAX];

    uint32_t answer_count;
} Scripted;

// `mode` is a built-in name or a file. `settings` is JSON. It and `options` may be NULL.
Scripted *scripted_open(const char *level, const char *mode, const char *settings,
                        const RoomOptions *options);
// With that text as "test.lua", on a floor with a trigger "gate" at (10, 1, 0) and a ceiling at 12 m.
Scripted *scripted_yard(const char *source, const RoomOptions *options);
// Ends the run, and begins another on that level with what it carries.
void scripted_change_level(Scripted *game, const char *level);
void scripted_close(Scripted *game);

// It has settled when this returns.
Guest *scripted_join(Scripted *game, const char *name, double round_trip_ms);

// It must be there.
gn_value value_of(const Guest *guest, gn_id player, const char *name);
uint32_t count_in(const char *text, const char *part);
