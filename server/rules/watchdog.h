// Budgets are checked between instructions, and one instruction can take seconds: growing a table whose keys
// all collide, or collecting chains of weak keys. So a timer on the thread's CPU clock looks in, and jumps
// out of a call that has stood still for too long.
//
// It jumps only from Lua's own code, which holds no lock and is in the middle of nothing but its state. That
// state must never be used again.
#pragma once

#include <lua.h>
#include <stdbool.h>

enum { WATCHDOG_MILLISECONDS = 100 };

// A thread is watched from its first start to its last stop. False with errno set.
bool watchdog_start(lua_State *lua);
void watchdog_stop(void);

// False if it had to be cut short.
bool watchdog_run(void (*work)(void *context), void *context);
// The work is making progress.
void watchdog_feed(void);
