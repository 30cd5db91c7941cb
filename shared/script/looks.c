#include "script/looks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "math/scalar.h"
#include "script/traceback.h"
#include "text/names.h"
#include "text/plain_text.h"

#define NUMBER_MAX 1e6

const ApiMember LOOK_OPTIONS_API[] = {
    {"title", "string?", "For the menu and the browser's tab"},
    {"camera", "\"first\"|\"third\"?", "By default it is third-person"},
    {"sky", "SkyOptions?", "In place of the clouds and the sea"},
    {"fog", "FogOptions?", "By default it has the horizon's colour"},
    {"sun", "SunOptions?", "In place of the level's, or the usual one"},
    {"teams", "TeamOptions[]?", "From team 1 on"},
    {0},
};

const ApiMember SKY_OPTIONS_API[] = {
    {"top", "Color?", "Overhead"},
    {"horizon", "Color?", "All round"},
    {"ground", "Color?", "Below the horizon, in place of the sea"},
    {"image", "ImageFile?", "An equirectangular panorama, in place of all three"},
    {"light", "number?", "How brightly it lights the shade. 1"},
    {0},
};

const ApiMember FOG_OPTIONS_API[] = {
    {"color", "Color?", "Of what is far away"},
    {"distance", "number?", "At which it hides 63% of a thing, in metres"},
    {0},
};

const ApiMember SUN_OPTIONS_API[] = {
    {"color", "Color?", "Of its light"},
    {"light", "number?", "How bright it is. 1"},
    {"yaw", "number?", "Where one aims to look at it"},
    {"pitch", "number?", "The same"},
    {0},
};

const ApiMember TEAM_OPTIONS_API[] = {
    {"name", "string?", "For the HUD and the scoreboard"},
    {"color", "Color?", "Of its players, and of things whose state has its `team`"},
    {0},
};

const ApiMember CHARACTER_OPTIONS_API[] = {
    {"model", "ModelFile", "It is scaled to the player's height"},
    {"clips", "table<string, string>?",
     "The model's animations for `stand`, `run`, `fall`, `swing` and any cue. By default, those of the same "
     "names"},
    {"hand", "string?", "The node or bone that holds the weapon. By default, one named `hand`"},
    {0},
};

const ApiMember SOUND_OPTIONS_API[] = {
    {"file", "SoundFile", "Ogg, MP3, WAV, FLAC or M4A"},
    {"volume", "number?", "1"},
    {"range", "number?", "Beyond which it is not heard, in metres. 80"},
    {0},
};

static const ApiClass NESTED[] = {
    {"SkyOptions", NULL, SKY_OPTIONS_API},
    {"FogOptions", NULL, FOG_OPTIONS_API},
    {"SunOptions", NULL, SUN_OPTIONS_API},
    {"TeamOptions", NULL, TEAM_OPTIONS_API},
    {0},
};

static const char *const FILE_TYPES[] = {[LOOK_MODEL] = "ModelFile", "SoundFile", "ImageFile"};

typedef struct {
    char text[sizeof((Look *)NULL)->key];
} Key;

static Key key_of(const char *group, const char *name) {
    Key key = {""};
    text_append(key.text, sizeof key.text, "%s%s%s", group, *group ? "." : "", name);
    return key;
}

const Look *looks_find(const Looks *looks, const char *key) {
    for (uint32_t i = 0; i < looks->count; i++)
        if (strcmp(looks->items[i].key, key) == 0) return &looks->items[i];
    return NULL;
}

static Look *add(lua_State *lua, Looks *looks, const char *key, LookType type) {
    if (looks_find(looks, key)) script_error(lua, "%s is declared twice", key);
    if (looks->count == LOOKS_MAX)
        script_error(lua, "a game may declare at most %d looks and sounds", LOOKS_MAX);
    Look *items = realloc(looks->items, (looks->count + 1) * sizeof *items);
    if (!items) script_error(lua, "out of memory");
    looks->items = items;
    Look *look = memset(&items[looks->count++], 0, sizeof *look);
    look->type = type;
    plain_text_copy(look->key, sizeof look->key - 1, key);
    luaL_where(lua, 1);
    text_append(look->place, sizeof look->place, "%s", lua_tostring(lua, -1));
    lua_pop(lua, 1);
    return look;
}

void looks_add_text(lua_State *lua, Looks *looks, const char *group, const char *name, const char *text) {
    plain_text_copy(add(lua, looks, key_of(group, name).text, LOOK_TEXT)->text, LOOK_LABEL_MAX, text);
}

void looks_add_number(lua_State *lua, Looks *looks, const char *group, const char *name, double number) {
    add(lua, looks, key_of(group, name).text, LOOK_NUMBER)->number = number;
}

// ---- Reading a value, which is on top

static bool is_type(const char *type, const char *name) {
    return strncmp(type, name, strlen(name)) == 0;
}

static bool is_color(const char *text) {
    size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    return (digits == 3 || digits == 6) && !text[digits + 1];
}

