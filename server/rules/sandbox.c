#include "rules/sandbox.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "math/scalar.h"
#include "rules/watchdog.h"
#include "script/metered_library.h"
#include "script/traceback.h"
#include "script/vector.h"

enum {
    HOOK_INSTRUCTIONS = 100,
    BYTES_PER_INSTRUCTION = 64,
    STRING_HEADER_BYTES_MAX = 64,
};

// Under the sanitizer, plain instructions would run out of time before they ran out of their count.
#ifdef __SANITIZE_ADDRESS__
enum { SLOWDOWN = 4 };
#else
enum { SLOWDOWN = 1 };
#endif

typedef struct {
    double instructions, seconds;
} Budget;

// Before each of Lua's blocks. A ruined state cannot be closed, so the sandbox frees them all itself.
typedef struct Block {
    _Alignas(max_align_t) struct Block *next;
    struct Block *previous;
} Block;

struct Sandbox {
    lua_State *lua;
    void *owner;
    size_t bytes;
    Block blocks; // a ring
    bool ruined;
    Budget call;

    // Of the call under way.
    Budget allowed;
    double instructions, began, look_at; // two times: the thread's, and the steady clock's
    lua_Debug place;                     // the last that was seen, for an error that has none
    Error failure;                       // with its callers
    Error overrun;                       // empty while it is within its budget
};

static Sandbox *sandbox_of(lua_State *lua) {
    return *(Sandbox **)lua_getextraspace(lua);
}

