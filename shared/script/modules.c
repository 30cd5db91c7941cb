#include "script/modules.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "script/traceback.h"

enum { FILE_NAME_SIZE = LUA_IDSIZE - 1, LEVELS_SEARCHED = 200 };

void modules_push(lua_State *lua) {
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, "modules");
}

void module_compile(lua_State *lua, const char *file, const char *text) {
    if (luaL_loadbufferx(lua, text, strlen(text), lua_pushfstring(lua, "=%s", file), "t") != LUA_OK)
        lua_error(lua);
    lua_remove(lua, -2);
}

static bool is_running(lua_State *lua, const char *file) {
    lua_Debug frame;
    for (int level = 0; level < LEVELS_SEARCHED && lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "S", &frame) && strcmp(frame.what, "main") == 0 &&
            strcmp(frame.short_src, file) == 0)
            return true;
    return false;
}

int module_require(lua_State *lua, ModuleFinder *find) {
    const char *module = luaL_checkstring(lua, 1);
    char file[FILE_NAME_SIZE];
    if (snprintf(file, sizeof file, "%s.lua", module) >= FILE_NAME_SIZE)
        script_error(lua, "a module's name may have at most %d bytes", FILE_NAME_SIZE - (int)sizeof ".lua");
    for (size_t i = 0; module[i]; i++)
        if (file[i] == '.') file[i] = '/';
    modules_push(lua);
    int modules = lua_gettop(lua);
    if (lua_getfield(lua, modules, file) != LUA_TNIL) return 1;
    if (is_running(lua, file)) script_error(lua, "%s requires itself, by way of the files that follow", file);
    find(lua, module, file);
    lua_pushstring(lua, module);
    lua_call(lua, 1, 1);
    if (lua_isnil(lua, -1)) lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, modules, file);
    return 1;
}