static void read_text(lua_State *lua, Looks *looks, const char *key, const char *type) {
    LookType kind = LOOK_TEXT;
    for (LookType file = LOOK_MODEL; file < COUNT_OF(FILE_TYPES); file++)
        if (is_type(type, FILE_TYPES[file])) kind = file;
    const char *text = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : NULL;
    if (is_type(type, "Color") && !(text && is_color(text)))
        script_error(lua, "%s must be a colour such as \"#ff8a3d\"", key);
    if (!text) script_error(lua, "%s must be a text, not a %s", key, luaL_typename(lua, -1));
    int bytes_max = kind == LOOK_TEXT ? LOOK_LABEL_MAX : LOOK_FILE_MAX;
    if (!*text || lua_rawlen(lua, -1) > (size_t)bytes_max)
        script_error(lua, "%s must have 1 to %d bytes", key, bytes_max);
    char quoted[LOOK_LABEL_MAX + 3] = "";
    text_append(quoted, sizeof quoted, "\"%s\"", text);
    if (*type == '"' && (strchr(text, '"') || !strstr(type, quoted)))
        script_error(lua, "%s must be one of %s", key, lua_pushlstring(lua, type, strcspn(type, "?")));
    text_append(add(lua, looks, key, kind)->text, LOOK_FILE_MAX + 1, "%s", text);
}

static void check_table(lua_State *lua, const char *key) {
    if (!lua_istable(lua, -1)) script_error(lua, "%s must be a table, not a %s", key, luaL_typename(lua, -1));
}

static void read_options(lua_State *lua, Looks *looks, const char *group, const ApiMember *options) {
    const char *known[API_MEMBERS_MAX + 1], *what = *group ? group : "look()";
    api_names(options, known);
    check_table(lua, what);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING)
            script_error(lua, "%s needs a name for each value: %s", what, names_list(known).text);
        const char *name = lua_tostring(lua, -2);
        if (names_find(known, name) < 0)
            script_error(lua, "%s has no option \"%s\"; %s", what, name, names_advise(known, name).text);
    }
    looks_read(lua, looks, group, options);
}

static void read_list(lua_State *lua, Looks *looks, const char *key, const ApiMember *options) {
    check_table(lua, key);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (!lua_isinteger(lua, -2))
            script_error(lua, "%s is a list, as in { { name = \"Red\", color = \"#f44\" } }", key);
        char number[24] = "";
        text_append(number, sizeof number, "%lld", (long long)lua_tointeger(lua, -2));
        read_options(lua, looks, key_of(key, number).text, options);
    }
}

static void read_names(lua_State *lua, Looks *looks, const char *key) {
    check_table(lua, key);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING)
            script_error(lua, "%s needs a name for each value, as in { run = \"Sprint\" }", key);
        read_text(lua, looks, key_of(key, lua_tostring(lua, -2)).text, "string");
    }
}

static void read_value(lua_State *lua, Looks *looks, const char *key, const char *type) {
    const ApiClass *nested = NESTED;
    while (nested->name && !is_type(type, nested->name))
        nested++;
    if (nested->name) {
        (strstr(type, "[]") ? read_list : read_options)(lua, looks, key, nested->members);
    } else if (is_type(type, "table")) {
        read_names(lua, looks, key);
    } else if (is_type(type, "number")) {
        if (lua_type(lua, -1) != LUA_TNUMBER || !(fabs(lua_tonumber(lua, -1)) <= NUMBER_MAX))
            script_error(lua, "%s must be a number from -1e6 to 1e6", key);
        looks_add_number(lua, looks, "", key, lua_tonumber(lua, -1));
    } else {
        read_text(lua, looks, key, type);
    }
}

void looks_read(lua_State *lua, Looks *looks, const char *group, const ApiMember *options) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    for (const ApiMember *option = options; option->name; option++, lua_pop(lua, 1)) {
        if (lua_getfield(lua, -1, option->name) != LUA_TNIL)
            read_value(lua, looks, key_of(group, option->name).text, option->type);
        else if (!strchr(option->type, '?'))
            script_error(lua, "%s needs a %s", group, option->name);
    }
}

// ---- Declarations

void declare_look(lua_State *lua, Looks *looks) {
    lua_settop(lua, 1);
    read_options(lua, looks, "", LOOK_OPTIONS_API);
}

static void declare_named(lua_State *lua, Looks *looks, const char *what, const ApiMember *options) {
    enum { NAME_BYTES_MAX = 31 };

    if (lua_type(lua, 1) != LUA_TSTRING || lua_rawlen(lua, 1) > NAME_BYTES_MAX)
        script_error(lua, "%s() needs a name of up to %d bytes, and then its options", what, NAME_BYTES_MAX);
    lua_settop(lua, 2);
    if (lua_type(lua, 2) == LUA_TSTRING) { // the file alone
        lua_newtable(lua);
        lua_insert(lua, 2);
        lua_setfield(lua, 2, options->name);
    }
    read_options(lua, looks, key_of(what, lua_tostring(lua, 1)).text, options);
}

void declare_character(lua_State *lua, Looks *looks) {
    declare_named(lua, looks, "character", CHARACTER_OPTIONS_API);
    if (!looks_find(looks, "character")) looks_add_text(lua, looks, "", "character", lua_tostring(lua, 1));
}

void declare_sound(lua_State *lua, Looks *looks) {
    declare_named(lua, looks, "sound", SOUND_OPTIONS_API);
}
