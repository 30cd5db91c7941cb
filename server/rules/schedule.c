// When a script's functions are called. Every call gets a whole budget, so one that the thread cannot afford
// now waits for a later tick, in the order that things happened. Only a client who asks for more than its
// share is passed over, and its own calls keep their order.
#include <stdlib.h>
#include <string.h>

#include "rules/convert.h"
#include "rules/rules_state.h"

// In calls' budgets: what a client may owe before its calls wait, and what it is let off in each tick.
#define CLIENT_DEBT_MAX 0.5
#define CLIENT_INCOME 0.1
#define BACKLOG_SECONDS_MAX 20.0

enum { CALLS_PER_TICK = 2 }; // budgets' worth, for the queue and for the timers each

static bool can_afford(const Rules *rules, double used) {
    const ScriptPool *pool = rules->options.pool;
    return script_pool_allows(pool, rules->credit) && (used < CALLS_PER_TICK || pool->unlimited);
}

// Budgets are renewed by whatever comes first after a step.
static void notice_step(Rules *rules) {
    if (rules->tick == rules->world->tick) return;
    rules->tick = rules->world->tick;
    rules->credit = script_pool_pay(rules->options.pool, rules->credit);
    rules->queue_used = rules->timers_used = 0;
    rules->events_queued = 0;
    sandbox_set_players(rules->sandbox, rules->player_count);
    FOR_EACH_ENTITY (player, rules->world, KIND_PLAYER) {
        Attendee *attendee = attendee_of(rules, player->id);
        attendee->debt = max_of(attendee->debt - CLIENT_INCOME, 0);
    }
    rules_thaw(rules);
    if (rules->handles[ON_TOUCH]) rules_queue_touches(rules);
}

static void catch_up(Rules *rules) {
    notice_step(rules);
    rules_queue_events(rules);
}

static bool is_in_debt(const Rules *rules, const Call *call) {
    return is_from_client(call) && attendee_of(rules, call->player)->debt > CLIENT_DEBT_MAX;
}

// One who comes back must load what they saved on leaving.
static bool must_wait(const Rules *rules, const Call *call) {
    if (!call->player || rules->stage > RUN_SETTLING || rules->suspended) return false;
    const Attendee *attendee = attendee_of(rules, call->player);
    return is_in_debt(rules, call) || (call->handler == ON_LEAVE && attendee->waiting) ||
           (world_find_kind(rules->world, KIND_PLAYER, attendee->former_self) &&
            attendee_of(rules, attendee->former_self)->presence != PRESENCE_NONE);
}

static bool may_run(const Rules *rules, const Call *call) {
    return (rules->options.pool->unlimited && is_farewell(call)) || can_afford(rules, rules->queue_used);
}

static void run_queue(Rules *rules) {
    catch_up(rules);
    for (Call **place = &rules->queue; *place && may_run(rules, *place);) {
        if (must_wait(rules, *place)) {
            place = &(*place)->next;
            continue;
        }
        Call *call = rules_take(rules, place);
        if (rules_want(rules, call)) rules_make_call(rules, call);
        free(call);
        rules_queue_events(rules);
    }
}

// What waits behind a client's debt is that client's doing.
static void check_backlog(Rules *rules) {
    const Call *oldest = rules->queue;
    while (oldest && (is_from_client(oldest) || is_farewell(oldest) || must_wait(rules, oldest)))
        oldest = oldest->next;
    if (oldest && (double)(rules->world->tick - oldest->tick) > BACKLOG_SECONDS_MAX * rules->world->tick_rate)
        rules_suspend(rules, FALLS_BEHIND);
}

// Events go first, but the first timer does not wait for them, or they could starve it for ever.
static void run_tick(Rules *rules) {
    notice_step(rules);
    bool is_first = can_afford(rules, 0);
    run_queue(rules);
    check_backlog(rules);
    while (rules->stage == RUN_PLAYING && !rules->suspended &&
           (is_first || can_afford(rules, rules->timers_used)) && rules_run_next_timer(rules)) {
        is_first = false;
        run_queue(rules);
    }
}

// ---- The end of a run

static int encode_carry(lua_State *lua) {
    char json[ENCODED_BYTES_MAX + 1];
    check_json(lua, 1, json, ENCODED_BYTES_MAX);
    rules_of(lua)->carry = strdup(json);
    return 0;
}

static void keep_carry(lua_State *lua, const void *call) {
    (void)call;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SHELF_GAME);
    if (lua_getfield(lua, -1, "carry") == LUA_TNIL) return;
    // Encoding takes memory, which a script that carries nothing need not have left.
    lua_pushnil(lua);
    if (lua_istable(lua, 2) && !lua_next(lua, 2)) return;
    lua_pushcfunction(lua, encode_carry);
    lua_pushvalue(lua, 2);
    if (lua_pcall(lua, 1, 0, 0) != LUA_OK)
        luaL_error(lua, "game.carry was not kept: %s", lua_tostring(lua, -1));
}

// Each of the three stages that call the script has a third of the wait, so that one which keeps asking
// leaves time for the answers to the next.
static bool has_time(const Rules *rules) {
    return rules->stage <= RUN_STOPPING &&
           rules->world->tick < rules->ending_tick + rules->ending_ticks * rules->stage / RUN_STOPPING;
}

