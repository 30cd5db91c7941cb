// A script's life: starting, failing and stopping.
#include <stdlib.h>

#include "content/text.h"
#include "rules/convert.h"
#include "rules/rules_state.h"
#include "simulation/tuning_keys.h"

#define SECONDS_PER_ERROR 5.0

enum { BURST_ERRORS = 5 };

void rules_log_error(Rules *rules, const char *text) {
    if (!chat_pace_allows(&rules->errors, rules_seconds(rules), SECONDS_PER_ERROR, BURST_ERRORS)) {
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

void rules_change_tuning(Rules *rules, const Tuning *tuning) {
    rules->tuning = *tuning;
    rules_apply_tuning(rules);
}

static void load(lua_State *lua, const void *argument) {
    const Script *script = argument;
    for (int shelf = SHELF_HANDLERS; shelf < SHELVES_END; shelf++) {
        lua_newtable(lua);
        lua_rawseti(lua, LUA_REGISTRYINDEX, shelf);
    }
    sandbox_open_library(lua);
    lua_register(lua, "print", print_line);
    open_json(lua);
    open_records(lua);
    open_players(lua);
    open_game(lua);
    const char *chunk_name = lua_pushfstring(lua, "=%s", script->name);
    if (luaL_loadbufferx(lua, script->source.data, script->source.size, chunk_name, "t") != LUA_OK)
        lua_error(lua);
    sandbox_call(lua, 0, 0);
}

static void destroy(Rules *rules) {
    if (!rules) return;
    sandbox_destroy(rules->sandbox);
    free(rules->attendees);
    free(rules->timers);
    free(rules);
}

Rules *rules_start(Room *room, const RulesOptions *options, Error *error) {
    World *world = room_world(room);
    Rules *rules = malloc(sizeof *rules);
    if (rules)
        *rules = (Rules){.options = *options,
                         .room = room,
                         .world = world,
                         .referee = rules_referee(rules),
                         .sandbox = sandbox_create(options->script->name, rules),
                         .first_tick = world->tick,
                         .attendees = calloc(world->pools[KIND_PLAYER].capacity, sizeof(Attendee)),
                         .level_allowed_at = LEVEL_SECONDS_MIN,
                         .tuning = world->tuning};
    error_set(error, "there is no memory for %s", options->script->name);
    if (!rules || !rules->sandbox || !rules->attendees ||
        !sandbox_run(rules->sandbox, CALL_LOADING, load, options->script, error)) {
        destroy(rules);
        return NULL;
    }
    room_set_referee(room, &rules->referee);
    return rules;
}

void rules_stop(Rules *rules) {
    if (!rules) return;
    rules_call_stop(rules);
    room_set_referee(rules->room, NULL);
    destroy(rules);
}

static bool ignore_request(void *context, const RulesRequest *request) {
    (void)context;
    (void)request;
    return true;
}

static void ignore_line(void *context, bool is_error, const char *text) {
    (void)context;
    (void)is_error;
    (void)text;
}

bool rules_check(const RoomOptions *options, const Script *script, const char *level_source, Error *error) {
    RoomOptions vacant = *options;
    vacant.spectators = 0;
    vacant.recorder = NULL;
    Room *room = room_create(&vacant);
    if (!room) return FAIL(error, "out of memory");
    Rules *rules = rules_start(
        room, &(RulesOptions){{NULL, ignore_request, ignore_line}, script, "1", level_source}, error);
    bool started = rules != NULL;
    destroy(rules);
    room_destroy(room);
    return started;
}
