// The globals of a predicted script: as much of Lua's library as can give the same results everywhere.
#pragma once

#include <lauxlib.h>

// In a call on a Machine.
void library_open(lua_State *lua);
