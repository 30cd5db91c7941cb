// The part of Lua's own library that touches nothing outside its state. A function that could work for long
// in C pays before it runs.
#pragma once

#include <lauxlib.h>
#include <stdbool.h>

typedef struct {
    // Raises an error if the budget does not cover it.
    void (*charge)(lua_State *lua, double instructions);
    double instructions_max; // that a search through a text may cost
    bool sets_metatables;    // the script may, so no table that has one can be trusted to be quick
} Meter;

// The meter must outlive the state.
void metered_library_open(lua_State *lua, const Meter *meter);

// Removes every other key from the table on top of the stack. The list ends with NULL.
void table_keep_only(lua_State *lua, const char *const *kept);
