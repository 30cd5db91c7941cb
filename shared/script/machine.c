#include "script/machine.h"

#include <stdio.h>

#include "script/interpreter.h"
#include "script/traceback.h"

enum { HOOK_INSTRUCTIONS = 100, MESSAGE_HANDLER = 1 };

const char FROZEN_UPVALUES;

void machine_charge(lua_State *lua, double instructions) {
    Machine *machine = machine_of(lua);
    const Budget *budget = machine->budget;
    machine->instructions = (int32_t)min_of(machine->instructions + max_of(instructions, 0), INT32_MAX / 2);
    if (machine->instructions > budget->instructions) {
        machine->instructions = budget->instructions;
        script_error(lua, "stopped: over the budget of %d instructions", (int)budget->instructions);
    }
}

static void guard_upvalue(lua_State *lua, const lua_Debug *frame) {
    const char *name;
    void *upvalue = upvalue_being_assigned(frame, &name);
    if (!upvalue) return;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &FROZEN_UPVALUES);
    if (lua_rawgetp(lua, -1, upvalue) != LUA_TNIL)
        script_error(lua,
                     "\"%s\" is a local from outside the hook, and a correction could not undo a change to "
                     "it; keep it in the ability's state",
                     name);
    lua_pop(lua, 2);
}

static void on_instructions(lua_State *lua, lua_Debug *frame) {
    int count = lua_gethookcount(lua);
    if (count == 1) guard_upvalue(lua, frame);
    machine_charge(lua, count);
}

static int explain(lua_State *lua) {
    const char *message =
        lua_type(lua, 1) == LUA_TSTRING ? lua_tostring(lua, 1) : "an error that is not a text";
    traceback_write(lua, message, machine_of(lua)->error, SCRIPT_ERROR_SIZE);
    return 1;
}

static void explain_exhaustion(lua_State *lua) {
    Machine *machine = machine_of(lua);
    char message[160];
    snprintf(
        message, sizeof message,
        "stopped: out of memory. There are %u KiB in all, %u for one table or for calls within calls, and "
        "%u for one text",
        (unsigned)(machine->budget->bytes >> 10), (unsigned)(machine->budget->block_bytes >> 10),
        (unsigned)(HEAP_TEXT_BYTES_MAX >> 10));
    traceback_write(lua, message, machine->error, SCRIPT_ERROR_SIZE);
}

bool machine_open(Machine *machine) {
    *machine = (Machine){.heap = {SIZE_MAX, SIZE_MAX}};
    lua_State *lua = machine->lua = lua_newstate(heap_allocate, &machine->heap);
    if (!lua) return false;
    *(Machine **)lua_getextraspace(lua) = machine;
    machine->heap.on_exhaustion = explain_exhaustion;
    lua_pushcfunction(lua, explain);
    return true;
}

void machine_close(Machine *machine) {
    if (machine->lua) lua_close(machine->lua);
    heap_free(&machine->heap);
}

bool machine_call(Machine *machine, int arguments, const Budget *budget) {
    lua_State *lua = machine->lua;
    machine->budget = budget;
    machine->instructions = HOOK_INSTRUCTIONS; // for the last ones, which the hook never sees
    machine->heap.taken = machine->heap.refusals = 0;
    machine->heap.taken_max = budget->bytes;
    machine->heap.block_max = budget->block_bytes;
    machine->error[0] = '\0';
    lua_sethook(lua, on_instructions, LUA_MASKCOUNT,
                machine->frozen && machine->assigns_upvalues ? 1 : HOOK_INSTRUCTIONS);
    bool done = lua_pcall(lua, arguments, 1, MESSAGE_HANDLER) == LUA_OK;
    machine->returned_false = done && lua_isboolean(lua, -1) && !lua_toboolean(lua, -1);
    if (!done && !machine->error[0])
        snprintf(machine->error, SCRIPT_ERROR_SIZE, "calls are nested too deeply");
    lua_pop(lua, 1);
    return done;
}
