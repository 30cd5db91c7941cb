#include "script/metered_library.h"

#include <lualib.h>
#include <string.h>

#include "math/scalar.h"
#include "script/pattern_cost.h"
#include "script/vector.h"
#include "text/names.h"

enum {
    PATTERN_STEPS_PER_INSTRUCTION = 2,
    BYTES_PER_INSTRUCTION = 32,
    REPEAT_BYTES = 8, // what string.rep spends on each turn, even of nothing
    // Each element of such a table may come through a long chain of __index tables.
    METATABLE_COST_FACTOR = 200,
};

typedef struct {
    const char *library, *name;
    // In instructions. It may refuse or replace the arguments.
    double (*cost)(lua_State *lua);
} Price;

// The upvalues of a function that pays, and of a sort's comparison.
enum { UPVALUE_METER = 1, UPVALUE_FUNCTION, UPVALUE_PRICE };

static const Meter *meter_of(lua_State *lua) {
    return lua_touserdata(lua, lua_upvalueindex(UPVALUE_METER));
}

static double size_of(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TSTRING ? (double)lua_rawlen(lua, index) : 0;
}

static double number_or(lua_State *lua, int index, double fallback) {
    return lua_isnoneornil(lua, index) ? fallback : (double)luaL_checkinteger(lua, index);
}

static double cost_of_search(lua_State *lua, double start, bool may_anchor, bool every) {
    Search search = {.may_anchor = may_anchor, .every = every};
    search.text = luaL_checklstring(lua, 1, &search.text_size);
    search.pattern = luaL_checklstring(lua, 2, &search.pattern_size);
    if (search.pattern_size > PATTERN_BYTES_MAX)
        luaL_error(lua, "a pattern may have at most %d bytes", PATTERN_BYTES_MAX);
    double size = (double)search.text_size;
    search.start = (size_t)clamp(start < 0 ? size + start : start - 1, 0, size);
    double steps_max = PATTERN_STEPS_PER_INSTRUCTION * meter_of(lua)->instructions_max;
    double steps = pattern_cost(&search, steps_max);
    return steps > steps_max ? HUGE_VAL : steps / PATTERN_STEPS_PER_INSTRUCTION;
}

static double cost_of_match(lua_State *lua) {
    return cost_of_search(lua, number_or(lua, 3, 1), true, false);
}

// Lua also searches plainly when a pattern has none of these bytes.
static double cost_of_find(lua_State *lua) {
    bool plain = lua_toboolean(lua, 4) || !strpbrk(luaL_checkstring(lua, 2), "^$*+?.([%-");
    double plain_cost =
        size_of(lua, 1) / BYTES_PER_INSTRUCTION * (1 + size_of(lua, 2) / BYTES_PER_INSTRUCTION);
    bool whole = (double)strlen(luaL_checkstring(lua, 2)) == size_of(lua, 2);
    return plain && (whole || lua_toboolean(lua, 4)) ? plain_cost : cost_of_match(lua);
}

static double cost_of_gmatch(lua_State *lua) {
    return cost_of_search(lua, number_or(lua, 3, 1), false, true);
}

// Each match reads the whole replacement, or looks one up.
static double cost_of_gsub(lua_State *lua) {
    double each = lua_istable(lua, 3) && lua_getmetatable(lua, 3) ? (lua_pop(lua, 1), METATABLE_COST_FACTOR)
                                                                  : size_of(lua, 3) / BYTES_PER_INSTRUCTION;
    return cost_of_search(lua, 1, true, true) + size_of(lua, 1) * each;
}

static double cost_of_rep(lua_State *lua) {
    return number_or(lua, 2, 0) * (REPEAT_BYTES + size_of(lua, 1) + size_of(lua, 3)) / BYTES_PER_INSTRUCTION;
}

static double cost_per_element(lua_State *lua, int index) {
    if (!meter_of(lua)->sets_metatables || !lua_istable(lua, index) || !lua_getmetatable(lua, index))
        return 1;
    lua_pop(lua, 1);
    return METATABLE_COST_FACTOR;
}

// A script's own __len could give us one length and Lua another.
static lua_Integer length_of_list(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argcheck(lua, !meter_of(lua)->sets_metatables || luaL_getmetafield(lua, 1, "__len") == LUA_TNIL, 1,
                  "a table with __len is not supported");
    return luaL_len(lua, 1);
}

// In whole numbers, since doubles cannot tell the ends of a long way apart.
static double cost_of_range(lua_State *lua, int first_index, int last_index) {
    lua_Integer first = luaL_optinteger(lua, first_index, 1);
    lua_Integer last =
        lua_isnoneornil(lua, last_index) ? length_of_list(lua) : luaL_checkinteger(lua, last_index);
    return last > first ? (double)((lua_Unsigned)last - (lua_Unsigned)first) * cost_per_element(lua, 1) : 0;
}

static double cost_of_shift(lua_State *lua, bool has_place) {
    double length = (double)length_of_list(lua);
    return has_place ? (length - number_or(lua, 2, length)) * cost_per_element(lua, 1) : 0;
}