// A backlog must not cost everyone their `leave`.
static void drop_backlog(Rules *rules) {
    uint32_t dropped = 0;
    for (Call **place = &rules->queue; *place;) {
        if (is_farewell(*place)) {
            place = &(*place)->next;
            continue;
        }
        dropped += rules_want(rules, *place);
        free(rules_take(rules, place));
    }
    if (dropped) rules_log_cut_off(rules, dropped, "events were still waiting when the run had to end");
}

static void continue_ending(Rules *rules) {
    while (rules->stage != RUN_PLAYING && rules->stage != RUN_OVER) {
        run_queue(rules);
        bool is_busy = rules->queue || (rules->callback_count && !sandbox_is_ruined(rules->sandbox));
        if (is_busy && has_time(rules)) return;
        if (rules->stage == RUN_SETTLING)
            drop_backlog(rules);
        else if (rules->queue)
            return;
        switch (++rules->stage) {
        case RUN_LEAVING:
            if (rules->handles[ON_ENDING]) rules_queue(rules, (Call){ON_ENDING});
            FOR_EACH_ENTITY (player, rules->world, KIND_PLAYER)
                rules_queue_leave(rules, player->id);
            break;
        case RUN_STOPPING:
            if (rules->handles[ON_STOP]) rules_queue(rules, (Call){ON_STOP});
            break;
        case RUN_GIVING_UP: rules_give_up_on_answers(rules); break;
        default: rules_run(rules, &(Call){ON_STOP}, keep_carry);
        }
    }
}

void rules_finish(Rules *rules, double seconds) {
    uint64_t now = rules->world->tick, ticks = (uint64_t)(seconds * rules->world->tick_rate);
    if (rules->stage == RUN_PLAYING || now + ticks < rules->ending_tick + rules->ending_ticks) {
        rules->ending_tick = now;
        rules->ending_ticks = ticks;
    }
    catch_up(rules);
    if (rules->stage == RUN_PLAYING) rules->stage = RUN_SETTLING;
    continue_ending(rules);
}

// ---- What the room and the host report

static void on_tick(void *context) {
    Rules *rules = context;
    if (rules->handles[ON_PRESS]) rules_queue_presses(rules);
    run_tick(rules);
    continue_ending(rules);
}

// Whoever comes while a run is ending joins the next.
static void on_join(void *context, Player *player, const char *name, const char *id) {
    Rules *rules = context;
    if (rules->stage != RUN_PLAYING) return;
    catch_up(rules);
    Attendee arrival = {PRESENCE_ARRIVING, .name = name, .id = id,
                        .first_teleports = player->entity.teleports};
    FOR_EACH_ENTITY (other, rules->world, KIND_PLAYER) {
        const Attendee *known = attendee_of(rules, other->id);
        if (known->has_gone && known->presence != PRESENCE_NONE && strcmp(known->id, id) == 0)
            arrival.former_self = other->id;
    }
    *attendee_of(rules, player->entity.id) = arrival;
    rules->player_count++;
    rules_queue(rules, (Call){ON_JOIN, player->entity.id});
}

static bool on_leave(void *context, Player *player) {
    Rules *rules = context;
    catch_up(rules);
    rules_queue_leave(rules, player->entity.id);
    run_queue(rules);
    return attendee_of(rules, player->entity.id)->presence == PRESENCE_NONE;
}

static void hear(Rules *rules, Call call) {
    catch_up(rules);
    rules_queue_about_player(rules, call);
    run_queue(rules);
}

static bool on_chat(void *context, Player *player, const char *text) {
    Rules *rules = context;
    if (!rules->handles[ON_CHAT] || rules->suspended) return true;
    if (player && rules->stage > RUN_SETTLING)
        room_tell(rules->room, (Audience){player}, NULL,
                  "Your line was not sent, because the match is ending.");
    else if (player)
        hear(rules, (Call){ON_CHAT, player->entity.id, .text = text});
    return false;
}

static void on_message(void *context, Player *player, const ModeMessage *message) {
    hear(context, (Call){ON_MESSAGE, player->entity.id, .name = message->name, .text = message->text});
}

static void on_rename(void *context, Player *player) {
    hear(context, (Call){ON_RENAME, player->entity.id});
}

Referee rules_referee(Rules *rules) {
    return (Referee){rules, on_tick, on_join, on_leave, on_chat, on_message, rules_judge, on_rename};
}

void rules_tell(Rules *rules, const char *name, const char *json) {
    if (!rules->handles[ON_ADMIN] || rules->stage > RUN_SETTLING) return;
    catch_up(rules);
    rules_queue(rules, (Call){ON_ADMIN, .name = name, .text = json});
    run_queue(rules);
}

void rules_answer(Rules *rules, uint32_t ticket, const char *json, const char *failure) {
    if (!ticket) return;
    catch_up(rules);
    rules_queue(rules, (Call){ON_ANSWER, .name = failure, .text = json, .ticket = ticket});
    run_queue(rules);
}

void rules_forget(Rules *rules, uint32_t ticket) {
    rules_answer(rules, ticket, NULL, NULL);
}
