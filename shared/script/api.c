#include "script/api.h"

#include <assert.h>
#include <string.h>

void api_set_functions(lua_State *lua, const ApiMember *members, int upvalues) {
    luaL_Reg functions[API_MEMBERS_MAX + 1] = {0}, *next = functions;
    for (const ApiMember *member = members; member->name; member++) {
        assert(member < members + API_MEMBERS_MAX);
        if (member->function) *next++ = (luaL_Reg){member->name, member->function};
    }
    luaL_setfuncs(lua, functions, upvalues);
}

int api_find(const ApiMember *members, const char *name) {
    for (int i = 0; members[i].name; i++)
        if (strcmp(members[i].name, name) == 0) return i;
    return -1;
}

const char *const *api_names(const ApiMember *members, const char *names[API_MEMBERS_MAX + 1]) {
    for (int i = 0; (names[i] = members[i].name); i++)
        assert(i < API_MEMBERS_MAX);
    return names;
}
