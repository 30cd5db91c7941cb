#include "script/declarations.h"

#include <stdio.h>
#include <string.h>

#include "script/traceback.h"
#include "script/vector.h"
#include "text/names.h"
#include "text/plain_text.h"

#define SHOWN_STEPS 1000

const char *const HOOK_NAMES[HOOKS + 1] = {"before_move", "after_move"};

enum { NAME = 1, OPTIONS };

static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

// It must do as a member in Lua, a key in JSON and a part of a dotted name.
static const char *check_name(lua_State *lua, int index, const char *what) {
    if (lua_type(lua, index) != LUA_TSTRING)
        script_error(lua, "the name of %s must be a text, not %s", what, luaL_typename(lua, index));
    size_t size;
    const char *name = lua_tolstring(lua, index, &size);
    if (size == 0 || size > GAME_NAME_MAX || strspn(name, LETTERS) != size || (*name >= '0' && *name <= '9'))
        script_error(lua,
                     "\"%s\" will not do as the name of %s; use up to %d letters, digits and underscores, "
                     "beginning with a letter",
                     name, what, GAME_NAME_MAX);
    return name;
}

static const char *keep(DeclaredName *kept, const char *group, const char *name) {
    snprintf(kept->text, sizeof kept->text, "%s%s%s", group, *group ? "." : "", name);
    return kept->text;
}

static void check_options(lua_State *lua, const char *what, const ApiMember *options) {
    const char *known[API_MEMBERS_MAX + 1];
    api_names(options, known);
    if (!lua_istable(lua, OPTIONS))
        script_error(lua, "%s \"%s\" needs a table of options after its name, not %s", what,
                     lua_tostring(lua, NAME), luaL_typename(lua, OPTIONS));
    for (lua_pushnil(lua); lua_next(lua, OPTIONS); lua_pop(lua, 1)) {
        const char *option = check_name(lua, -2, "an option");
        if (names_find(known, option) < 0)
            script_error(lua, "%s \"%s\" has no option \"%s\"; %s", what, lua_tostring(lua, NAME), option,
                         names_advise(known, option).text);
    }
}

// Pushes it. False if it is left out.
static bool get_option(lua_State *lua, const char *option, int type) {
    int found = lua_getfield(lua, OPTIONS, option);
    if (found != type && found != LUA_TNIL)
        script_error(lua, "%s of \"%s\" must be a %s, not a %s", option, lua_tostring(lua, NAME),
                     lua_typename(lua, type), lua_typename(lua, found));
    return found == type;
}

// ---- Buttons

const ApiMember BUTTON_OPTIONS_API[] = {
    {"key", "string?", "A browser's code for its key, such as `\"KeyQ\"`, `\"ShiftLeft\"` or `\"Mouse2\"`"},
    {"pad", "string?",
     "`A`, `B`, `X`, `Y`, `LB`, `RB`, `LT`, `RT`, `LS`, `RS`, `Up`, `Down`, `Left`, `Right`, `Back` or "
     "`Start`"},
    {"label", "string?", "For the help panel. By default, its name"},
    {0},
};

