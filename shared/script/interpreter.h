// What Grapnel needs of Lua beyond its API.
#pragma once

#include <lauxlib.h>
#include <stdbool.h>

// Whether the Lua function on top of the stack, or any inside it, has an assignment to an upvalue.
bool function_assigns_upvalues(lua_State *lua);

// In a hook. If the next instruction assigns to an upvalue, it gives that one's lua_upvalueid and its name.
void *upvalue_being_assigned(const lua_Debug *frame, const char **name);

// Takes away a table's keys and the room that they had.
void table_clear(lua_State *lua, int index);
