#include "script/traceback.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "text/names.h"

enum { CALLERS_SHOWN = 5, LEVELS_SEARCHED = 24, MESSAGE_BYTES_SHOWN = 560 };

bool text_begins_with_place(const char *message) {
    const char *colon = strchr(message, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    return digits && colon[digits + 1] == ':';
}

// For a global that one of a game's other files has.
static const char *home_of_missing(const char *message) {
    static const char *const HOMES[][2] = {
        {" game records ", "; only the mode has that. Put this in mode.lua"},
        {" button ability weapon thing look character sound ", "; only game.lua declares that"},
    };
    const char *missing = strstr(message, "a nil value (global '");
    char name[32];
    if (!missing) return "";
    missing = strchr(missing, '\'') + 1;
    snprintf(name, sizeof name, " %.*s ", (int)strcspn(missing, "'"), missing);
    return strstr(HOMES[0][0], name) ? HOMES[0][1] : strstr(HOMES[1][0], name) ? HOMES[1][1] : "";
}

void traceback_write(lua_State *lua, const char *message, char *out, size_t size) {
    char places[CALLERS_SHOWN + 1][LUA_IDSIZE + 16];
    int count = 0;
    lua_Debug frame;
    for (int level = 0; level < LEVELS_SEARCHED && count <= CALLERS_SHOWN && lua_getstack(lua, level, &frame);
         level++)
        if (lua_getinfo(lua, "Sl", &frame) && frame.currentline > 0)
            snprintf(places[count++], sizeof *places, "%s:%d", frame.short_src, frame.currentline);
    out[0] = '\0';
    if (count && !text_begins_with_place(message)) text_append(out, size, "%s: ", places[0]);
    text_append(out, size, "%.*s%s", MESSAGE_BYTES_SHOWN, message, home_of_missing(message));
    for (int i = 1; i < count; i++)
        text_append(out, size, "%s%s%s", i == 1 ? " (called from " : ", ", places[i],
                    i + 1 < count ? "" : ")");
}

void script_error(lua_State *lua, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(lua, format, arguments);
    va_end(arguments);
    lua_error(lua);
    abort();
}
