// What a studio's test can do: join players, press their buttons, let time pass, and look at either end.
#pragma once

#include "sim/test_rig.h"

// It ends with {0}.
extern const ApiClass TEST_API[];

// Sets the globals. `test` adds {name, function, options} to the list on top of the stack, which it takes.
void test_api_open(lua_State *lua, Rig *rig);
