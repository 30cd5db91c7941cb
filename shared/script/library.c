#include "script/library.h"

#include <string.h>

#include "script/exact_math.h"
#include "script/freeze.h"
#include "script/machine.h"
#include "script/metered_library.h"
#include "script/traceback.h"
#include "script/vector.h"
#include "text/names.h"

enum { SEARCH_INSTRUCTIONS_MAX = 20000, COMPARISON_INSTRUCTIONS = 2, PRINTED_BYTES_MAX = 400 };

// ---- math

static int give(lua_State *lua, double value) {
    lua_pushnumber(lua, value);
    return 1;
}

static int math_sin(lua_State *lua) {
    return give(lua, exact_sincos(luaL_checknumber(lua, 1)).sin);
}

static int math_cos(lua_State *lua) {
    return give(lua, exact_sincos(luaL_checknumber(lua, 1)).cos);
}

static int math_tan(lua_State *lua) {
    SinCos angle = exact_sincos(luaL_checknumber(lua, 1));
    return give(lua, angle.sin / angle.cos);
}

static int math_asin(lua_State *lua) {
    double x = luaL_checknumber(lua, 1);
    return give(lua, exact_atan2(x, sqrt((1 - x) * (1 + x))));
}

static int math_acos(lua_State *lua) {
    double x = luaL_checknumber(lua, 1);
    return give(lua, exact_atan2(sqrt((1 - x) * (1 + x)), x));
}

static int math_atan(lua_State *lua) {
    return give(lua, exact_atan2(luaL_checknumber(lua, 1), luaL_optnumber(lua, 2, 1)));
}

static int math_exp(lua_State *lua) {
    return give(lua, exact_exp(luaL_checknumber(lua, 1)));
}

static int math_log(lua_State *lua) {
    double x = luaL_checknumber(lua, 1);
    return give(lua, lua_isnoneornil(lua, 2) ? exact_log(x) : exact_log_in_base(x, luaL_checknumber(lua, 2)));
}

// Each call of a hook has its own seed.
static int math_random(lua_State *lua) {
    Random *random = &machine_of(lua)->random;
    if (lua_gettop(lua) == 0) return give(lua, random_between(random, 0, 1));
    lua_Integer low = lua_gettop(lua) > 1 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer high = luaL_checkinteger(lua, lua_gettop(lua) > 1 ? 2 : 1);
    luaL_argcheck(lua, low <= high, lua_gettop(lua), "interval is empty");
    uint64_t count = (uint64_t)high - (uint64_t)low + 1, drawn = random_next(random);
    uint64_t result = (uint64_t)low + (count ? drawn % count : drawn);
    lua_pushinteger(lua, (lua_Integer)result);
    return 1;
}

// ---- pairs and next. Lua's order depends on a table's past and on the collector, so these go by the keys:
// booleans, then numbers, then texts.

static void check_key(lua_State *lua, int index) {
    int type = lua_type(lua, index);
    if (type != LUA_TBOOLEAN && type != LUA_TNUMBER && type != LUA_TSTRING)
        script_error(lua,
                     "a %s as a key has no order that is the same everywhere; use numbers or texts as keys",
                     luaL_typename(lua, index));
}

static bool is_before(lua_State *lua, int a, int b) {
    if (lua_type(lua, a) != lua_type(lua, b)) return lua_type(lua, a) < lua_type(lua, b);
    if (lua_isboolean(lua, a)) return lua_toboolean(lua, a) < lua_toboolean(lua, b);
    return lua_compare(lua, a, b, LUA_OPLT);
}

static int push_keys(lua_State *lua, int table) {
    int count = 0;
    for (lua_pushnil(lua); lua_next(lua, table); count++) {
        luaL_checkstack(lua, 4, "too many keys");
        lua_copy(lua, -2, -1);
        check_key(lua, -1);
    }
    return count;
}

static int base_next(lua_State *lua) {
    enum { TABLE = 1, AFTER, LEAST, KEY };

    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, LEAST);
    lua_pushnil(lua);
    lua_replace(lua, LEAST);
    frozen_unwrap(lua, TABLE);
    if (!lua_isnil(lua, AFTER)) check_key(lua, AFTER);
    int count = 0;
    for (lua_pushnil(lua); lua_next(lua, TABLE); count++) {
        lua_pop(lua, 1);
        check_key(lua, KEY);
        if ((lua_isnil(lua, AFTER) || is_before(lua, AFTER, KEY)) &&
            (lua_isnil(lua, LEAST) || is_before(lua, KEY, LEAST)))
            lua_copy(lua, KEY, LEAST);
    }
    machine_charge(lua, count * COMPARISON_INSTRUCTIONS);
    lua_pushvalue(lua, LEAST);
    lua_rawget(lua, TABLE);
    return 2;
}

static void swap(lua_State *lua, int a, int b) {
    lua_pushvalue(lua, a);
    lua_copy(lua, b, a);
    lua_replace(lua, b);
}

// Shell's sort, on the stack. Its price goes by the count alone, or a budget would depend on Lua's order.
static void sort_keys(lua_State *lua, int first, int count) {
    static const int GAPS[] = {301, 132, 57, 23, 10, 4, 1};
    for (const int *gap = GAPS; gap < GAPS + COUNT_OF(GAPS); gap++) {
        if (*gap < count) machine_charge(lua, count * COMPARISON_INSTRUCTIONS);
        for (int next = first + *gap; next < first + count; next++)
            for (int at = next; at >= first + *gap && is_before(lua, at, at - *gap); at -= *gap)
                swap(lua, at, at - *gap);
    }
}

