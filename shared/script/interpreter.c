// Lua itself, unpatched, with our settings. No other file looks at its insides.
//
// As it comes, Lua takes `^` from the C library, hashes texts by an address, orders them by the locale and
// picks a sort's pivot by the clock. Any of those would part a client from its server. A state on a Heap is a
// predicted one, and gets none of them.
#define LUA_CORE
#define LUA_LIB
#define LUA_COMPAT_5_3 // modes have math.pow and the like
#if defined(__unix__) || defined(__APPLE__)
#define LUA_USE_POSIX // for a setjmp that leaves the signal mask alone
#endif
#include <lprefix.h>

#include <string.h>

#include "script/exact_math.h"
#include "script/heap.h"

#define IS_PREDICTED(L) (G(L)->frealloc == heap_allocate)
#define luai_numpow(L, a, b) (IS_PREDICTED(L) ? exact_pow(a, b) : (b) == 2 ? (a) * (a) : pow(a, b))
#define luai_makeseed(L) (IS_PREDICTED(L) ? 0 : (unsigned)(size_t)(L))
#define l_randomizePivot() 0
#define strcoll strcmp

#ifdef __wasm__
// The host unwinds for us: `try` calls `lua_unwindable` with its own arguments, and returns when `throw` is
// called. Lua's frame around it then puts the C stack back.
struct lua_State;
typedef void Unwindable(struct lua_State *lua, void *data);
__attribute__((import_module("lua"), import_name("try"))) void host_try(Unwindable *, struct lua_State *,
                                                                        void *);
__attribute__((import_module("lua"), import_name("throw"), noreturn)) void host_throw(void);

__attribute__((export_name("lua_unwindable"))) void lua_unwindable(Unwindable *function,
                                                                   struct lua_State *lua, void *data) {
    function(lua, data);
}

#define LUAI_TRY(L, jump, call) host_try(f, L, ud);
#define LUAI_THROW(L, jump) host_throw()
#define luai_jmpbuf int
#define l_signalT int
#endif

#include <lua.h>

#include <ldo.h>
#include <lmem.h>

static l_noret run_out_of_memory(lua_State *lua) {
    const Heap *heap = G(lua)->ud;
    if (IS_PREDICTED(lua) && heap->on_exhaustion) heap->on_exhaustion(lua);
    luaD_throw(lua, LUA_ERRMEM);
}

#undef luaM_error
#define luaM_error run_out_of_memory

// NOLINTBEGIN(bugprone-suspicious-include)
#include <lapi.c>
#include <lauxlib.c>
#include <lbaselib.c>
#include <lcode.c>
#include <lctype.c>
#include <ldebug.c>
#include <ldo.c>
#include <ldump.c>
#include <lfunc.c>
#include <lgc.c>
#include <llex.c>
#include <lmathlib.c>
#include <lmem.c>
#include <lobject.c>
#include <lopcodes.c>
#include <lparser.c>
#include <lstate.c>
#include <lstring.c>
#include <lstrlib.c>
#include <ltable.c>
#include <ltablib.c>
#include <ltm.c>
#include <lundump.c>
#include <lutf8lib.c>
#include <lvm.c>
#include <lzio.c>
// NOLINTEND(bugprone-suspicious-include)

#include "script/interpreter.h"

// NOLINTNEXTLINE(misc-no-recursion): the parser has bounded the depth
static bool assigns_upvalues(const Proto *function) {
    for (int i = 0; i < function->sizecode; i++)
        if (GET_OPCODE(function->code[i]) == OP_SETUPVAL) return true;
    for (int i = 0; i < function->sizep; i++)
        if (assigns_upvalues(function->p[i])) return true;
    return false;
}

bool function_assigns_upvalues(lua_State *lua) {
    return assigns_upvalues(getproto(s2v(lua->top.p - 1)));
}

void *upvalue_being_assigned(const lua_Debug *frame, const char **name) {
    const LClosure *closure = ci_func(frame->i_ci);
    Instruction instruction = frame->i_ci->u.l.savedpc[-1];
    if (GET_OPCODE(instruction) != OP_SETUPVAL) return NULL;
    *name = upvalname(closure->p, GETARG_B(instruction));
    return closure->upvals[GETARG_B(instruction)];
}

void table_clear(lua_State *lua, int index) {
    Table *table = hvalue(index2value(lua, index));
    for (unsigned i = 0; i < luaH_realasize(table); i++)
        setempty(&table->array[i]);
    for (int i = 0; i < allocsizenode(table); i++)
        setempty(gval(gnode(table, i)));
    luaH_resize(lua, table, 0, 0);
}
