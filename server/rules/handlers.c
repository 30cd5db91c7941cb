// From what happens in a room to the script's functions.
#include "content/text.h"
#include "rules/convert.h"
#include "rules/rules_state.h"

// In calls. One that began with less would be likely to stop half way.
#define SHARE_MIN 0.5

const char *const HANDLER_NAMES[HANDLERS + 1] = {
    [ON_JOIN] = "join",
    [ON_LEAVE] = "leave",
    [ON_SPAWN] = "spawn",
    [ON_TRIGGER] = "trigger",
    [ON_TRIGGER_EXIT] = "trigger_exit",
    [ON_HIT] = "hit",
    [ON_DEATH] = "death",
    [ON_HOOK] = "hook",
    [ON_PRESS] = "press",
    [ON_CHAT] = "chat",
    [ON_MESSAGE] = "message",
    [ON_ADMIN] = "admin",
    [ON_STOP] = "stop",
};

typedef struct {
    Handler handler;
    EntityId player, other;
    int32_t value;
    Vec3 point;
    const char *name, *text;
    bool *vetoed; // optional: set if the function returns false
} Happening;

int game_on(lua_State *lua) {
    int handler = check_choice(lua, 1, HANDLER_NAMES, "event");
    lua_settop(lua, 2);
    bool handles = !lua_isnil(lua, 2);
    if (handles) luaL_checktype(lua, 2, LUA_TFUNCTION);
    shelf_set(lua, SHELF_HANDLERS, handler);
    rules_of(lua)->handles[handler] = handles;
    return 0;
}

static void push_details(lua_State *lua, const Happening *happening) {
    if (happening->name) lua_pushstring(lua, happening->name);
    switch (happening->handler) {
    case ON_TRIGGER:
    case ON_TRIGGER_EXIT: shelf_get(lua, SHELF_VOLUMES, happening->value + 1); break;
    case ON_DEATH: push_player(lua, happening->other); break;
    case ON_HIT:
        push_player(lua, happening->other);
        lua_pushinteger(lua, happening->value);
        break;
    case ON_HOOK: push_vector(lua, happening->point); break;
    case ON_PRESS: lua_pushinteger(lua, happening->value); break;
    case ON_CHAT:
    case ON_MESSAGE: lua_pushstring(lua, happening->text); break;
    case ON_ADMIN: push_json(lua, happening->text); break;
    default: break;
    }
}

static void call_handler(lua_State *lua, const void *argument) {
    const Happening *happening = argument;
    shelf_get(lua, SHELF_HANDLERS, happening->handler);
    if (happening->player) push_player(lua, happening->player);
    push_details(lua, happening);
    sandbox_call(lua, lua_gettop(lua) - 1, 1);
    if (happening->vetoed) *happening->vetoed = lua_isboolean(lua, -1) && !lua_toboolean(lua, -1);
}

static Attendee *attendee_of(const Rules *rules, EntityId player) {
    return &rules->attendees[id_index(player)];
}

static bool is_playing(const Rules *rules, EntityId player) {
    return world_find_kind(rules->world, KIND_PLAYER, player) &&
           attendee_of(rules, player)->presence == PRESENCE_PLAYING;
}

// Whether the script has no function for it, or one that ran to its end.
static bool tell(Rules *rules, CallClass class, const Happening *happening) {
    return !rules->handles[happening->handler] || rules_run(rules, class, call_handler, happening);
}

static bool is_spent(const Rules *rules, CallClass class) {
    return sandbox_share_left(rules->sandbox, class) < SHARE_MIN;
}

static void log_skipped(Rules *rules, Handler handler) {
    char line[ERROR_SIZE] = "";
    text_append(line, sizeof line, "%s: this tick's budget is spent, so a call of \"%s\" was skipped",
                rules->options.script->name, HANDLER_NAMES[handler]);
    rules_log_error(rules, line);
}

static void tell_if_affordable(Rules *rules, const Happening *happening) {
    if (!rules->handles[happening->handler]) return;
    if (is_spent(rules, CALL_EVENT))
        log_skipped(rules, happening->handler);
    else
        tell(rules, CALL_EVENT, happening);
}

// As tell. One client cannot spend what all have, and several cannot keep another from a first call in a
// tick.
static bool tell_from_client(Rules *rules, const Happening *happening) {
    if (!rules->handles[happening->handler]) return true;
    if (!is_playing(rules, happening->player)) return false;
    Attendee *sender = attendee_of(rules, happening->player);
    if (sender->heard_tick != rules->world->tick) sender->heard_cost = 0;
    sender->heard_tick = rules->world->tick;
    if (sender->heard_cost > (is_spent(rules, CALL_CLIENT) ? 0 : SHARE_MIN)) {
        log_skipped(rules, happening->handler);
        return false;
    }
    double before = sandbox_share_left(rules->sandbox, CALL_CLIENT);
    bool ran = tell(rules, CALL_CLIENT, happening);
    sender->heard_cost += before - sandbox_share_left(rules->sandbox, CALL_CLIENT);
    return ran;
}

