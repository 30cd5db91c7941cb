#include "script/freeze.h"

#include "script/interpreter.h"
#include "script/machine.h"
#include "script/traceback.h"

// Beside a list's. Whole numbers can be chosen to collide, and a look-up then meets every one.
enum { KEYS_MAX = 1024 };

void frozen_unwrap(lua_State *lua, int index) {
    if (luaL_getmetafield(lua, index, "__index") != LUA_TNIL) lua_replace(lua, index);
}

static int refuse_change(lua_State *lua) {
    lua_pushglobaltable(lua);
    if (lua_rawequal(lua, 1, -1) && lua_isstring(lua, 2))
        script_error(
            lua,
            "\"%s\" is a global, and a correction could not undo a change to it; make it a local, or "
            "keep it in the ability's state",
            lua_tostring(lua, 2));
    script_error(lua, "this table was made when the game loaded, and a correction could not undo a change to "
                      "it; make it inside the hook, or keep the value in the ability's state");
}

static int length(lua_State *lua) {
    frozen_unwrap(lua, 1);
    lua_pushinteger(lua, (lua_Integer)lua_rawlen(lua, 1));
    return 1;
}

// Places on the stack. A list of what is left to do, since a script may nest tables as deep as it likes.
typedef struct {
    int waiting, seen, upvalues;
    lua_Integer count;
} Walk;

static void meet(lua_State *lua, Walk *walk, int index) {
    if (!lua_istable(lua, index) && !lua_isfunction(lua, index)) return;
    const void *address = lua_topointer(lua, index);
    lua_pushvalue(lua, index);
    bool is_new = lua_rawgetp(lua, walk->seen, address) == LUA_TNIL;
    lua_pop(lua, 1);
    if (is_new) {
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, walk->seen, address);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, walk->waiting, ++walk->count);
    }
    lua_pop(lua, 1);
}

static void freeze_function(lua_State *lua, Walk *walk, int function) {
    for (int i = 1; !lua_iscfunction(lua, function) && lua_getupvalue(lua, function, i); i++) {
        meet(lua, walk, -1);
        lua_pushboolean(lua, true);
        lua_rawsetp(lua, walk->upvalues, lua_upvalueid(lua, function, i));
        lua_pop(lua, 1);
    }
}

static void freeze_table(lua_State *lua, Walk *walk, int table) {
    int count = 0, listed = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1))
        count++;
    for (; lua_rawgeti(lua, table, listed + 1) != LUA_TNIL; lua_pop(lua, 1))
        listed++;
    if (count - listed > KEYS_MAX)
        script_error(lua, "game.lua: a table that is not a list may have at most %d keys", KEYS_MAX);
    lua_createtable(lua, 0, 3);
    lua_createtable(lua, listed, count - listed);
    for (lua_pushnil(lua); lua_next(lua, table);) {
        meet(lua, walk, -2);
        meet(lua, walk, -1);
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, -4);
    }
    table_clear(lua, table); // or a look-up would still walk past the keys that it had
    lua_setfield(lua, -2, "__index");
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__newindex", refuse_change}, {"__len", length}, {0}}, 0);
    lua_setmetatable(lua, table);
}

void freeze(lua_State *lua) {
    int root = lua_gettop(lua);
    Walk walk = {root + 1, root + 2, root + 3};
    for (int i = 0; i < 3; i++)
        lua_newtable(lua);
    lua_pushvalue(lua, walk.upvalues);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &FROZEN_UPVALUES);
    meet(lua, &walk, root);
    while (walk.count) {
        bool is_table = lua_rawgeti(lua, walk.waiting, walk.count--) == LUA_TTABLE;
        (is_table ? freeze_table : freeze_function)(lua, &walk, lua_gettop(lua));
        lua_settop(lua, walk.upvalues);
    }
    lua_settop(lua, root - 1);
    machine_of(lua)->frozen = true;
}