// A browser's names for the keys' places, whatever is printed on them.
static bool is_key(const char *key) {
    static const char *const NAMED[] = {"Space",
                                        "ShiftLeft",
                                        "ShiftRight",
                                        "ControlLeft",
                                        "ControlRight",
                                        "AltLeft",
                                        "AltRight",
                                        "Tab",
                                        "CapsLock",
                                        "Enter",
                                        "Backspace",
                                        "ArrowUp",
                                        "ArrowDown",
                                        "ArrowLeft",
                                        "ArrowRight",
                                        "Backquote",
                                        "Minus",
                                        "Equal",
                                        "BracketLeft",
                                        "BracketRight",
                                        "Backslash",
                                        "Semicolon",
                                        "Quote",
                                        "Comma",
                                        "Period",
                                        "Slash",
                                        "Insert",
                                        "Delete",
                                        "Home",
                                        "End",
                                        "PageUp",
                                        "PageDown",
                                        "F10",
                                        "F11",
                                        "F12",
                                        "NumpadAdd",
                                        "NumpadSubtract",
                                        "NumpadMultiply",
                                        "NumpadDivide",
                                        "NumpadDecimal",
                                        "NumpadEnter",
                                        "IntlBackslash",
                                        NULL};

    static const struct {
        const char *stem;
        char first, last;
    } RUNS[] = {
        {"Key", 'A', 'Z'}, {"Digit", '0', '9'}, {"Numpad", '0', '9'}, {"F", '1', '9'}, {"Mouse", '0', '4'}};

    for (size_t i = 0; i < COUNT_OF(RUNS); i++) {
        size_t stem = strlen(RUNS[i].stem);
        if (strlen(key) == stem + 1 && strncmp(key, RUNS[i].stem, stem) == 0 && key[stem] >= RUNS[i].first &&
            key[stem] <= RUNS[i].last)
            return true;
    }
    return names_find(NAMED, key) >= 0;
}

static const char *read_key(lua_State *lua) {
    if (!get_option(lua, "key", LUA_TSTRING)) return "";
    const char *key = lua_tostring(lua, -1);
    if (!is_key(key))
        script_error(lua,
                     "there is no key \"%s\"; write a browser's code for it, such as \"KeyQ\", \"Digit1\", "
                     "\"Space\", \"ShiftLeft\", \"ControlLeft\" or \"Mouse2\"",
                     key);
    return key;
}

static const char *read_pad(lua_State *lua) {
    static const char *const PADS[] = {"A",  "B",  "X",    "Y",    "LB",    "RB",   "LT",    "RT", "LS",
                                       "RS", "Up", "Down", "Left", "Right", "Back", "Start", NULL};
    if (!get_option(lua, "pad", LUA_TSTRING)) return "";
    const char *pad = lua_tostring(lua, -1);
    if (names_find(PADS, pad) < 0)
        script_error(lua, "a gamepad has no button \"%s\"; expected %s", pad, names_list(PADS).text);
    return pad;
}

void declare_button(lua_State *lua, Game *game) {
    const char *name = check_name(lua, NAME, "a button");
    if (lua_isnoneornil(lua, OPTIONS)) {
        lua_settop(lua, NAME);
        lua_newtable(lua);
    }
    check_options(lua, "the button", BUTTON_OPTIONS_API);
    if (ruleset_button(game->ruleset, name))
        script_error(lua, "the button \"%s\" is built in, so use it without declaring it", name);
    if (game->button_count == GAME_BUTTONS_MAX)
        script_error(lua, "a game may declare at most %d buttons", GAME_BUTTONS_MAX);
    for (const Button *other = game->buttons; other->name; other++)
        if (strcmp(other->name, name) == 0) script_error(lua, "the button \"%s\" is declared twice", name);
    DeclaredButton *texts = &game->button_texts[game->button_count];
    bool has_label = get_option(lua, "label", LUA_TSTRING);
    if (lua_rawlen(lua, -1) > BUTTON_LABEL_MAX)
        script_error(lua, "a label may have at most %d bytes", BUTTON_LABEL_MAX);
    plain_text_copy(texts->label, BUTTON_LABEL_MAX, has_label ? lua_tostring(lua, -1) : name);
    Button button = {keep(&texts->name, "", name), .label = texts->label};
    button.key = keep(&texts->key, "", read_key(lua));
    button.pad = keep(&texts->pad, "", read_pad(lua));
    game->buttons[game->button_count++] = button;
}

// ---- Abilities

