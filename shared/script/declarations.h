// What game.lua declares, as the engine's tables.
#pragma once

#include "mechanics/gun.h"
#include "mechanics/thing.h"
#include "script/api.h"
#include "script/looks.h"
#include "script/package.h"

enum {
    ABILITIES_MAX = 32,
    GAME_BUTTONS_MAX = 16,
    GAME_NAME_MAX = 23,     // two of them make a field's name
    STATE_NUMBERS_MAX = 36, // of all abilities together. The largest correction must fit a datagram
    ABILITY_KEYS_MAX = 32,
    BUTTON_LABEL_MAX = 63,
    GAME_WEAPONS_MAX = WEAPONS_MAX - 2, // besides the gun and the boomerang
    THING_SORTS_MAX = SORTS_MAX,
    THING_NUMBERS_MAX = 64, // of all things' state together
    SCRIPTED_MAX = ABILITIES_MAX + THING_SORTS_MAX,
};

typedef enum { HOOK_BEFORE_MOVE, HOOK_AFTER_MOVE, HOOK_TAKE, HOOKS } Hook;

extern const char *const HOOK_NAMES[HOOKS + 1];

typedef struct {
    char text[2 * GAME_NAME_MAX + 2];
} DeclaredName;

// An ability, or a sort of thing: what has state, and hooks that are given it as `self`.
typedef struct {
    Mechanic mechanic;
    ThingSort thing;
    const Installed *installed;
    bool has_hook[HOOKS];
    uint32_t field_count, key_count;
    Field fields[STATE_NUMBERS_MAX + 1];
    TuningKey keys[ABILITY_KEYS_MAX + 1];
    double initial[STATE_NUMBERS_MAX];
    DeclaredName name, field_names[STATE_NUMBERS_MAX], key_names[ABILITY_KEYS_MAX];
} Scripted;

typedef struct {
    Mechanic mechanic;
    TuningKey keys[FIREARM_KEYS + 1];
    DeclaredName name, key_names[FIREARM_KEYS];
} DeclaredWeapon;

typedef struct {
    DeclaredName name, key, pad;
    char label[BUTTON_LABEL_MAX + 1];
} DeclaredButton;

// It belongs to its ruleset, and like that never changes once it is complete.
typedef struct {
    RulesetScript script; // first, so that its pointer is also this one
    Ruleset *ruleset;
    Package package;
    Looks looks;
    bool keeps_looks; // a client has no use for them
    Mechanic driver;  // has the buttons, and runs every ability's hooks
    uint32_t ability_count, thing_count, weapon_count, button_count, state_numbers, thing_numbers;
    Button buttons[GAME_BUTTONS_MAX + 1];
    DeclaredButton button_texts[GAME_BUTTONS_MAX];
    DeclaredWeapon weapons[GAME_WEAPONS_MAX];
    Scripted scripted[SCRIPTED_MAX]; // the things' are from ABILITIES_MAX on
} Game;

extern const ApiMember BUTTON_OPTIONS_API[], ABILITY_OPTIONS_API[], WEAPON_OPTIONS_API[],
    SPLASH_OPTIONS_API[], THING_OPTIONS_API[];

// Each takes the arguments of the Lua function of its name, and raises an error if they will not do.
void declare_button(lua_State *lua, Game *game);
void declare_ability(lua_State *lua, Game *game);
void declare_weapon(lua_State *lua, Game *game);
void declare_thing(lua_State *lua, Game *game);
