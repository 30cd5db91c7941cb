// The Lua state of a predicted script, which may be a stranger's. It counts instructions and memory, never
// time, so a call that runs out does so on every machine.
#pragma once

#include <lauxlib.h>

#include "math/hash.h"
#include "script/heap.h"
#include "world/ruleset.h"

enum { SCRIPT_ERROR_SIZE = 768 };

// No instruction of Lua's is quick by nature: one look-up can walk all of a table whose keys collide. The
// limit on a block bounds that.
typedef struct {
    int32_t instructions;
    size_t bytes, block_bytes;
} Budget;

// The addresses of these are keys in the registry.
extern const char FROZEN_UPVALUES; // a set of lua_upvalueid

typedef struct {
    lua_State *lua;
    Heap heap;
    ScriptLog log;
    Random random;
    bool frozen;           // it has loaded, and from now on keeps nothing
    bool assigns_upvalues; // somewhere in its code, so each instruction must be looked at

    // Of the latest call.
    const Budget *budget;
    int32_t instructions;
    bool returned_false;
    char error[SCRIPT_ERROR_SIZE];
} Machine;

// With no library. It must stay where it is. False when out of memory; machine_close is safe either way.
bool machine_open(Machine *machine);
void machine_close(Machine *machine);

static inline Machine *machine_of(lua_State *lua) {
    return *(Machine **)lua_getextraspace(lua);
}

// Calls the function that lies below the arguments, and leaves nothing. On failure `error` has the file, the
// line and the callers.
bool machine_call(Machine *machine, int arguments, const Budget *budget);
// Counts work done in C, and raises an error if the budget does not cover it.
void machine_charge(lua_State *lua, double instructions);
