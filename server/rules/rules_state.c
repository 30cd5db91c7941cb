#include "rules/rules_state.h"

#include "content/text.h"
#include "simulation/tuning_keys.h"

#define SECONDS_PER_ERROR 5.0

enum { BURST_ERRORS = 5 };

// A command is also written to the replay, so this bounds what a script can add to that.
enum { COMMAND_INSTRUCTIONS = 50 };

void rules_log_error(Rules *rules, const char *text) {
    if (!pace_allows(&rules->errors, rules_seconds(rules), SECONDS_PER_ERROR, BURST_ERRORS)) {
        rules->errors_unlogged++;
        return;
    }
    char line[ERROR_SIZE] = "";
    text_append(line, sizeof line, "%s", text);
    if (rules->errors_unlogged)
        text_append(line, sizeof line, " (after %u errors that were not logged)", rules->errors_unlogged);
    rules->errors_unlogged = 0;
    rules->options.host.log(rules->options.host.context, true, line);
}

bool rules_run(Rules *rules, CallClass class, SandboxBody *body, const void *argument) {
    Error error;
    if (sandbox_run(rules->sandbox, class, body, argument, &error)) return true;
    rules_log_error(rules, error.message);
    return false;
}

void rules_apply_tuning(Rules *rules) {
    Tuning tuning = rules->tuning;
    for (uint32_t i = 0; i < rules->changes.count; i++)
        tuning_set(&tuning, rules->changes.keys[i], rules->changes.values[i]);
    room_change_tuning(rules->room, &tuning);
}

bool issue(lua_State *lua, Command *command) {
    sandbox_charge(lua, COMMAND_INSTRUCTIONS);
    return room_command(rules_of(lua)->room, command);
}
