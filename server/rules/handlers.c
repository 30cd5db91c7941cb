// From what happens in a room to the script's functions.
#include "rules/convert.h"
#include "rules/rules_state.h"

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

static void tell(Rules *rules, CallClass class, const Happening *happening) {
    if (rules->handles[happening->handler]) rules_run(rules, class, call_handler, happening);
}

static void tell_of_player(Rules *rules, const Happening *happening) {
    if (is_playing(rules, happening->player)) tell(rules, CALL_ORDINARY, happening);
}

static void announce(Rules *rules, const Player *player) {
    attendee_of(rules, player->entity.id)->presence = PRESENCE_PLAYING;
    rules->arriving--;
    uint16_t mishaps = player->mishaps;
    tell(rules, CALL_ESSENTIAL, &(Happening){ON_JOIN, player->entity.id});
    // If the script has just respawned them, that event will do.
    if (player->mishaps == mishaps) tell(rules, CALL_ESSENTIAL, &(Happening){ON_SPAWN, player->entity.id});
}

// When a crowd comes at once, some wait for a later tick's budget.
static void announce_arrivals(Rules *rules) {
    FOR_EACH_ENTITY (entity, rules->world, KIND_PLAYER) {
        if (attendee_of(rules, entity->id)->presence == PRESENCE_ARRIVING &&
            !sandbox_is_spent(rules->sandbox))
            announce(rules, (Player *)entity);
    }
}

static void tell_of_presses(Rules *rules) {
    FOR_EACH_ENTITY (entity, rules->world, KIND_PLAYER) {
        uint32_t pressed = room_input(rules->room, (Player *)entity)->pressed / FIRST_SPARE_BUTTON;
        for (int32_t button = 1; pressed; button++, pressed >>= 1)
            if (pressed & 1) tell_of_player(rules, &(Happening){ON_PRESS, entity->id, .value = button});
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

// Events come last, as whatever the script does may add to them, and the next step forgets them.
static void on_tick(void *context) {
    Rules *rules = context;
    const World *world = rules->world;
    sandbox_begin_tick(rules->sandbox, rules->player_count);
    if (rules->arriving) announce_arrivals(rules);
    if (rules->handles[ON_PRESS]) tell_of_presses(rules);
    rules_run_timers(rules);
    for (const Event *event = world->events; event < world->events + world->event_count; event++) {
        Handler handler = handler_for(event->type);
        if (handler != HANDLERS && rules->handles[handler])
            tell_of_player(rules,
                           &(Happening){handler, event->actor, event->subject, event->value, event->point});
    }
}

static void on_join(void *context, Player *player, const char *name, const char *id) {
    Rules *rules = context;
    *attendee_of(rules, player->entity.id) = (Attendee){PRESENCE_ARRIVING, name, id};
    rules->arriving++;
    rules->player_count++;
}

static void on_leave(void *context, Player *player) {
    Rules *rules = context;
    Attendee *attendee = attendee_of(rules, player->entity.id);
    rules->player_count--;
    rules->arriving -= attendee->presence == PRESENCE_ARRIVING;
    if (attendee->presence == PRESENCE_PLAYING) {
        attendee->presence = PRESENCE_LEAVING;
        tell(rules, CALL_ESSENTIAL, &(Happening){ON_LEAVE, player->entity.id});
    }
    attendee->presence = PRESENCE_NONE;
}

// A player can speak in the instant between arriving and the next tick.
static void hear(Rules *rules, const Player *player, const Happening *happening) {
    if (rules->arriving) announce_arrivals(rules);
    if (player) tell_of_player(rules, happening);
}

static bool on_chat(void *context, Player *player, const char *text) {
    bool vetoed = false;
    hear(context, player,
         &(Happening){ON_CHAT, player ? player->entity.id : 0, .text = text, .vetoed = &vetoed});
    return !vetoed;
}

static void on_message(void *context, Player *player, const ModeMessage *message) {
    hear(context, player,
         &(Happening){ON_MESSAGE, player->entity.id, .name = message->name, .text = message->text});
}

Referee rules_referee(Rules *rules) {
    return (Referee){rules, on_tick, on_join, on_leave, on_chat, on_message};
}

void rules_tell(Rules *rules, const char *name, const char *json) {
    tell(rules, CALL_ORDINARY, &(Happening){ON_ADMIN, .name = name, .text = json});
}

void rules_call_stop(Rules *rules) {
    sandbox_begin_tick(rules->sandbox, rules->player_count);
    tell(rules, CALL_ESSENTIAL, &(Happening){ON_STOP});
}