const ApiMember ABILITY_OPTIONS_API[] = {
    {"tuning", "table<string, number|boolean>?",
     "Members of `self` to read. Each is also a tuning key, such as `dash.speed`"},
    {"state", "table<string, number|boolean|Vector>?",
     "Members of `self` to read and set, as each life begins"},
    {"shown", "string[]?", "The state that other players' clients can read, to a thousandth"},
    {"before_move", "fun(self: Ability, player: PredictedPlayer, input: Input, dt: number)?",
     "Runs on each tick, before the rope and walking"},
    {"after_move", "fun(self: Ability, player: PredictedPlayer, contacts: Contact[], dt: number)?",
     "Runs after them"},
    {0},
};

// The names in the table on top, in an order that is the same everywhere. Returns how many.
static uint32_t list_names(lua_State *lua, const char *what, const char **names, uint32_t count_max) {
    uint32_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING)
            script_error(lua, "%s of \"%s\" needs a name for each value, as in %s = { speed = 18 }", what,
                         lua_tostring(lua, NAME), what);
        const char *name = check_name(lua, -2, "a value");
        if (count == count_max)
            script_error(lua, "%s of \"%s\" may have at most %d values", what, lua_tostring(lua, NAME),
                         (int)count_max);
        uint32_t at = count++;
        for (; at > 0 && strcmp(names[at - 1], name) > 0; at--)
            names[at] = names[at - 1];
        names[at] = name;
    }
    return count;
}

static void check_size(lua_State *lua, const char *name, double value) {
    if (!(fabs(value) <= FIELD_REAL_MAX))
        script_error(lua, "%s.%s must be a number from -1e9 to 1e9", lua_tostring(lua, NAME), name);
}

static void read_tuning(lua_State *lua, DeclaredAbility *ability) {
    const char *names[ABILITY_KEYS_MAX];
    if (!get_option(lua, "tuning", LUA_TTABLE)) return;
    ability->key_count = list_names(lua, "tuning", names, ABILITY_KEYS_MAX);
    for (uint32_t i = 0; i < ability->key_count; i++, lua_pop(lua, 1)) {
        int type = lua_getfield(lua, -1, names[i]);
        TuningKey *key = &ability->keys[i];
        *key = (TuningKey){keep(&ability->key_names[i], ability->name.text, names[i]), i,
                           lua_tonumber(lua, -1), -FIELD_REAL_MAX, FIELD_REAL_MAX};
        if (type == LUA_TBOOLEAN)
            *key = (TuningKey){key->name, i, lua_toboolean(lua, -1), .choices = TUNING_SWITCH};
        else if (type != LUA_TNUMBER)
            script_error(lua, "the tuning key %s must be a number or a boolean, not a %s", key->name,
                         lua_typename(lua, type));
        check_size(lua, names[i], key->initial);
    }
}

// The value is on top. Each number has eight bytes, a boolean too, so none needs aligning.
static void read_field(lua_State *lua, Game *game, DeclaredAbility *ability, Field *field) {
    Vec3 value = vec3(lua_tonumber(lua, -1), 0, 0);
    bool is_flag = lua_isboolean(lua, -1), is_vector = !is_flag && lua_type(lua, -1) != LUA_TNUMBER;
    if (is_vector && !vector_read(lua, -1, &value))
        script_error(lua, "the state %s.%s must be a number, a boolean or a vec(), not a %s",
                     ability->name.text, field->name, luaL_typename(lua, -1));
    uint32_t count = is_vector ? 3 : 1;
    game->state_numbers += count;
    if (game->state_numbers > STATE_NUMBERS_MAX)
        script_error(lua,
                     "%s.%s does not fit: all abilities together may have %d numbers of state, a vector "
                     "counting as three, so that a correction fits one datagram",
                     ability->name.text, field->name, STATE_NUMBERS_MAX);
    field->offset = (uint16_t)ability->mechanic.part_size;
    field->size = (uint16_t)(is_flag ? 1 : count * sizeof(double));
    field->type = is_flag ? FIELD_U8 : FIELD_F64;
    field->value_max = is_flag;
    field->steps = is_flag ? 1 : SHOWN_STEPS;
    ability->mechanic.part_size += count * (uint32_t)sizeof(double);
    double values[] = {is_flag ? lua_toboolean(lua, -1) : value.x, value.y, value.z};
    if (!field_set(field, ability->initial, values)) check_size(lua, field->name, NAN);
}