// It keeps no place of its own, which would be state if it were made at load. Its upvalues are the first key,
// and a table of the key after each.
static int next_in_order(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    do {
        lua_settop(lua, 2);
        machine_charge(lua, 1);
        if (lua_isnil(lua, 2))
            lua_copy(lua, lua_upvalueindex(1), 2);
        else
            lua_rawget(lua, lua_upvalueindex(2));
        if (lua_isnil(lua, 2)) return 1;
        lua_pushvalue(lua, 2);
    } while (lua_gettable(lua, 1) == LUA_TNIL); // it was removed meanwhile
    return 2;
}

static int base_pairs(lua_State *lua) {
    enum { TABLE = 1, CONTENTS, FIRST_KEY };

    if (lua_isuserdata(lua, TABLE) && luaL_getmetafield(lua, TABLE, "__len") != LUA_TNIL) { // a list
        lua_pushvalue(lua, lua_upvalueindex(1));
        lua_pushvalue(lua, TABLE);
        lua_call(lua, 1, 3);
        return 3;
    }
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, TABLE);
    lua_pushvalue(lua, TABLE);
    frozen_unwrap(lua, CONTENTS);
    int count = push_keys(lua, CONTENTS);
    machine_charge(lua, count);
    sort_keys(lua, FIRST_KEY, count);
    if (count == 0) lua_pushnil(lua);
    lua_createtable(lua, 0, count);
    for (int key = FIRST_KEY; key + 1 < FIRST_KEY + count; key++) {
        lua_pushvalue(lua, key);
        lua_pushvalue(lua, key + 1);
        lua_rawset(lua, -3);
    }
    lua_pushvalue(lua, FIRST_KEY);
    lua_insert(lua, -2);
    lua_pushcclosure(lua, next_in_order, 2);
    lua_pushvalue(lua, TABLE);
    return 2;
}

// ---- Texts, none of which may hold an address

static const char *push_text(lua_State *lua, int index) {
    bool has_text = !lua_topointer(lua, index) || lua_isstring(lua, index);
    if (!has_text && luaL_callmeta(lua, index, "__tostring")) return lua_tostring(lua, -1);
    return has_text ? luaL_tolstring(lua, index, NULL) : lua_pushstring(lua, luaL_typename(lua, index));
}

static int base_tostring(lua_State *lua) {
    luaL_checkany(lua, 1);
    push_text(lua, 1);
    return 1;
}

static int base_print(lua_State *lua) {
    const ScriptLog *log = &machine_of(lua)->log;
    char line[PRINTED_BYTES_MAX] = "";
    machine_charge(lua, 10 * lua_gettop(lua));
    for (int i = 1, count = lua_gettop(lua); i <= count; i++, lua_pop(lua, 1))
        text_append(line, sizeof line, "%s%s", i > 1 ? " " : "", push_text(lua, i));
    if (log->write) log->write(log->context, false, line);
    return 0;
}

// Its upvalue is Lua's own.
static int string_format(lua_State *lua) {
    const char *at = luaL_checkstring(lua, 1), *end = at + lua_rawlen(lua, 1);
    machine_charge(lua, (double)(end - at) / 8 + 20 * lua_gettop(lua));
    for (; (at = memchr(at, '%', (size_t)(end - at))); at += at < end) {
        at += 1 + strspn(at + 1, "-+ #.0123456789");
        if (*at == 'p') script_error(lua, "%%p would differ from machine to machine");
    }
    for (int i = 2; i <= lua_gettop(lua); i++) {
        if (lua_isstring(lua, i) || !lua_topointer(lua, i)) continue;
        push_text(lua, i);
        lua_replace(lua, i);
    }
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

// ---- Putting it together

// There is no pcall, which could outlast a budget, and nothing that gets round a frozen table's metatable.
static const char *const BASE_KEPT[] = {"_G",       "_VERSION", "assert",   "error", "ipairs",
                                        "rawequal", "select",   "tonumber", "type",  "math",
                                        "string",   "table",    "utf8",     NULL};
static const char *const MATH_KEPT[] = {"abs", "ceil", "deg",  "floor",      "fmod",       "huge",
                                        "max", "min",  "modf", "maxinteger", "mininteger", "pi",
                                        "rad", "sqrt", "ult",  "type",       "tointeger",  NULL};
static const luaL_Reg BASE[] = {{"next", base_next}, {"tostring", base_tostring}, {"print", base_print}, {0}};
static const luaL_Reg MATH[] = {
    {"sin", math_sin},   {"cos", math_cos}, {"tan", math_tan}, {"asin", math_asin},     {"acos", math_acos},
    {"atan", math_atan}, {"exp", math_exp}, {"log", math_log}, {"random", math_random}, {0}};

void library_open(lua_State *lua) {
    static const Meter METER = {machine_charge, SEARCH_INSTRUCTIONS_MAX};
    int top = lua_gettop(lua);
    metered_library_open(lua, &METER);
    lua_pushglobaltable(lua);
    table_keep_only(lua, BASE_KEPT);
    luaL_setfuncs(lua, BASE, 0);
    lua_getglobal(lua, "ipairs");
    lua_pushcclosure(lua, base_pairs, 1);
    lua_setglobal(lua, "pairs");
    lua_getglobal(lua, "math");
    table_keep_only(lua, MATH_KEPT);
    luaL_setfuncs(lua, MATH, 0);
    lua_getglobal(lua, "string");
    lua_getfield(lua, -1, "format");
    lua_pushcclosure(lua, string_format, 1);
    lua_setfield(lua, -2, "format");
    vector_open(lua, VECTORS_SEALED);
    lua_settop(lua, top);
}
