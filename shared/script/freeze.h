// A correction puts a player's state back and runs the ticks again, and it cannot put Lua back. So whatever a
// script made while it loaded is frozen, and a hook that would change it fails on that line.
#pragma once

#include <lauxlib.h>

// Freezes all that can be reached from the table on top of the stack, and pops it. In a call on a Machine.
void freeze(lua_State *lua);

// A frozen table is empty, and reads from another. This puts that one in its place.
void frozen_unwrap(lua_State *lua, int index);