static void announce(Rules *rules, const Player *player) {
    attendee_of(rules, player->entity.id)->presence = PRESENCE_PLAYING;
    rules->arriving--;
    uint16_t mishaps = player->mishaps;
    tell(rules, CALL_EVENT, &(Happening){ON_JOIN, player->entity.id});
    // If the script has just respawned them, that event will do.
    if (player->mishaps == mishaps) tell(rules, CALL_EVENT, &(Happening){ON_SPAWN, player->entity.id});
}

// When a crowd comes at once, some wait for a later tick's budget.
static void announce_arrivals(Rules *rules) {
    FOR_EACH_ENTITY (entity, rules->world, KIND_PLAYER) {
        if (attendee_of(rules, entity->id)->presence == PRESENCE_ARRIVING && !is_spent(rules, CALL_EVENT))
            announce(rules, (Player *)entity);
    }
}

static void tell_of_presses(Rules *rules) {
    FOR_EACH_ENTITY (entity, rules->world, KIND_PLAYER) {
        uint32_t pressed = room_input(rules->room, (Player *)entity)->pressed / FIRST_SPARE_BUTTON;
        for (int32_t button = 1; pressed; button++, pressed >>= 1)
            if (pressed & 1) tell_from_client(rules, &(Happening){ON_PRESS, entity->id, .value = button});
    }
}

static Handler handler_for(uint32_t event_type) {
    switch (event_type) {
    case EVENT_RESPAWNED: return ON_SPAWN;
    case EVENT_VOLUME_ENTERED: return ON_TRIGGER;
    case EVENT_VOLUME_LEFT: return ON_TRIGGER_EXIT;
    case EVENT_HURT: return ON_HIT;
    case EVENT_DIED: return ON_DEATH;
    case EVENT_HOOK_ATTACHED: return ON_HOOK;
    default: return HANDLERS;
    }
}

static void tell_of_events(Rules *rules) {
    while (rules->events_told < rules->world->event_count) {
        const Event *event = &rules->world->events[rules->events_told++];
        Handler handler = handler_for(event->type);
        if (handler != HANDLERS && is_playing(rules, event->actor))
            tell_if_affordable(
                rules, &(Happening){handler, event->actor, event->subject, event->value, event->point});
    }
}

static void on_tick(void *context) {
    Rules *rules = context;
    sandbox_begin_tick(rules->sandbox, rules->player_count);
    rules->events_told = 0;
    if (rules->arriving) announce_arrivals(rules);
    if (rules->handles[ON_PRESS]) tell_of_presses(rules);
    // A timer may cause more events, which the next step would forget.
    do
        tell_of_events(rules);
    while (rules_run_next_timer(rules));
}

static void on_join(void *context, Player *player, const char *name, const char *id) {
    Rules *rules = context;
    *attendee_of(rules, player->entity.id) = (Attendee){PRESENCE_ARRIVING, name, id};
    rules->arriving++;
    rules->player_count++;
}

static void see_off(Rules *rules, const Player *player) {
    Attendee *attendee = attendee_of(rules, player->entity.id);
    rules->player_count--;
    rules->arriving -= attendee->presence == PRESENCE_ARRIVING;
    if (attendee->presence == PRESENCE_PLAYING) {
        attendee->presence = PRESENCE_LEAVING;
        tell(rules, CALL_EVENT, &(Happening){ON_LEAVE, player->entity.id});
    }
    attendee->presence = PRESENCE_NONE;
}

static void on_leave(void *context, Player *player) {
    see_off(context, player);
}

// A player can speak in the instant between arriving and the next tick.
static bool hear(Rules *rules, const Happening *happening) {
    if (rules->arriving) announce_arrivals(rules);
    return tell_from_client(rules, happening);
}

// A line that a filter did not get to judge is kept from the room.
static bool on_chat(void *context, Player *player, const char *text) {
    if (!player) return !((const Rules *)context)->handles[ON_CHAT];
    bool vetoed = false;
    return hear(context, &(Happening){ON_CHAT, player->entity.id, .text = text, .vetoed = &vetoed}) &&
           !vetoed;
}

static void on_message(void *context, Player *player, const ModeMessage *message) {
    hear(context, &(Happening){ON_MESSAGE, player->entity.id, .name = message->name, .text = message->text});
}

Referee rules_referee(Rules *rules) {
    return (Referee){rules, on_tick, on_join, on_leave, on_chat, on_message};
}

void rules_tell(Rules *rules, const char *name, const char *json) {
    tell_if_affordable(rules, &(Happening){ON_ADMIN, .name = name, .text = json});
}

void rules_call_stop(Rules *rules) {
    uint32_t players = rules->player_count;
    sandbox_begin_tick(rules->sandbox, players);
    FOR_EACH_ENTITY (entity, rules->world, KIND_PLAYER)
        if (is_playing(rules, entity->id)) see_off(rules, (Player *)entity);
    sandbox_begin_tick(rules->sandbox, players);
    tell(rules, CALL_EVENT, &(Happening){ON_STOP});
}
