// What a script asks of its host: records, emitted events and another level. Answers come on a later tick.
#include <stdio.h>
#include <string.h>

#include "rules/convert.h"
#include "rules/rules_state.h"

enum {
    REQUESTS_PER_SECOND = 200,
    BURST_REQUESTS = 4096,
    REQUEST_INSTRUCTIONS = 100,
    LISTS_PER_SECOND = 2,
    BURST_LISTS = 50
};

#define NUMBER_MAX 1e15

static void check_limits(lua_State *lua, bool awaited) {
    Rules *rules = rules_of(lua);
    if (awaited && rules->callback_count >= CALLBACKS_MAX)
        luaL_error(lua, "at most %d answers can be awaited at once", CALLBACKS_MAX);
    if (!pace_allows(&rules->requests, rules_seconds(rules), 1.0 / REQUESTS_PER_SECOND, BURST_REQUESTS))
        luaL_error(lua, "too many records and events: the limit is %d at once, then %d a second",
                   BURST_REQUESTS, REQUESTS_PER_SECOND);
}

// `callback` is the index of an optional function. Without one, a failure is logged.
static void request(lua_State *lua, RulesRequest *request, int callback) {
    Rules *rules = rules_of(lua);
    sandbox_charge(lua, REQUEST_INSTRUCTIONS);
    bool awaited = callback && !lua_isnoneornil(lua, callback);
    if (awaited) luaL_checktype(lua, callback, LUA_TFUNCTION);
    if (!rules->is_saying_farewell) check_limits(lua, awaited);
    if (awaited) {
        request->ticket = rules->last_ticket = rules->last_ticket % UINT32_MAX + 1;
        lua_pushvalue(lua, callback);
        shelf_set(lua, SHELF_CALLBACKS, request->ticket);
        rules->callback_count++;
    }
    rules->options.host.request(rules->options.host.context, request);
}

// An answer with neither JSON nor a failure only lets its function go.
void call_back(lua_State *lua, const void *call) {
    const Call *answer = call;
    shelf_get(lua, SHELF_CALLBACKS, answer->ticket);
    if (lua_isnil(lua, -1)) return;
    lua_pushnil(lua);
    shelf_set(lua, SHELF_CALLBACKS, answer->ticket);
    rules_of(lua)->callback_count--;
    if (!answer->name && !answer->text) return;
    if (answer->name) lua_pushnil(lua);
    lua_pushstring(lua, answer->name ? answer->name : push_json(lua, answer->text));
    sandbox_call(lua, 2, 0);
}

#define NO_ANSWER "the run ended before the answer came. A change is still saved when the disk takes it"

static void queue_failures(lua_State *lua, const void *call) {
    (void)call;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SHELF_CALLBACKS);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        rules_queue(rules_of(lua),
                    (Call){ON_ANSWER, .name = NO_ANSWER, .ticket = (uint32_t)lua_tointeger(lua, -2)});
}

void rules_give_up_on_answers(Rules *rules) {
    if (!rules->callback_count || !rules_run(rules, &(Call){ON_ANSWER}, queue_failures)) return;
    rules_log_cut_off(rules, rules->callback_count, "awaited: " NO_ANSWER);
}

static RulesRequest about_record(lua_State *lua, RecordVerb verb) {
    RulesRequest made = {REQUEST_RECORD, .query.verb = verb, .name = "", .json = ""};
    snprintf(made.query.key, sizeof made.query.key, "%s",
             check_text(lua, 1, verb != RECORD_LIST, RECORD_KEY_MAX));
    // So that a mode which knows nothing of bots keeps them off its leaderboards.
    made.query.is_void = strstr(made.query.key, BOT_ID_PREFIX);
    return made;
}

static int records_get(lua_State *lua) {
    RulesRequest made = about_record(lua, RECORD_GET);
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    request(lua, &made, 2);
    return 0;
}

static int records_set(lua_State *lua) {
    RulesRequest made = about_record(lua, RECORD_SET);
    char json[RECORD_VALUE_MAX + 1] = "";
    luaL_checkany(lua, 2);
    if (!lua_isnil(lua, 2)) check_json(lua, 2, json, RECORD_VALUE_MAX);
    made.json = json;
    request(lua, &made, 3);
    return 0;
}

