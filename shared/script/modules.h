// `require`, for every sort of script. Each finds the text in its own way.
#pragma once

#include <lauxlib.h>

#define REQUIRE_API(function)                                                                                \
    {                                                                                                        \
        "require", "fun(module: string): any",                                                               \
            "Runs a file of the script's folder once, and gives what it returned. `lib/aim.lua` is "         \
            "`\"lib.aim\"`",                                                                                 \
            function                                                                                         \
    }

// Leaves the compiled file on the stack, or raises an error.
typedef void ModuleFinder(lua_State *lua, const char *module, const char *file);

// The body of the Lua function.
int module_require(lua_State *lua, ModuleFinder *find);
// For a finder. It never takes bytecode.
void module_compile(lua_State *lua, const char *file, const char *text);
// A table of what each file has returned.
void modules_push(lua_State *lua);