static void read_state(lua_State *lua, Game *game, DeclaredAbility *ability) {
    const char *names[STATE_NUMBERS_MAX];
    if (!get_option(lua, "state", LUA_TTABLE)) return;
    ability->field_count = list_names(lua, "state", names, STATE_NUMBERS_MAX);
    for (uint32_t i = 0; i < ability->field_count; i++, lua_pop(lua, 1)) {
        for (const TuningKey *key = ability->keys; key->name; key++)
            if (strcmp(strchr(key->name, '.') + 1, names[i]) == 0)
                script_error(lua, "%s is both tuning and state; rename one of them", key->name);
        ability->fields[i].name = keep(&ability->field_names[i], "", names[i]);
        lua_getfield(lua, -1, names[i]);
        read_field(lua, game, ability, &ability->fields[i]);
    }
}

static void read_shown(lua_State *lua, DeclaredAbility *ability) {
    const char *names[STATE_NUMBERS_MAX + 1] = {0};
    for (uint32_t i = 0; i < ability->field_count; i++)
        names[i] = ability->fields[i].name;
    if (!get_option(lua, "shown", LUA_TTABLE)) return;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -1) != LUA_TSTRING)
            script_error(lua, "shown is a list of names from the state, as in shown = { \"wait\" }");
        const char *name = lua_tostring(lua, -1);
        int found = names_find(names, name);
        if (found < 0)
            script_error(lua, "shown names \"%s\", which is not in the state of \"%s\"; %s", name,
                         ability->name.text, names[0] ? names_advise(names, name).text : "it has none");
        ability->fields[found].streaming = STREAM_RARELY;
    }
}

// Its tuning nests under its name in JSON, so that must be no other group's or key's.
static void check_unused(lua_State *lua, const Game *game, const char *name) {
    const Ruleset *ruleset = game->ruleset;
    bool taken = false;
    for (uint32_t i = 0; i < game->ability_count; i++)
        if (strcmp(game->abilities[i].name.text, name) == 0)
            script_error(lua, "the ability \"%s\" is declared twice", name);
    for (const Installed *each = ruleset->mechanics; each->mechanic; each++)
        taken |= strcmp(each->mechanic->name, name) == 0;
    for (const TuningKey *key = ruleset->keys; key < ruleset->keys + ruleset->key_count; key++)
        taken |= strcspn(key->name, ".") == strlen(name) && strncmp(key->name, name, strlen(name)) == 0;
    if (taken) script_error(lua, "\"%s\" is the name of something built in; give the ability another", name);
}

void declare_ability(lua_State *lua, Game *game) {
    const char *name = check_name(lua, NAME, "an ability");
    check_options(lua, "the ability", ABILITY_OPTIONS_API);
    check_unused(lua, game, name);
    if (game->ability_count == ABILITIES_MAX)
        script_error(lua, "a game may declare at most %d abilities", ABILITIES_MAX);
    DeclaredAbility *ability = &game->abilities[game->ability_count];
    ability->mechanic = (Mechanic){.name = keep(&ability->name, "", name),
                                   .tuning = ability->keys,
                                   .part_fields = ability->fields,
                                   .part_initial = ability->initial,
                                   .solo = true};
    read_tuning(lua, ability);
    read_state(lua, game, ability);
    read_shown(lua, ability);
    for (Hook hook = 0; hook < HOOKS; hook++)
        ability->has_hook[hook] = get_option(lua, HOOK_NAMES[hook], LUA_TFUNCTION);
    const char *problem = ruleset_add(game->ruleset, &ability->mechanic);
    if (problem) script_error(lua, "the ability \"%s\" does not fit: %s", name, problem);
    ability->installed = ruleset_find(game->ruleset, &ability->mechanic);
    game->ability_count++;
}
