// A script's life: starting and stopping.
#include <stdlib.h>

#include "rules/convert.h"
#include "rules/rules_state.h"
#include "script/modules.h"

enum { LOADING_BUDGETS = 10 };

void rules_change_tuning(Rules *rules, const Tuning *tuning) {
    rules->tuning = *tuning;
    rules_apply_tuning(rules);
}

static void find_module(lua_State *lua, const char *module, const char *file) {
    const RulesOptions *options = &rules_of(lua)->options;
    script_compile_module(lua, options->script, options->open_script, module, file);
}

static int require(lua_State *lua) {
    return module_require(lua, find_module);
}

static void load(lua_State *lua, const void *argument) {
    const Script *script = argument;
    for (int shelf = SHELF_HANDLERS; shelf < SHELVES_END; shelf++) {
        lua_newtable(lua);
        lua_rawseti(lua, LUA_REGISTRYINDEX, shelf);
    }
    sandbox_open_library(lua);
    lua_register(lua, "print", print_line);
    lua_register(lua, "require", require);
    if (rules_of(lua)->options.is_repeatable) {
        module_compile(lua, script->name, "math.randomseed(1)");
        lua_call(lua, 0, 0);
    }
    open_players(lua);
    open_things(lua);
    open_game(lua);
    module_compile(lua, script->name, script->source.data);
    sandbox_call(lua, 0, 0);
}

static void destroy(Rules *rules) {
    if (!rules) return;
    rules->options.pool->scripts--;
    rules->options.pool->counts.suspended -= rules->suspended;
    rules_clear_queue(rules);
    sandbox_destroy(rules->sandbox);
    free(rules->carry);
    free(rules->attendees);
    free(rules->timers);
    free(rules);
}

Rules *rules_start(Room *room, const RulesOptions *options, Error *error) {
    World *world = room_world(room);
    Rules *rules = malloc(sizeof *rules);
    error_set(error, "there is no memory for %s", options->script->name);
    if (!rules) return NULL;
    *rules = (Rules){.options = *options,
                     .room = room,
                     .world = world,
                     .referee = rules_referee(rules),
                     .sandbox = sandbox_create(options->script->name, rules),
                     .first_tick = world->tick,
                     .queue_end = &rules->queue,
                     .tick = world->tick,
                     .attendees = calloc(world->pools[KIND_PLAYER].capacity, sizeof(Attendee)),
                     .level_allowed_at = LEVEL_SECONDS_MIN,
                     .tuning = world->tuning};
    options->pool->scripts++;
    CallCost cost = {0};
    bool loaded = rules->sandbox && rules->attendees &&
                  sandbox_run(rules->sandbox, LOADING_BUDGETS, load, options->script, &cost, error);
    script_pool_charge(options->pool, &rules->credit, cost.seconds);
    if (!loaded) {
        options->pool->counts.errors++;
        destroy(rules);
        return NULL;
    }
    rules->credit = script_pool_pay(options->pool, 0);
    room_set_referee(room, &rules->referee);
    return rules;
}

bool rules_are_suspended(const Rules *rules) {
    return rules->suspended;
}

bool rules_are_over(const Rules *rules) {
    return rules->stage == RUN_OVER;
}

const char *rules_carry(const Rules *rules) {
    return rules->carry;
}

void rules_stop(Rules *rules) {
    if (!rules) return;
    ScriptPool *pool = rules->options.pool;
    bool was_unlimited = pool->unlimited;
    pool->unlimited = true;
    rules_finish(rules, 0);
    pool->unlimited = was_unlimited;
    room_set_referee(rules->room, NULL);
    destroy(rules);
}

// ---- A trial

static void ignore_request(void *context, const RulesRequest *request) {
    (void)context;
    (void)request;
}

static void pass_line(void *context, bool is_error, const char *text) {
    const ScriptLog *log = context;
    if (log->write) log->write(log->context, is_error, text);
}

bool rules_check(const RoomOptions *options, Script *script, const char *level_source, ScriptLog log,
                 Error *error) {
    RoomOptions vacant = *options;
    vacant.spectators = 0;
    vacant.recorder = NULL;
    Room *room = room_create(&vacant);
    if (!room) return FAIL(error, "out of memory");
    ScriptPool pool = {0};
    Rules *rules = rules_start(
        room,
        &(RulesOptions){
            {&log, ignore_request, pass_line}, script, "1", level_source, &pool, .open_script = script},
        error);
    bool started = rules != NULL;
    room_set_referee(room, NULL); // the script may have added bots, which are about to leave
    destroy(rules);
    room_destroy(room);
    return started;
}
