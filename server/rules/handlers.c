// From what happens in a room to the script's functions.
#include "mechanics/bullet.h"
#include "mechanics/rope.h"
#include "mechanics/thing.h"
#include "mechanics/volumes.h"
#include "rules/convert.h"
#include "rules/rules_state.h"

#include <string.h>

int game_on(lua_State *lua) {
    int handler = check_member(lua, 1, HANDLERS_API, "event");
    lua_settop(lua, 2);
    bool handles = !lua_isnil(lua, 2);
    if (handles) luaL_checktype(lua, 2, LUA_TFUNCTION);
    // A trial runs only the top level, where the first function can never have been called.
    Rules *rules = rules_of(lua);
    if (handles && rules->handles[handler] && rules->options.open_script) {
        luaL_where(lua, 1);
        rules->options.host.log(
            rules->options.host.context, false,
            lua_pushfstring(
                lua,
                "%swarning: this replaces the \"%s\" function that was set before it. Join the two in one",
                lua_tostring(lua, -1), HANDLERS_API[handler].name));
        lua_settop(lua, 2);
    }
    shelf_set(lua, SHELF_HANDLERS, handler);
    rules->handles[handler] = handles;
    if (handler == ON_TOUCH) rules->world->notes_meetings = handles;
    return 0;
}

static void push_blow(lua_State *lua, const Call *call) {
    push_player(lua, call->other);
    if (call->handler == ON_DAMAGE) lua_pushnumber(lua, *call->damage);
    if (call->handler == ON_HIT) lua_pushinteger(lua, call->value);
    lua_pushstring(lua, call->name);
    lua_pushstring(lua, call->part ? BODY_PART_NAMES[call->part] : NULL);
    if (id_kind(call->other) == KIND_THING) push_thing(lua, call->other);
}

static void push_details(lua_State *lua, const Call *call) {
    bool is_blow = call->handler >= ON_STRUCK && call->handler <= ON_DEATH;
    if (is_blow)
        push_blow(lua, call);
    else if (call->name)
        lua_pushstring(lua, call->name);
    switch (call->handler) {
    case ON_TRIGGER:
    case ON_TRIGGER_EXIT: shelf_get(lua, SHELF_VOLUMES, call->value + 1); break;
    case ON_TOUCH:
    case ON_TAKE: push_thing(lua, call->other); break;
    case ON_DROP:
    case ON_DESTROY:
        push_thing(lua, call->other);
        push_player(lua, (EntityId)call->value);
        break;
    case ON_HOOK:
    case ON_CUE: vector_push(lua, call->point); break;
    case ON_PRESS: lua_pushinteger(lua, call->value); break;
    case ON_CHAT:
    case ON_MESSAGE: lua_pushstring(lua, call->text); break;
    case ON_ADMIN: push_json(lua, call->text); break;
    default: break;
    }
}

static double check_verdict(lua_State *lua, double damage) {
    if (lua_isboolean(lua, -1)) return damage * lua_toboolean(lua, -1);
    double verdict = lua_type(lua, -1) == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
    if (!(verdict >= 0 && verdict <= DAMAGE_MAX))
        luaL_error(lua, "a \"damage\" function must return nothing, false or a number from 0 to 1e9, not %s",
                   luaL_tolstring(lua, -1, NULL));
    return verdict;
}

static void call_handler(lua_State *lua, const void *argument) {
    const Call *call = argument;
    shelf_get(lua, SHELF_HANDLERS, call->handler);
    if (call->player) push_player(lua, call->player);
    int first_detail = lua_gettop(lua) + 1;
    push_details(lua, call);
    // An earlier call may have removed the thing, and put another in its place.
    bool is_about_thing = call->handler == ON_TOUCH || call->handler == ON_TAKE || call->handler == ON_DROP ||
                          call->handler == ON_DESTROY;
    if (is_about_thing && lua_isnil(lua, first_detail)) return;
    sandbox_call(lua, lua_gettop(lua) - 1, 1);
    if (call->damage && !lua_isnil(lua, -1)) *call->damage = check_verdict(lua, *call->damage);
    if (call->vetoed) *call->vetoed = lua_isboolean(lua, -1) && !lua_toboolean(lua, -1);
}

// Whether the script has no function for it, or one that ran to its end.
static bool tell(Rules *rules, const Call *call) {
    return !rules->handles[call->handler] || rules_run(rules, call, call_handler);
}

static void announce(Rules *rules, const Call *call) {
    const Player *player = world_find_kind(rules->world, KIND_PLAYER, call->player);
    Attendee *attendee = attendee_of(rules, call->player);
    attendee->presence = PRESENCE_PLAYING;
    uint16_t serial = player->serial;
    attendee->takes_team_spawn = attendee->takes_full_health = true;
    tell(rules, call);
    attendee->takes_team_spawn = attendee->takes_full_health = false;
    // If the script has just respawned them, that event will do.
    if (player->serial == serial) tell(rules, &(Call){ON_SPAWN, call->player});
}

static void see_off(Rules *rules, const Call *call) {
    Attendee *attendee = attendee_of(rules, call->player);
    if (attendee->presence == PRESENCE_PLAYING) {
        attendee->presence = PRESENCE_LEAVING;
        tell(rules, call);
    }
    attendee->presence = PRESENCE_NONE;
    rules->player_count--;
}

// A line that the filter did not get to judge is kept from the room.
static void judge_line(Rules *rules, Call *call) {
    bool vetoed = false;
    call->vetoed = &vetoed;
    if (tell(rules, call) && !vetoed) room_pass_line(rules->room, call->player, call->text);
    call->vetoed = NULL;
}