void *sandbox_owner(lua_State *lua) {
    return sandbox_of(lua)->owner;
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// The thread's clock takes a system call, so the steady one says when it is worth a look.
static bool is_out_of_time(Sandbox *sandbox) {
    double now = seconds_on(CLOCK_MONOTONIC);
    if (now < sandbox->look_at) return false;
    double left = sandbox->allowed.seconds - (seconds_on(CLOCK_THREAD_CPUTIME_ID) - sandbox->began);
    sandbox->look_at = now + left;
    return left <= 0;
}

static void explain_here(lua_State *lua, const char *text, Error *error) {
    const lua_Debug *place = &sandbox_of(lua)->place;
    traceback_write(lua, text, error->message, sizeof error->message);
    if (!text_begins_with_place(error->message))
        error_set(error, "%s:%d: %.400s", place->short_src, place->currentline, text);
}

static void on_instructions(lua_State *lua, lua_Debug *frame);

// After an overrun every instruction raises the error again, so catching it gains nothing.
void sandbox_charge(lua_State *lua, double instructions) {
    Sandbox *sandbox = sandbox_of(lua);
    watchdog_feed();
    if (!sandbox->overrun.message[0]) {
        sandbox->instructions += max_of(instructions, 0);
        bool too_many = sandbox->instructions > sandbox->allowed.instructions;
        if (!too_many && !is_out_of_time(sandbox)) return;
        Error cause;
        error_set(&cause, "stopped: over the budget of %.0f %s",
                  too_many ? sandbox->allowed.instructions : sandbox->allowed.seconds * 1e6,
                  too_many ? "instructions" : "microseconds");
        explain_here(lua, cause.message, &sandbox->overrun);
    }
    lua_sethook(lua, on_instructions, LUA_MASKCOUNT, 1);
    lua_pushboolean(lua, false); // which takes no memory
    lua_error(lua);
}

static void on_instructions(lua_State *lua, lua_Debug *frame) {
    int count = lua_gethookcount(lua);
    if (count != HOOK_INSTRUCTIONS) lua_sethook(lua, on_instructions, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
    if (lua_getinfo(lua, "Sl", frame)) sandbox_of(lua)->place = *frame;
    sandbox_charge(lua, count);
}

void sandbox_open_library(lua_State *lua) {
    static const Meter METER = {sandbox_charge, CALL_INSTRUCTIONS_MAX, .sets_metatables = true};
    metered_library_open(lua, &METER);
    vector_open(lua, VECTORS_TABLES);
}

static void *link_block(Block *ring, Block *block) {
    *block = (Block){ring->next, ring};
    ring->next->previous = block;
    ring->next = block;
    return block + 1;
}

// Takes NULL.
static Block *unlink_block(void *memory) {
    Block *block = memory ? (Block *)memory - 1 : NULL;
    if (block) block->previous->next = block->next;
    if (block) block->next->previous = block->previous;
    return block;
}

// Lua gives a new block's type where an old one's size would be.
static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    Sandbox *sandbox = context;
    size_t had = block ? old_size : 0;
    if (size == 0) {
        free(unlink_block(block));
        sandbox->bytes -= had;
        return NULL;
    }
    bool too_long =
        !block && old_size == LUA_TSTRING && size > SANDBOX_STRING_BYTES_MAX + STRING_HEADER_BYTES_MAX;
    if (too_long || (size > had && size - had > SANDBOX_BYTES_MAX - sandbox->bytes)) {
        // Lua answers with a whole collection, which takes time.
        if (sandbox->lua) lua_sethook(sandbox->lua, on_instructions, LUA_MASKCOUNT, 1);
        return NULL;
    }
    Block *old = unlink_block(block), *moved = realloc(old, sizeof(Block) + size);
    if (!moved) {
        if (old) link_block(&sandbox->blocks, old);
        return NULL;
    }
    sandbox->bytes = sandbox->bytes - had + size;
    if (size > had) sandbox->instructions += (double)(size - had) / BYTES_PER_INSTRUCTION;
    return link_block(&sandbox->blocks, moved);
}

static void free_all(Sandbox *sandbox) {
    for (Block *block = sandbox->blocks.next, *next; block != &sandbox->blocks; block = next) {
        next = block->next;
        free(block);
    }
    free(sandbox);
}

Sandbox *sandbox_create(const char *name, void *owner) {
    Sandbox *sandbox = malloc(sizeof *sandbox);
    if (!sandbox) return NULL;
    *sandbox =
        (Sandbox){.owner = owner, .blocks = {&sandbox->blocks, &sandbox->blocks}, .place.currentline = 1};
    snprintf(sandbox->place.short_src, sizeof sandbox->place.short_src, "%s", name);
    sandbox->lua = lua_newstate(allocate, sandbox);
    if (!sandbox->lua || !watchdog_start(sandbox->lua)) {
        free_all(sandbox);
        return NULL;
    }
    sandbox_set_players(sandbox, 0);
    *(Sandbox **)lua_getextraspace(sandbox->lua) = sandbox;
    lua_sethook(sandbox->lua, on_instructions, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
    return sandbox;
}

void sandbox_destroy(Sandbox *sandbox) {
    if (!sandbox) return;
    watchdog_stop();
    free_all(sandbox);
}

void sandbox_set_players(Sandbox *sandbox, uint32_t players) {
    double scale = max_of((double)players / PLAYERS_PER_BUDGET, 1);
    sandbox->call = (Budget){scale * CALL_INSTRUCTIONS_MAX, scale * SLOWDOWN * CALL_MICROSECONDS_MAX / 1e6};
}

bool sandbox_is_ruined(const Sandbox *sandbox) {
    return sandbox->ruined;
}

void sandbox_call(lua_State *lua, int arguments, int results) {
    lua_Debug function;
    lua_pushvalue(lua, -arguments - 1);
    lua_getinfo(lua, ">S", &function);
    function.currentline = (int)max_of(function.linedefined, 1);
    if (function.linedefined >= 0) sandbox_of(lua)->place = function;
    lua_call(lua, arguments, results);
}

// It may run with hooks off, so it must call nothing of the script's.
static int note_failure(lua_State *lua) {
    const char *text = lua_type(lua, 1) == LUA_TSTRING ? lua_tostring(lua, 1) : "an error that is not a text";
    explain_here(lua, text, &sandbox_of(lua)->failure);
    return 1;
}

typedef struct {
    lua_State *lua;
    SandboxBody *body;
    const void *argument;
    int status;
} Entry;

static int enter(lua_State *lua) {
    const Entry *entry = lua_touserdata(lua, 1);
    lua_settop(lua, 0);
    entry->body(lua, entry->argument);
    return 0;
}

static void explain(const Sandbox *sandbox, int status, Error *error) {
    const lua_Debug *place = &sandbox->place;
    if (status == LUA_ERRMEM)
        error_set(error, "%s:%d: out of memory near here: a script has %d MiB, and one string %d KiB",
                  place->short_src, place->currentline, SANDBOX_BYTES_MAX >> 20,
                  SANDBOX_STRING_BYTES_MAX >> 10);
    else if (status == LUA_ERRRUN)
        *error = sandbox->failure;
    else
        error_set(error, "%s:%d: calls are nested too deeply", place->short_src, place->currentline);
}

static void begin_call(Sandbox *sandbox, double budgets) {
    sandbox->allowed = (Budget){budgets * sandbox->call.instructions, budgets * sandbox->call.seconds};
    sandbox->instructions = 0;
    sandbox->overrun.message[0] = '\0';
    sandbox->began = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    sandbox->look_at = seconds_on(CLOCK_MONOTONIC) + sandbox->allowed.seconds;
}

static void call_protected(void *context) {
    Entry *entry = context;
    lua_settop(entry->lua, 0);
    lua_pushcfunction(entry->lua, note_failure);
    lua_pushcfunction(entry->lua, enter);
    lua_pushlightuserdata(entry->lua, entry);
    entry->status = lua_pcall(entry->lua, 1, 0, 1);
}

bool sandbox_run(Sandbox *sandbox, double budgets, SandboxBody *body, const void *argument, CallCost *cost,
                 Error *error) {
    assert(!sandbox->ruined);
    begin_call(sandbox, budgets);
    Entry entry = {sandbox->lua, body, argument};
    sandbox->ruined = !watchdog_run(call_protected, &entry);
    if (sandbox->ruined)
        error_set(&sandbox->overrun,
                  "%s:%d: stopped: one step near here took over %d ms, as when a table's keys all collide",
                  sandbox->place.short_src, sandbox->place.currentline, WATCHDOG_MILLISECONDS);
    bool stopped = sandbox->overrun.message[0];
    if (stopped)
        *error = sandbox->overrun;
    else if (entry.status != LUA_OK)
        explain(sandbox, entry.status, error);
    double seconds = seconds_on(CLOCK_THREAD_CPUTIME_ID) - sandbox->began;
    *cost = (CallCost){seconds,
                       max_of(min_of(sandbox->instructions / sandbox->call.instructions, budgets),
                              seconds / sandbox->call.seconds),
                       stopped || entry.status == LUA_ERRMEM};
    return entry.status == LUA_OK && !stopped;
}
