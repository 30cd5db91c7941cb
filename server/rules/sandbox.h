// A Lua state that can reach nothing but what it is given, and that runs on a budget.
#pragma once

#include <lauxlib.h>
#include <stdint.h>

#include "base/file.h"

enum {
    SANDBOX_BYTES_MAX = 16 << 20,
    SANDBOX_STRING_BYTES_MAX = 64 << 10,
    // Of one call. Time is the thread's own, and catches the instructions that cost more than they look.
    CALL_INSTRUCTIONS_MAX = 300000,
    CALL_MICROSECONDS_MAX = 8000,
    PLAYERS_PER_BUDGET = 200, // with more, both grow in proportion
};

typedef struct Sandbox Sandbox;

// `name` is the script's, for messages. It stays on one thread. NULL when out of memory.
Sandbox *sandbox_create(const char *name, void *owner);
void sandbox_destroy(Sandbox *sandbox);
void *sandbox_owner(lua_State *lua);

void sandbox_set_players(Sandbox *sandbox, uint32_t players);
// A call had to be cut short in the middle of an instruction, so there can be no other.
bool sandbox_is_ruined(const Sandbox *sandbox);

typedef struct {
    double seconds;
    double budgets; // of one call: the greater of its shares of instructions and of time
    bool overran;   // it was stopped for lack of instructions, time or memory
} CallCost;

// Whatever touches the state must be inside a body, since even pushing a value can raise an error.
typedef void SandboxBody(lua_State *lua, const void *argument);
// It may use that many calls' budgets. On failure, the error names a file and a line.
bool sandbox_run(Sandbox *sandbox, double budgets, SandboxBody *body, const void *argument, CallCost *cost,
                 Error *error);

// The rest are for inside a body. This one calls the script's function that lies below the arguments.
void sandbox_call(lua_State *lua, int arguments, int results);
// Counts work done in C, and raises an error if the budget does not cover it.
void sandbox_charge(lua_State *lua, double instructions);

// The part of Lua's own library that a script gets.
void sandbox_open_library(lua_State *lua);
