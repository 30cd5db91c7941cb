// A mode with no server around it. Its records are in memory, and its calls never wait for the CPU.
#pragma once

#include "rules/rules.h"
#include "store/database.h"

typedef struct Answer Answer;

// It points into itself, so it must stay where it is.
typedef struct {
    RulesHost host; // for all but records
    Rules *rules;   // NULL between runs
    ScriptPool pool;
    Database *database;
    Answer *answers, **answers_end;
    char *carry;
} LocalMode;

// local_mode_close is safe either way, and on a zeroed one.
bool local_mode_open(LocalMode *mode, RulesHost host, Error *error);
void local_mode_close(LocalMode *mode);

// The script and the text must outlive the run.
bool local_mode_start(LocalMode *mode, Room *room, const Script *script, const char *level_source,
                      Error *error);
// Before each tick. It gives the answers to the last one's calls.
void local_mode_tick(LocalMode *mode);
// The next run gets what this one carries.
void local_mode_stop(LocalMode *mode);