static int combine(lua_State *lua, RecordVerb verb) {
    RulesRequest made = about_record(lua, verb);
    made.query.number = check_number(lua, 2, -NUMBER_MAX, NUMBER_MAX);
    request(lua, &made, 3);
    return 0;
}

static int records_add(lua_State *lua) {
    return combine(lua, RECORD_ADD);
}

static int records_min(lua_State *lua) {
    return combine(lua, RECORD_MIN);
}

static int records_max(lua_State *lua) {
    return combine(lua, RECORD_MAX);
}

static int records_list(lua_State *lua) {
    static const char *const ORDERS[] = {[RECORDS_BY_KEY] = "key",
                                         [RECORDS_LOWEST_FIRST] = "lowest",
                                         [RECORDS_HIGHEST_FIRST] = "highest",
                                         NULL};
    RulesRequest made = about_record(lua, RECORD_LIST);
    made.query.order = (RecordOrder)check_choice(lua, 2, ORDERS, "order");
    made.query.count = (uint32_t)check_whole(lua, 3, 1, RECORDS_LISTED_MAX);
    luaL_checktype(lua, 4, LUA_TFUNCTION);
    // It reads every record with that prefix, on the thread that all rooms share.
    Rules *rules = rules_of(lua);
    if (!pace_allows(&rules->lists, rules_seconds(rules), 1.0 / LISTS_PER_SECOND, BURST_LISTS))
        luaL_error(lua, "too many lists: the limit is %d at once, then %d a second", BURST_LISTS,
                   LISTS_PER_SECOND);
    request(lua, &made, 4);
    return 0;
}

#define ANSWER "fun(value: any, problem?: string)"

const ApiMember RECORDS_API[] = {
    {"get", "fun(key: string, answer: " ANSWER ")", "Nil if there is none", records_get},
    {"set", "fun(key: string, value: any, answer?: " ANSWER ")", "Nil removes it", records_set},
    {"add", "fun(key: string, number: number, answer?: " ANSWER ")", "Adds to a number, or starts one",
     records_add},
    {"min", "fun(key: string, number: number, answer?: " ANSWER ")", "Keeps the lower", records_min},
    {"max", "fun(key: string, number: number, answer?: " ANSWER ")", "Keeps the higher", records_max},
    {"list", "fun(prefix: string, order: \"key\"|\"lowest\"|\"highest\", count: integer, answer: " ANSWER ")",
     "Up to 100 `{ key, value }` tables, ordered by `\"key\"`, `\"lowest\"` or `\"highest\"`", records_list},
    {0},
};

int game_emit(lua_State *lua) {
    char json[RULES_JSON_BYTES_MAX + 1] = "{}";
    const char *type = check_text(lua, 1, 1, MODE_NAME_MAX);
    if (!lua_isnoneornil(lua, 2)) check_json(lua, 2, json, RULES_JSON_BYTES_MAX);
    request(lua, &(RulesRequest){REQUEST_EMIT, .name = type, .json = json}, 0);
    return 0;
}

// Each change makes every client load a level, and a new run of the script could ask again at once.
int game_change_level(lua_State *lua) {
    Rules *rules = rules_of(lua);
    char source[PATH_SIZE];
    const char *name = rules->options.level_source;
    if (!lua_isnoneornil(lua, 1)) {
        if (!script_find_level(rules->options.script, check_text(lua, 1, 1, PATH_SIZE - 1), source))
            luaL_error(lua, "a level must be built in, or a file in or under the script's folder");
        name = source;
    }
    if (rules->stage != RUN_PLAYING) return 0; // what follows this run is settled
    if (rules_seconds(rules) < rules->level_allowed_at)
        luaL_error(lua, "the level can change only %d s after the start, or after the last try",
                   LEVEL_SECONDS_MIN);
    request(lua, &(RulesRequest){REQUEST_LEVEL, .name = name, .json = ""}, 2);
    rules->level_allowed_at = rules_seconds(rules) + LEVEL_SECONDS_MIN;
    return 0;
}
