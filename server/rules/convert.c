#include "rules/convert.h"

#include <string.h>

#include "base/text.h"
#include "base/tuning_json.h"
#include "script/arguments.h"
#include "script/traceback.h"

enum { TUNING_DEPTH_MAX = 3 };

void shelf_get(lua_State *lua, int shelf, lua_Integer key) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, shelf);
    lua_rawgeti(lua, -1, key);
    lua_remove(lua, -2);
}

void shelf_set(lua_State *lua, int shelf, lua_Integer key) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, shelf);
    lua_insert(lua, -2);
    lua_rawseti(lua, -2, key);
    lua_pop(lua, 1);
}

static void refuse(lua_State *lua, int index, const char *expected) {
    const char *found =
        lua_type(lua, index) == LUA_TNUMBER ? lua_tostring(lua, index) : luaL_typename(lua, index);
    const char *problem = lua_pushfstring(lua, "expected %s, found %s", expected, found);
    lua_Debug call;
    bool is_argument = index > 0 && lua_getstack(lua, 0, &call) && lua_getinfo(lua, "n", &call) &&
                       call.name && strcmp(call.namewhat, "metamethod") != 0;
    if (is_argument) luaL_argerror(lua, index, problem);
    luaL_error(lua, "%s", problem);
}

static double check_range(lua_State *lua, int index, double min, double max, bool whole) {
    double value = lua_type(lua, index) == LUA_TNUMBER ? lua_tonumber(lua, index) : NAN;
    if (value >= min && value <= max && (!whole || value == floor(value))) return value;
    char expected[96] = "";
    text_append(expected, sizeof expected, "a %snumber from %.15g to %.15g", whole ? "whole " : "", min, max);
    refuse(lua, index, expected);
    return 0;
}

double check_number(lua_State *lua, int index, double min, double max) {
    return check_range(lua, index, min, max, false);
}

int32_t check_whole(lua_State *lua, int index, int32_t min, int32_t max) {
    return (int32_t)check_range(lua, index, min, max, true);
}

const char *check_text(lua_State *lua, int index, int bytes_min, int bytes_max) {
    size_t size;
    const char *text = luaL_checklstring(lua, index, &size);
    if (size < (size_t)bytes_min || size > (size_t)bytes_max)
        luaL_error(lua, "expected a text of %d to %d bytes, found one of %d", bytes_min, bytes_max,
                   (int)size);
    uint32_t code;
    for (size_t at = 0, length; at < size; at += length) {
        length = text[at] ? utf8_decode(text + at, &code) : 0;
        if (length == 0) luaL_error(lua, "expected a text in UTF-8, found a stray byte at %d", (int)at + 1);
    }
    return text;
}

int check_member(lua_State *lua, int index, const ApiMember *members, const char *what) {
    const char *names[API_MEMBERS_MAX + 1];
    return check_choice(lua, index, api_names(members, names), what);
}

int check_choice(lua_State *lua, int index, const char *const *names, const char *what) {
    const char *name = check_text(lua, index, 0, 100);
    int found = names_find(names, name);
    if (found < 0) luaL_error(lua, "there is no %s \"%s\"; %s", what, name, names_advise(names, name).text);
    return found;
}

Vec3 check_vector(lua_State *lua, int index, double limit) {
    Vec3 vector = vector_check(lua, index);
    if (!(fabs(vector.x) <= limit && fabs(vector.y) <= limit && fabs(vector.z) <= limit))
        luaL_error(lua, "expected a vector with each number from %f to %f, found vec(%f, %f, %f)", -limit,
                   limit, vector.x, vector.y, vector.z);
    return vector;
}

static bool is_vector(const Field *field) {
    return field->type == FIELD_F64 && field_value_count(field) == 3;
}

static void push_value(lua_State *lua, const Field *field, double value) {
    if (field_is_flag(field))
        lua_pushboolean(lua, value != 0);
    else if (field->type == FIELD_F64)
        number_push(lua, value);
    else
        lua_pushinteger(lua, (lua_Integer)value);
}

void push_field(lua_State *lua, const Field *field, const void *state) {
    uint32_t count = field_value_count(field);
    if (is_vector(field)) {
        vector_push(lua, vec3(field_value(field, state, 0), field_value(field, state, 1),
                              field_value(field, state, 2)));
        return;
    }
    if (count > 1) lua_newtable(lua);
    for (uint32_t i = 0; i < count; i++) {
        push_value(lua, field, field_value(field, state, i));
        if (count > 1) lua_rawseti(lua, -2, i + 1);
    }
}

