// How a game looks and sounds. None of it touches the simulation, so only the server reads it, into a flat
// list of keys such as "weapon.rifle.model" that it hands on to whoever draws the game.
#pragma once

#include <stdint.h>

#include "script/api.h"

enum { LOOKS_MAX = 2048, LOOK_LABEL_MAX = 63, LOOK_FILE_MAX = 200 };

typedef enum { LOOK_TEXT, LOOK_NUMBER, LOOK_MODEL, LOOK_SOUND, LOOK_IMAGE } LookType;

typedef struct {
    LookType type;
    double number;
    char key[96], text[LOOK_FILE_MAX + 1];
    char place[LUA_IDSIZE + 16]; // as in "game.lua:3: "
} Look;

// Zeroed, it is empty.
typedef struct {
    Look *items; // from malloc
    uint32_t count;
} Looks;

extern const ApiMember LOOK_OPTIONS_API[], SKY_OPTIONS_API[], FOG_OPTIONS_API[], SUN_OPTIONS_API[],
    TEAM_OPTIONS_API[], CHARACTER_OPTIONS_API[], SOUND_OPTIONS_API[];

// NULL if there is none.
const Look *looks_find(const Looks *looks, const char *key);

// The rest raise an error if what they are given will not do.
void looks_add_text(lua_State *lua, Looks *looks, const char *group, const char *name, const char *text);
void looks_add_number(lua_State *lua, Looks *looks, const char *group, const char *name, double number);
// Those options of the table on top, by the types that their descriptions give.
void looks_read(lua_State *lua, Looks *looks, const char *group, const ApiMember *options);

// Each takes the arguments of the Lua function of its name.
void declare_look(lua_State *lua, Looks *looks);
void declare_character(lua_State *lua, Looks *looks);
void declare_sound(lua_State *lua, Looks *looks);
