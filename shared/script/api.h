// What a script can use is described once. The same tables fill Lua's, and give editors and the manual their
// annotations.
#pragma once

#include <lauxlib.h>

// A table ends with {0}.
typedef struct {
    const char *name;
    const char *type; // as the Lua language server writes it
    const char *help;
    lua_CFunction function; // NULL for a value
} ApiMember;

typedef struct {
    const char *name;  // of its type; NULL for globals
    const char *usual; // what scripts call one
    const ApiMember *members;
} ApiClass;

enum { API_MEMBERS_MAX = 64 };

// As luaL_setfuncs.
void api_set_functions(lua_State *lua, const ApiMember *members, int upvalues);
// -1 if there is none.
int api_find(const ApiMember *members, const char *name);
// They end with NULL.
const char *const *api_names(const ApiMember *members, const char *names[API_MEMBERS_MAX + 1]);
