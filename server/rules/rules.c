// A script's life: starting and stopping.
#include <stdlib.h>

#include "rules/convert.h"
#include "rules/rules_state.h"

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