void rules_make_call(Rules *rules, Call *call) {
    switch (call->handler) {
    case ON_JOIN: announce(rules, call); break;
    case ON_LEAVE: see_off(rules, call); break;
    case ON_CHAT: judge_line(rules, call); break;
    case ON_ANSWER: rules_run(rules, call, call_back); break;
    default: tell(rules, call);
    }
}

// ---- What happens

void rules_queue_about_player(Rules *rules, Call call) {
    if (!rules->handles[call.handler] || rules->stage > RUN_SETTLING ||
        !world_find_kind(rules->world, KIND_PLAYER, call.player))
        return;
    const Attendee *attendee = attendee_of(rules, call.player);
    if (attendee->presence != PRESENCE_NONE && !attendee->has_gone) rules_queue(rules, call);
}

static Handler handler_for(const EventType *type) {
    static const EventType *const TYPES[HANDLERS] = {
        [ON_SPAWN] = &EVENT_RESPAWNED,
        [ON_TRIGGER] = &EVENT_VOLUME_ENTERED,
        [ON_TRIGGER_EXIT] = &EVENT_VOLUME_LEFT,
        [ON_STRUCK] = &EVENT_BULLET_HIT,
        [ON_HIT] = &EVENT_HURT,
        [ON_DEATH] = &EVENT_DIED,
        [ON_TAKE] = &EVENT_THING_TAKEN,
        [ON_DROP] = &EVENT_THING_DROPPED,
        [ON_DESTROY] = &EVENT_THING_DESTROYED,
        [ON_HOOK] = &EVENT_HOOK_ATTACHED,
        [ON_CUE] = &EVENT_CUE,
    };
    Handler handler = 0;
    while (handler < HANDLERS && TYPES[handler] != type)
        handler++;
    return handler;
}

void rules_queue_events(Rules *rules) {
    while (rules->events_queued < rules->world->event_count) {
        const Event *event = &rules->world->events[rules->events_queued++];
        Handler handler = handler_for(event->type);
        if (handler == HANDLERS || !rules->handles[handler]) continue;
        if (handler == ON_STRUCK)
            rules_queue_about_player(rules, (Call){handler, event->subject, event->actor, .name = event->name,
                                                   .part = event->reason});
        else if (handler != ON_DROP && handler != ON_DESTROY)
            rules_queue_about_player(
                rules, (Call){handler, event->actor, event->subject, event->value, event->point,
                              .name = handler == ON_CUE || event->type->is_blow ? event->name : NULL,
                              .part = event->type->is_blow ? event->reason : 0});
        else if (rules->stage <= RUN_SETTLING)
            rules_queue(rules, (Call){handler, .other = event->subject, .value = (int32_t)event->actor});
    }
}

// The world's list is in the order of the players. What one carries counts as touched, so that it can be
// thrown without being caught at once.
void rules_queue_touches(Rules *rules) {
    const World *world = rules->world;
    const Meeting *meeting = world->meetings, *end = meeting + world->meeting_count;
    for (uint32_t index = 0; index < world->pools[KIND_PLAYER].used; index++) {
        EntityId *before = rules->attendees[index].touching, now[MEETINGS_PER_PLAYER] = {0};
        uint32_t count = 0;
        for (; meeting < end && id_index(meeting->player) == index; meeting++) {
            bool is_new = true;
            for (uint32_t i = 0; i < MEETINGS_PER_PLAYER; i++)
                is_new &= before[i] != meeting->body;
            if (is_new) rules_queue_about_player(rules, (Call){ON_TOUCH, meeting->player, meeting->body});
            now[count++] = meeting->body;
        }
        for (uint32_t i = 0; i < MEETINGS_PER_PLAYER && count < MEETINGS_PER_PLAYER; i++) {
            const Entity *thing = before[i] ? world_find(world, before[i]) : NULL;
            if (thing && thing->frame == world_slot(world, KIND_PLAYER, index)->id) now[count++] = thing->id;
        }
        memcpy(before, now, sizeof now);
    }
}

// A function that fails lets the wound land as it is.
double rules_judge(void *context, const Player *victim, const Wound *wound) {
    Rules *rules = context;
    double damage = wound->damage;
    if (!rules->suspended && rules->stage <= RUN_SETTLING &&
        attendee_of(rules, victim->entity.id)->presence == PRESENCE_PLAYING)
        tell(rules, &(Call){ON_DAMAGE, victim->entity.id, wound->attacker, .name = wound->weapon,
                            .part = wound->part, .damage = &damage});
    return damage;
}

void rules_queue_presses(Rules *rules) {
    FOR_EACH_ENTITY (entity, rules->world, KIND_PLAYER) {
        uint32_t pressed =
            (room_input(rules->room, (Player *)entity)->pressed & BUTTONS_SPARE) / FIRST_SPARE_BUTTON;
        for (int32_t button = 1; pressed; button++, pressed >>= 1)
            if (pressed & 1) rules_queue_about_player(rules, (Call){ON_PRESS, entity->id, .value = button});
    }
}

static void queue_exit(void *rules, const Player *player, uint32_t volume) {
    rules_queue_about_player(rules, (Call){ON_TRIGGER_EXIT, player->entity.id, .value = (int32_t)volume});
}

void rules_queue_leave(Rules *rules, EntityId player) {
    Attendee *attendee = attendee_of(rules, player);
    if (attendee->presence == PRESENCE_NONE || attendee->has_gone) return;
    volumes_visit_occupied(rules->world, world_find_kind(rules->world, KIND_PLAYER, player), queue_exit,
                           rules);
    attendee->has_gone = true;
    rules_queue(rules, (Call){ON_LEAVE, player});
}
