// A script's error as one line: "lib/aim.lua:3: what went wrong (called from game.lua:12, game.lua:40)".
#pragma once

#include <lauxlib.h>
#include <stdbool.h>

// While the failing call is still on the stack. It takes none of Lua's memory, and runs none of its code.
void traceback_write(lua_State *lua, const char *message, char *out, size_t size);

// As in "game.lua:12: ".
bool text_begins_with_place(const char *message);

// As luaL_error, but it leaves the file and the line to the traceback, so it is right in a hook too.
_Noreturn void script_error(lua_State *lua, const char *format, ...);
