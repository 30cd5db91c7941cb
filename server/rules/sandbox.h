// A Lua state that can reach nothing but what it is given, and that runs on a budget.
#pragma once

#include <lauxlib.h>
#include <stdint.h>

#include "content/file.h"

enum {
    SANDBOX_BYTES_MAX = 16 << 20,
    SANDBOX_STRING_BYTES_MAX = 64 << 10,
    // Of one call. Time is the thread's own, and catches the instructions that cost more than they look.
    CALL_INSTRUCTIONS_MAX = 300000,
    CALL_MICROSECONDS_MAX = 8000,
    PLAYERS_PER_BUDGET = 200, // with more, both grow in proportion
};

typedef struct Sandbox Sandbox;

// A call gets what its class has left in the tick, up to one call's budget, and never less than a little.
typedef enum {
    CALL_EVENT,
    CALL_TIMER,
    CALL_CLIENT,  // for what a client can send at will
    CALL_LOADING, // gets ten calls' budget, whatever the tick has used
    CALL_CLASSES,
} CallClass;

// `name` is the script's, for messages, and must outlive it. NULL when out of memory.
Sandbox *sandbox_create(const char *name, void *owner);
void sandbox_destroy(Sandbox *sandbox);
void *sandbox_owner(lua_State *lua);

// In a tick each class has the budget of two calls, so that one which runs away does not starve the rest.
void sandbox_begin_tick(Sandbox *sandbox, uint32_t players);
// In calls. It may be below zero.
double sandbox_share_left(const Sandbox *sandbox, CallClass class);

// Whatever touches the state must be inside a body, since even pushing a value can raise an error.
typedef void SandboxBody(lua_State *lua, const void *argument);
// On failure, the error names a file and a line.
bool sandbox_run(Sandbox *sandbox, CallClass class, SandboxBody *body, const void *argument, Error *error);

// The rest are for inside a body. This one calls the script's function that lies below the arguments.
void sandbox_call(lua_State *lua, int arguments, int results);
// Counts work done in C, and raises an error if the budget does not cover it.
void sandbox_charge(lua_State *lua, double instructions);

// library.c: the part of Lua's own library that a script gets.
void sandbox_open_library(lua_State *lua);
