// game.after, game.every and game.cancel. Timers count ticks, and those of one tick run in the order that
// they were set.
#include <stdlib.h>

#include "rules/convert.h"
#include "rules/rules_state.h"

#define SECONDS_MAX 1e7

enum { TIMERS_PER_INSTRUCTION = 8 };

static void schedule(Rules *rules, Timer timer) {
    timer.due_tick = (uint64_t)max_of(ceil(timer.due - 1e-6), (double)rules->world->tick + 1);
    uint32_t place = rules->timer_count++;
    for (; place > 0 && rules->timers[place - 1].due_tick <= timer.due_tick; place--)
        rules->timers[place] = rules->timers[place - 1];
    rules->timers[place] = timer;
}

static int start_timer(lua_State *lua, bool repeats) {
    Rules *rules = rules_of(lua);
    double ticks = max_of(check_number(lua, 1, 0, SECONDS_MAX) * rules->world->tick_rate, 1);
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    if (rules->timer_count == TIMERS_MAX) luaL_error(lua, "at most %d timers can run at once", TIMERS_MAX);
    if (!rules->timers) rules->timers = malloc(TIMERS_MAX * sizeof(Timer));
    if (!rules->timers) return luaL_error(lua, "the server is out of memory");
    sandbox_charge(lua, (double)rules->timer_count / TIMERS_PER_INSTRUCTION);
    lua_settop(lua, 2);
    shelf_set(lua, SHELF_TIMERS, ++rules->last_timer);
    schedule(rules,
             (Timer){rules->last_timer, .due = (double)rules->world->tick + ticks, repeats ? ticks : 0});
    lua_pushinteger(lua, rules->last_timer);
    return 1;
}

int game_after(lua_State *lua) {
    return start_timer(lua, false);
}

int game_every(lua_State *lua) {
    return start_timer(lua, true);
}

int game_cancel(lua_State *lua) {
    Rules *rules = rules_of(lua);
    lua_Integer id = luaL_optinteger(lua, 1, 0);
    sandbox_charge(lua, (double)rules->timer_count / TIMERS_PER_INSTRUCTION);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < rules->timer_count; i++)
        if (rules->timers[i].id != id) rules->timers[kept++] = rules->timers[i];
    rules->timer_count = kept;
    lua_pushnil(lua);
    shelf_set(lua, SHELF_TIMERS, id);
    return 0;
}

static void call_timer(lua_State *lua, const void *argument) {
    const Timer *timer = ((const Call *)argument)->timer;
    shelf_get(lua, SHELF_TIMERS, timer->id);
    if (timer->period == 0) {
        lua_pushnil(lua);
        shelf_set(lua, SHELF_TIMERS, timer->id);
    }
    sandbox_call(lua, 0, 0);
}

// One that repeats makes up for no lost turns.
bool rules_run_next_timer(Rules *rules) {
    uint64_t now = rules->world->tick;
    if (!rules->timer_count || rules->timers[rules->timer_count - 1].due_tick > now) return false;
    Timer timer = rules->timers[--rules->timer_count];
    timer.due = max_of(timer.due, (double)now - 1) + timer.period;
    if (timer.period > 0) schedule(rules, timer);
    rules_run(rules, &(Call){ON_TIMER, .timer = &timer}, call_timer);
    return true;
}