void check_field_values(lua_State *lua, int index, const Field *field, double values[3]) {
    if (is_vector(field)) {
        Vec3 vector = check_vector(lua, index, FIELD_REAL_MAX);
        memcpy(values, &vector, sizeof vector);
    } else if (field_is_flag(field)) {
        if (!lua_isboolean(lua, index)) refuse(lua, index, "true or false");
        values[0] = lua_toboolean(lua, index);
    } else {
        values[0] = check_number(lua, index, -FIELD_REAL_MAX, FIELD_REAL_MAX);
    }
    AnyEntity trial;
    if (field_value_count(field) > 3 || !field_set(field, &trial, values))
        luaL_error(lua, "%s cannot hold that value", field->name);
}

// The value is below its name, which is on top.
static void add_tuning(lua_State *lua, const Ruleset *ruleset, PlayerTuning *tuning, bool for_player) {
    const TuningKey *key = ruleset_key(ruleset, lua_tostring(lua, -1));
    if (!key) {
        const char *name = check_text(lua, -1, 0, 100);
        script_error(lua, "there is no tuning key \"%s\"; %s", name, tuning_advise(ruleset, name).text);
    }
    if (for_player && key->shared) luaL_error(lua, "%s is the same for all players", key->name);
    if (key->choices == TUNING_SWITCH && !lua_isboolean(lua, -2))
        luaL_error(lua, "%s takes true or false", key->name);
    double value = key->choices == TUNING_SWITCH      ? lua_toboolean(lua, -2)
                   : key->choices                     ? check_choice(lua, -2, key->choices, key->name)
                   : lua_type(lua, -2) == LUA_TNUMBER ? lua_tonumber(lua, -2)
                                                      : NAN;
    if (player_tuning_add(tuning, key, value)) return;
    if (tuning->count == PLAYER_TUNING_KEYS_MAX)
        luaL_error(lua, "at most %d keys can be tuned", PLAYER_TUNING_KEYS_MAX);
    luaL_error(lua, "%s takes a %snumber from %f to %f", key->name, key->whole ? "whole " : "", key->min,
               key->max);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than TUNING_DEPTH_MAX
static void read_tuning(lua_State *lua, const Ruleset *ruleset, int index, const char *prefix, int depth,
                        PlayerTuning *tuning, bool for_player) {
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 2)) {
        if (lua_type(lua, -2) != LUA_TSTRING) refuse(lua, -2, "the name of a tuning key");
        const char *name = lua_pushfstring(lua, "%s%s%s", prefix, *prefix ? "." : "", lua_tostring(lua, -2));
        if (lua_istable(lua, -2) && depth < TUNING_DEPTH_MAX)
            read_tuning(lua, ruleset, lua_absindex(lua, -2), name, depth + 1, tuning, for_player);
        else
            add_tuning(lua, ruleset, tuning, for_player);
    }
}

PlayerTuning check_tuning(lua_State *lua, const Ruleset *ruleset, int index, bool for_player) {
    PlayerTuning tuning = {0};
    if (lua_isnoneornil(lua, index)) return tuning;
    luaL_checktype(lua, index, LUA_TTABLE);
    read_tuning(lua, ruleset, index, "", 1, &tuning, for_player);
    return tuning;
}

uint32_t check_weapon_of(lua_State *lua, int index, const Ruleset *ruleset) {
    const char *names[SORTS_MAX + 1];
    return (uint32_t)check_choice(lua, index, ruleset_sort_names(ruleset, &ARSENAL_MECHANIC, names),
                                  "weapon");
}

int push_weapon_rounds(lua_State *lua, const Bearer *bearer, uint32_t weapon) {
    if (!arsenal_has(bearer, weapon)) return 0;
    push_rounds(
        lua, (uint32_t)min_of(arsenal_clip(bearer, weapon) + arsenal_reserve(bearer, weapon), AMMO_ENDLESS));
    return 1;
}

uint32_t check_buttons(lua_State *lua, int first, const Ruleset *ruleset) {
    const char *names[BUTTON_BITS + 1] = {0};
    for (uint32_t i = 0; i < ruleset->button_count; i++)
        names[i] = ruleset->buttons[i].name;
    uint32_t bits = 0;
    for (int i = first; i == first || i <= lua_gettop(lua); i++)
        bits |= lua_type(lua, i) == LUA_TNUMBER
                    ? (uint32_t)FIRST_SPARE_BUTTON << (check_whole(lua, i, 1, SPARE_BUTTONS) - 1)
                    : ruleset->buttons[check_choice(lua, i, names, "button")].bit;
    return bits;
}

void push_part(lua_State *lua, const World *world, const Installed *mechanic, const void *entity) {
    const Field *fields = &world->pools[mechanic->part_kind].layout->fields[mechanic->first_field];
    lua_createtable(lua, 0, mechanic->field_count);
    for (const Field *field = fields; field < fields + mechanic->field_count; field++) {
        push_field(lua, field, entity);
        lua_setfield(lua, -2, strchr(field->name, '.') + 1);
    }
}
