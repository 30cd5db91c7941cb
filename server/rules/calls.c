// Making one call of a script's function, and the queue in which calls wait.
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "rules/rules_state.h"

#define SECONDS_PER_ERROR 5.0
#define SECONDS_PER_OVERRUN 1.0

enum {
    BURST_ERRORS = 5,
    BURST_OVERRUNS = 30,
    WAITING_MAX = 65536,
    WAITING_PER_CLIENT_MAX = 256,
};

const ApiMember HANDLERS_API[HANDLERS + 1] = {
    [ON_JOIN] = {"join", "fun(player: Player)",
                 "Before their first step on this level. A team and tuning that are set here hold for their "
                 "first life. Reconnecting is neither a leave nor a join"},
    [ON_LEAVE] = {"leave", "fun(player: Player)", "They left, or the run is ending. They can still be read"},
    [ON_RENAME] = {"rename", "fun(player: Player)", "They changed their name"},
    [ON_SPAWN] = {"spawn", "fun(player: Player)", "At the start of each life"},
    [ON_TRIGGER] = {"trigger", "fun(player: Player, volume: Volume)", "They entered a volume of any kind"},
    [ON_TRIGGER_EXIT] = {"trigger_exit", "fun(player: Player, volume: Volume)",
                         "They left it, died in it, were teleported out, or are about to leave the match"},
    [ON_STRUCK] = {"struck",
                   "fun(player: Player, attacker: Player?, weapon: string, part: string?, thing: Thing?)",
                   "A shot met them, even one with no damage, as a freeze ray's"},
    [ON_DAMAGE] = {"damage",
                   "fun(player: Player, attacker: Player?, damage: number, weapon: string, part: string?, "
                   "thing: Thing?): "
                   "number|boolean?",
                   "Before a wound lands. Return another number, or `false` to refuse it. It runs inside the "
                   "step, so it "
                   "can read the world but not change it"},
    [ON_HIT] = {"hit",
                "fun(player: Player, attacker: Player?, damage: integer, weapon: string, part: string?, "
                "thing: Thing?)",
                "They lost health. `attacker` may be nil. A shot's `part` is `head`, `body` or `legs`. "
                "`thing` is the attacker, if one is"},
    [ON_DEATH] = {"death",
                  "fun(player: Player, killer: Player?, weapon: string, part: string?, thing: Thing?)",
                  "After the last `hit`. `killer` may be nil"},
    [ON_TOUCH] = {"touch", "fun(player: Player, thing: Thing)", "They began to touch it"},
    [ON_TAKE] = {"take", "fun(player: Player, thing: Thing)", "They took a pickup"},
    [ON_DROP] = {"drop", "fun(thing: Thing, player: Player?)",
                 "Its carrier died, left or was teleported, and it is falling. One who has left is nil"},
    [ON_DESTROY] = {"destroy", "fun(thing: Thing, attacker: Player?)", "Its health is gone"},
    [ON_HOOK] = {"hook", "fun(player: Player, point: Vector)", "Their hook took hold"},
    [ON_CUE] = {"cue", "fun(player: Player, name: string, point: Vector)",
                "One of their abilities gave a cue"},
    [ON_PRESS] = {"press", "fun(player: Player, button: integer)", "They pressed a spare button, 1 to 7"},
    [ON_CHAT] = {"chat", "fun(player: Player, text: string): boolean?",
                 "They spoke. Returning `false`, or failing, hides the line"},
    [ON_MESSAGE] = {"message", "fun(player: Player, name: string, text: string)",
                    "Their client sent a message"},
    [ON_ADMIN] = {"admin", "fun(name: string, data: any)", "The admin API sent a message"},
    [ON_ENDING] =
        {"ending", "fun()",
         "The run is about to end, as for a change of level. Nobody has had their `leave` for that yet"},
    [ON_STOP] = {"stop", "fun()",
                 "The run is ending, after every `leave`. Records and `game.emit` still work"},
};

