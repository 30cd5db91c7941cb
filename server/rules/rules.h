// One run of a mode's script: for one room, on one level. Like the room, it has no I/O. What must outlast it
// or lies beyond the room goes to its host as a request.
#pragma once

#include "room/referee.h"
#include "rules/script.h"
#include "rules/script_pool.h"
#include "script/api.h"
#include "store/records.h"

enum { RULES_JSON_BYTES_MAX = 4096 }; // of an emitted event's data, or of a message from the API

typedef struct Rules Rules;

typedef enum {
    REQUEST_RECORD, // `query`, with the value to set in `json`
    REQUEST_EMIT,   // an event of the type `name`, with `json`
    REQUEST_LEVEL,  // `name` is what level_open takes. Success is rules_forget
} RequestType;

typedef struct {
    RequestType type;
    uint32_t ticket; // 0 if no answer is awaited
    RecordQuery query;
    const char *name, *json; // never NULL
} RulesRequest;

typedef struct {
    void *context;
    // It must not answer before it returns.
    void (*request)(void *context, const RulesRequest *request);
    void (*log)(void *context, bool is_error, const char *text);
} RulesHost;

// The pointers must outlive the rules.
typedef struct {
    RulesHost host;
    const Script *script;
    const char *room_name, *level_source;
    ScriptPool *pool;
    const char *carry;   // from the room's last run, or NULL. It need not outlive the start
    Script *open_script; // the same script, if `require` may read from the disk into it; or NULL
    bool is_repeatable;  // math.random gives the same numbers in every run
} RulesOptions;

// All that a mode can use. It ends with {0}.
extern const ApiClass MODE_API[];

// Runs the script's top level, and referees the room, where nobody may yet be playing on this level. NULL
// after an error.
Rules *rules_start(Room *room, const RulesOptions *options, Error *error);

// Begins the end of the run, which may take some ticks: the script hears all that has happened, everyone
// leaves, and it stops. It waits at most that long for the answers that it has asked for.
void rules_finish(Rules *rules, double seconds);
bool rules_are_over(const Rules *rules);
// Once they are over: the JSON of game.carry, or NULL.
const char *rules_carry(const Rules *rules);
// Finishes at once, and lets the room go. Call it before the room ends or changes its level. Takes NULL.
void rules_stop(Rules *rules);

// It kept going over its limits, and now hears only `ending`, `leave`, `stop` and answers.
bool rules_are_suspended(const Rules *rules);

// Whether the script would start on that level. It gains the modules that it requires. Nothing else that it
// does has any effect, but that what it prints goes to `log`.
bool rules_check(const RoomOptions *room, Script *script, const char *level_source, ScriptLog log,
                 Error *error);

// As room_change_tuning, with the script's own changes on top.
void rules_change_tuning(Rules *rules, const Tuning *tuning);
// `failure` is NULL if all went well. `json` may be empty, for nothing.
void rules_answer(Rules *rules, uint32_t ticket, const char *json, const char *failure);
// That request will get no answer.
void rules_forget(Rules *rules, uint32_t ticket);
// A message from the admin API.
void rules_tell(Rules *rules, const char *name, const char *json);
