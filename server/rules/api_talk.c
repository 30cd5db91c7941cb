// What a script shows, sends and says, to the room or to one player; and what it prints.
#include "base/text.h"
#include "rules/convert.h"
#include "rules/rules_state.h"

#define CLOCK_SECONDS_MAX 1e7
#define NUMBER_MAX 1e15

enum { PRINTS_PER_SECOND = 2, BURST_PRINTS = 50, PRINT_BYTES_MAX = 400, SEND_INSTRUCTIONS = 20 };

static bool read_clock(lua_State *lua, int index, const char *key, double sign, Value *value) {
    const World *world = rules_of(lua)->world;
    if (lua_getfield(lua, index, key) == LUA_TNIL) return false;
    value->number =
        (double)world->tick + sign * check_number(lua, -1, 0, CLOCK_SECONDS_MAX) * world->tick_rate;
    return true;
}

static ValueType read_value(lua_State *lua, int index, Value *value) {
    switch (lua_type(lua, index)) {
    case LUA_TNONE:
    case LUA_TNIL: return VALUE_NONE;
    case LUA_TNUMBER: value->number = check_number(lua, index, -NUMBER_MAX, NUMBER_MAX); return VALUE_NUMBER;
    case LUA_TSTRING:
        plain_text_copy(value->text, VALUE_TEXT_MAX, lua_tostring(lua, index));
        return VALUE_TEXT;
    case LUA_TTABLE:
        if (read_clock(lua, index, "countdown", 1, value)) return VALUE_COUNTDOWN;
        if (read_clock(lua, index, "stopwatch", -1, value)) return VALUE_STOPWATCH;
        if (!vector_read(lua, index, &value->point))
            luaL_error(lua, "a table can be shown only if it is a vector, {countdown = seconds} or "
                            "{stopwatch = seconds}. "
                            "Show each of its members under a name of its own, or pass it to send");
        value->point = check_vector(lua, index, WORLD_LIMIT);
        return VALUE_POINT;
    default: return luaL_typeerror(lua, index, "a number, a text, a vector, a clock or nil");
    }
}

int show_value(lua_State *lua, const Player *player, int first) {
    Value value = {.owner = player ? player->entity.id : 0};
    plain_text_copy(value.name, MODE_NAME_MAX, check_text(lua, first, 1, MODE_NAME_MAX));
    value.type = read_value(lua, first + 1, &value);
    sandbox_charge(lua, SEND_INSTRUCTIONS);
    if (!room_show(rules_of(lua)->room, &value))
        luaL_error(lua, "%s can show at most %d values", player ? "a player" : "the room",
                   value_places(value.owner));
    return 0;
}

int send_message(lua_State *lua, const Player *player, int first) {
    ModeMessage message = {0};
    plain_text_copy(message.name, MODE_NAME_MAX, check_text(lua, first, 1, MODE_NAME_MAX));
    if (lua_istable(lua, first + 1))
        check_json(lua, first + 1, message.text, MODE_TEXT_MAX);
    else if (!lua_isnoneornil(lua, first + 1))
        plain_text_copy(message.text, MODE_TEXT_MAX, check_text(lua, first + 1, 0, MODE_TEXT_MAX));
    sandbox_charge(lua, SEND_INSTRUCTIONS);
    lua_pushboolean(lua, room_send(rules_of(lua)->room, player, &message));
    return 1;
}

int say_line(lua_State *lua, Audience audience, const Player *speaker, int first) {
    const char *text = luaL_checkstring(lua, first);
    sandbox_charge(lua, SEND_INSTRUCTIONS);
    lua_pushboolean(lua, room_tell(rules_of(lua)->room, audience, speaker, text));
    return 1;
}

int print_line(lua_State *lua) {
    Rules *rules = rules_of(lua);
    if (!pace_allows(&rules->prints, rules_seconds(rules), 1.0 / PRINTS_PER_SECOND, BURST_PRINTS)) return 0;
    char line[PRINT_BYTES_MAX + 1] = "";
    for (int i = 1, count = lua_gettop(lua); i <= count && i <= PRINT_BYTES_MAX; i++) {
        text_append(line, sizeof line, "%s%.*s", i > 1 ? " " : "", PRINT_BYTES_MAX,
                    luaL_tolstring(lua, i, NULL));
        lua_pop(lua, 1);
    }
    rules->options.host.log(rules->options.host.context, false, line);
    return 0;
}