void rules_log_error(Rules *rules, const char *text) {
    rules->options.pool->counts.errors++;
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

void rules_log_cut_off(Rules *rules, uint32_t count, const char *what) {
    rules->options.pool->counts.cut_off += rules->options.pool->unlimited;
    Error line;
    error_set(&line, "%s: %u %s", rules->options.script->name, count, what);
    rules->options.host.log(rules->options.host.context, true, line.message);
}

void rules_suspend(Rules *rules, const char *cause) {
    if (rules->suspended) return;
    rules->suspended = true;
    rules->options.pool->counts.suspended++;
    Error line;
    error_set(&line, "%s is suspended until a reload or a change of level, because %s",
              rules->options.script->name, cause);
    rules->options.host.log(rules->options.host.context, true, line.message);
    room_say(rules->room, "This room's script has been suspended.");
    rules->must_thaw = true;
    rules_thaw(rules);
}

// Nobody stays frozen by a countdown that will never end.
void rules_thaw(Rules *rules) {
    if (!rules->must_thaw || rules->world->inputs) return;
    rules->must_thaw = false;
    const Layout *layout = rules->world->pools[KIND_PLAYER].layout;
    uint32_t frozen = (uint32_t)(layout_find(layout, "frozen") - layout->fields);
    FOR_EACH_ENTITY (player, rules->world, KIND_PLAYER)
        room_command(rules->room, &(Command){COMMAND_SET_FIELD, player->id, .field = {frozen}});
}

bool rules_run(Rules *rules, const Call *call, SandboxBody *body) {
    if (sandbox_is_ruined(rules->sandbox)) return false;
    CallCost cost;
    Error error;
    rules->is_saying_farewell = call->handler == ON_LEAVE || rules->stage != RUN_PLAYING;
    bool ran = sandbox_run(rules->sandbox, 1, body, call, &cost, &error);
    script_pool_charge(rules->options.pool, &rules->credit, cost.seconds);
    *(call->handler == ON_TIMER ? &rules->timers_used : &rules->queue_used) += cost.budgets;
    if (is_from_client(call)) attendee_of(rules, call->player)->debt += cost.budgets;
    if (ran) return true;
    rules_log_error(rules, error.message);
    // What a client can cause counts against that client, or anyone could get the script suspended.
    if (sandbox_is_ruined(rules->sandbox)) {
        rules_suspend(rules, error.message);
    } else if (cost.overran && !is_from_client(call) &&
               !pace_allows(&rules->overruns, rules_seconds(rules), SECONDS_PER_OVERRUN, BURST_OVERRUNS)) {
        error_set(&error, "it keeps going over its limits, last at %s", error.message);
        rules_suspend(rules, error.message);
    }
    return false;
}

// ---- The queue

// A suspended script still gets to save what it has.
bool rules_want(const Rules *rules, const Call *call) {
    return !rules->suspended || is_farewell(call);
}

static uint32_t *waiting_count(Rules *rules, const Call *call) {
    return is_from_client(call) ? &attendee_of(rules, call->player)->waiting : &rules->waiting;
}

static const char *append_text(char **end, const char *text) {
    if (!text) return NULL;
    char *copy = *end;
    *end = stpcpy(copy, text) + 1;
    return copy;
}

void rules_queue(Rules *rules, Call call) {
    if (is_from_client(&call) && *waiting_count(rules, &call) == WAITING_PER_CLIENT_MAX) {
        Error error;
        error_set(&error, "%s: a player has %d calls waiting, so another \"%s\" of theirs was refused",
                  rules->options.script->name, WAITING_PER_CLIENT_MAX, HANDLERS_API[call.handler].name);
        rules_log_error(rules, error.message);
        return;
    }
    if (rules->waiting >= WAITING_MAX) rules_suspend(rules, FALLS_BEHIND);
    if (!rules_want(rules, &call)) return;
    Call *kept =
        malloc(sizeof call + (call.name ? strlen(call.name) : 0) + (call.text ? strlen(call.text) : 0) + 2);
    if (!kept) abort(); // without a `leave`, a seat would be kept for ever
    char *texts = (char *)(kept + 1);
    *kept = call;
    kept->tick = rules->world->tick;
    kept->name = append_text(&texts, call.name);
    kept->text = append_text(&texts, call.text);
    *rules->queue_end = kept;
    rules->queue_end = &kept->next;
    ++*waiting_count(rules, &call);
}

Call *rules_take(Rules *rules, Call **place) {
    Call *call = *place;
    *place = call->next;
    if (!*place) rules->queue_end = place;
    --*waiting_count(rules, call);
    return call;
}

void rules_clear_queue(Rules *rules) {
    while (rules->queue)
        free(rules_take(rules, &rules->queue));
}