static double cost_of_insert(lua_State *lua) {
    return cost_of_shift(lua, lua_gettop(lua) > 2);
}

static double cost_of_remove(lua_State *lua) {
    return cost_of_shift(lua, true);
}

static double cost_of_move(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    return cost_of_range(lua, 2, 3) * cost_per_element(lua, 5);
}

static double cost_of_concat(lua_State *lua) {
    return cost_of_range(lua, 3, 4);
}

static double cost_of_unpack(lua_State *lua) {
    return cost_of_range(lua, 2, 3);
}

static int compare_at_a_cost(lua_State *lua) {
    meter_of(lua)->charge(lua, 1);
    if (lua_isnil(lua, lua_upvalueindex(UPVALUE_FUNCTION))) {
        lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPLT));
        return 1;
    }
    lua_pushvalue(lua, lua_upvalueindex(UPVALUE_FUNCTION));
    lua_insert(lua, 1);
    lua_call(lua, 2, 1);
    return 1;
}

static double cost_of_sort(lua_State *lua) {
    double length = (double)length_of_list(lua);
    lua_settop(lua, 2);
    if (!lua_isnil(lua, 2)) luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, lua_upvalueindex(UPVALUE_METER));
    lua_insert(lua, 2);
    lua_pushcclosure(lua, compare_at_a_cost, 2);
    return length;
}

// A finalizer runs with hooks off, and weak tables can make one collection take very long.
static double cost_of_setmetatable(lua_State *lua) {
    static const char *const REFUSED[] = {"__gc", "__mode"};
    for (size_t i = 0; i < COUNT_OF(REFUSED) && lua_istable(lua, 2); i++) {
        lua_pushstring(lua, REFUSED[i]);
        if (lua_rawget(lua, 2) != LUA_TNIL) luaL_error(lua, "a script may not use %s", REFUSED[i]);
        lua_pop(lua, 1);
    }
    vector_make_plain(lua, 1);
    return 0;
}

static const Price PRICES[] = {
    {"string", "find", cost_of_find},     {"string", "match", cost_of_match},
    {"string", "gmatch", cost_of_gmatch}, {"string", "gsub", cost_of_gsub},
    {"string", "rep", cost_of_rep},       {"table", "insert", cost_of_insert},
    {"table", "remove", cost_of_remove},  {"table", "move", cost_of_move},
    {"table", "concat", cost_of_concat},  {"table", "unpack", cost_of_unpack},
    {"table", "sort", cost_of_sort},      {"_G", "setmetatable", cost_of_setmetatable},
};

// Lua's function runs in this one's frame, so its errors name the script's line.
static int pay_and_call(lua_State *lua) {
    const Price *price = lua_touserdata(lua, lua_upvalueindex(UPVALUE_PRICE));
    meter_of(lua)->charge(lua, price->cost(lua));
    return lua_tocfunction(lua, lua_upvalueindex(UPVALUE_FUNCTION))(lua);
}

static const char *const BASE_KEPT[] = {"_G",     "_VERSION", "assert",   "error",  "getmetatable",
                                        "ipairs", "next",     "pairs",    "pcall",  "rawequal",
                                        "rawget", "rawlen",   "rawset",   "select", "setmetatable",
                                        "type",   "tonumber", "tostring", NULL};
static const char *const STRING_KEPT[] = {"byte",  "char",  "find", "format",  "gmatch", "gsub",  "len",
                                          "lower", "match", "rep",  "reverse", "sub",    "upper", NULL};

static const struct {
    const char *name;
    lua_CFunction open;
    const char *const *kept; // NULL for all
} LIBRARIES[] = {{"_G", luaopen_base, BASE_KEPT},
                 {"string", luaopen_string, STRING_KEPT},
                 {"table", luaopen_table},
                 {"math", luaopen_math},
                 {"utf8", luaopen_utf8}};

void table_keep_only(lua_State *lua, const char *const *kept) {
    for (lua_pushnil(lua); lua_next(lua, -2);) {
        lua_pop(lua, 1);
        if (names_find(kept, lua_tostring(lua, -1)) >= 0) continue;
        lua_pushvalue(lua, -1);
        lua_pushnil(lua);
        lua_rawset(lua, -4);
    }
}

void metered_library_open(lua_State *lua, const Meter *meter) {
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++) {
        luaL_requiref(lua, LIBRARIES[i].name, LIBRARIES[i].open, true);
        if (LIBRARIES[i].kept) table_keep_only(lua, LIBRARIES[i].kept);
        lua_pop(lua, 1);
    }
    for (const Price *price = PRICES; price < PRICES + COUNT_OF(PRICES); price++) {
        lua_getglobal(lua, price->library);
        lua_pushlightuserdata(lua, (void *)meter);
        lua_getfield(lua, -2, price->name);
        lua_pushlightuserdata(lua, (void *)price);
        lua_pushcclosure(lua, pay_and_call, 3);
        lua_setfield(lua, -2, price->name);
        lua_pop(lua, 1);
    }
}
