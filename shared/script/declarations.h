// What game.lua declares, as the engine's tables.
#pragma once

#include "script/api.h"
#include "script/package.h"
#include "world/ruleset.h"

enum {
    ABILITIES_MAX = 32,
    GAME_BUTTONS_MAX = 16,
    GAME_NAME_MAX = 23,     // two of them make a field's name
    STATE_NUMBERS_MAX = 40, // of all abilities together. The largest correction must fit a datagram
    ABILITY_KEYS_MAX = 32,
    BUTTON_LABEL_MAX = 63,
};

typedef enum { HOOK_BEFORE_MOVE, HOOK_AFTER_MOVE, HOOKS } Hook;

extern const char *const HOOK_NAMES[HOOKS + 1];

typedef struct {
    char text[2 * GAME_NAME_MAX + 2];
} DeclaredName;

typedef struct {
    Mechanic mechanic;
    const Installed *installed;
    bool has_hook[HOOKS];
    uint32_t field_count, key_count;
    Field fields[STATE_NUMBERS_MAX + 1];
    TuningKey keys[ABILITY_KEYS_MAX + 1];
    double initial[STATE_NUMBERS_MAX];
    DeclaredName name, field_names[STATE_NUMBERS_MAX], key_names[ABILITY_KEYS_MAX];
} DeclaredAbility;

typedef struct {
    DeclaredName name, key, pad;
    char label[BUTTON_LABEL_MAX + 1];
} DeclaredButton;

// It belongs to its ruleset, and like that never changes once it is complete.
typedef struct {
    RulesetScript script; // first, so that its pointer is also this one
    Ruleset *ruleset;
    Package package;
    Mechanic driver; // has the buttons, and runs every ability's hooks
    uint32_t ability_count, button_count, state_numbers;
    Button buttons[GAME_BUTTONS_MAX + 1];
    DeclaredButton button_texts[GAME_BUTTONS_MAX];
    DeclaredAbility abilities[ABILITIES_MAX];
} Game;

extern const ApiMember BUTTON_OPTIONS_API[], ABILITY_OPTIONS_API[];

// Each takes the arguments of the Lua function of its name, and raises an error if they will not do.
void declare_button(lua_State *lua, Game *game);
void declare_ability(lua_State *lua, Game *game);
