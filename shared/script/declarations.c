#include "script/declarations.h"

#include <stdio.h>
#include <string.h>

#include "script/key_names.h"
#include "script/traceback.h"
#include "script/vector.h"
#include "text/names.h"
#include "text/plain_text.h"

#define SHOWN_STEPS 1000

const char *const HOOK_NAMES[HOOKS + 1] = {"before_move", "after_move", "take"};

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
    kept->text[0] = '\0';
    text_append(kept->text, sizeof kept->text, "%s%s%s", group, *group ? "." : "", name);
    return kept->text;
}

// Of the table on top.
static void check_keys(lua_State *lua, const char *what, const ApiMember *options) {
    const char *known[API_MEMBERS_MAX + 1];
    api_names(options, known);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *option = check_name(lua, -2, "an option");
        if (names_find(known, option) < 0)
            script_error(lua, "%s \"%s\" has no option \"%s\"; %s", what, lua_tostring(lua, NAME), option,
                         names_advise(known, option).text);
    }
}

static void check_options(lua_State *lua, const char *what, const ApiMember *options) {
    if (!lua_istable(lua, OPTIONS))
        script_error(lua, "%s \"%s\" needs a table of options after its name, not %s", what,
                     lua_tostring(lua, NAME), luaL_typename(lua, OPTIONS));
    lua_settop(lua, OPTIONS);
    check_keys(lua, what, options);
}

// Pushes it. False if it is left out.
static bool get_option(lua_State *lua, const char *option, int type) {
    int found = lua_getfield(lua, OPTIONS, option);
    if (found != type && found != LUA_TNIL)
        script_error(lua, "%s of \"%s\" must be a %s, not a %s", option, lua_tostring(lua, NAME),
                     lua_typename(lua, type), lua_typename(lua, found));
    return found == type;
}

// Looks come last among a declaration's options, from the label on.
static void read_looks(lua_State *lua, Game *game, const char *what, const ApiMember *options) {
    lua_settop(lua, OPTIONS);
    DeclaredName group;
    if (game->keeps_looks)
        looks_read(lua, &game->looks, keep(&group, what, lua_tostring(lua, NAME)),
                   options + api_find(options, "label"));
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

static const char *read_key(lua_State *lua) {
    if (!get_option(lua, "key", LUA_TSTRING)) return "";
    const char *key = lua_tostring(lua, -1);
    if (!is_key_name(key))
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
    {"label", "string?", "For the HUD. By default, its button's or its name"},
    {"timer", "string?",
     "The state that counts its cooldown down, in seconds, for the HUD. By default `wait`, if it has that"},
    {"gauge", "string?", "The state that the HUD shows as a share of what it starts as, such as fuel"},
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

static void read_tuning(lua_State *lua, Scripted *ability) {
    const char *names[ABILITY_KEYS_MAX + 1] = {0};
    if (!get_option(lua, "tuning", LUA_TTABLE)) return;
    ability->key_count = list_names(lua, "tuning", names, ABILITY_KEYS_MAX);
    for (uint32_t i = 0; names[i]; i++, lua_pop(lua, 1)) {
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
static void read_field(lua_State *lua, Game *game, Scripted *ability, Field *field) {
    Vec3 value = vec3(lua_tonumber(lua, -1), 0, 0);
    bool is_flag = lua_isboolean(lua, -1), is_vector = !is_flag && lua_type(lua, -1) != LUA_TNUMBER;
    if (is_vector && !vector_read(lua, -1, &value))
        script_error(lua, "the state %s.%s must be a number, a boolean or a vec(), not a %s",
                     ability->name.text, field->name, luaL_typename(lua, -1));
    uint32_t count = is_vector ? 3 : 1;
    bool is_thing = ability->mechanic.sort_of != NULL;
    *(is_thing ? &game->thing_numbers : &game->state_numbers) += count;
    if (is_thing && (game->thing_numbers > THING_NUMBERS_MAX ||
                     ability->mechanic.part_size / sizeof(double) + count > STATE_NUMBERS_MAX))
        script_error(lua,
                     "%s.%s does not fit: one thing may have %d numbers of state, and all of them together "
                     "%d, a vector counting as three",
                     ability->name.text, field->name, STATE_NUMBERS_MAX, THING_NUMBERS_MAX);
    if (game->state_numbers > STATE_NUMBERS_MAX)
        script_error(lua,
                     "%s.%s does not fit: all abilities together may have %d numbers of state, a vector "
                     "counting as three, so that a correction fits one datagram",
                     ability->name.text, field->name, STATE_NUMBERS_MAX);
    field->offset = (uint16_t)ability->mechanic.part_size;
    field->size = (uint16_t)(is_flag ? 1 : count * sizeof(double));
    field->type = is_flag ? FIELD_U8 : FIELD_F64;
    field->value_max = is_flag;
    field->streaming = is_thing ? STREAM_RARELY : STREAM_NEVER;
    field->steps = is_flag ? 1 : SHOWN_STEPS;
    ability->mechanic.part_size += count * (uint32_t)sizeof(double);
    double values[] = {is_flag ? lua_toboolean(lua, -1) : value.x, value.y, value.z};
    if (!field_set(field, ability->initial, values)) check_size(lua, field->name, NAN);
    if (is_thing && !vec3_within(value, THING_STATE_MAX))
        script_error(lua, "%s.%s must be from -2e6 to 2e6", ability->name.text, field->name);
}

static void read_state(lua_State *lua, Game *game, Scripted *ability) {
    const char *names[STATE_NUMBERS_MAX + 1] = {0};
    if (!get_option(lua, "state", LUA_TTABLE)) return;
    ability->field_count = list_names(lua, "state", names, STATE_NUMBERS_MAX);
    for (uint32_t i = 0; names[i]; i++, lua_pop(lua, 1)) {
        for (const TuningKey *key = ability->keys; key->name; key++)
            if (strcmp(strchr(key->name, '.') + 1, names[i]) == 0)
                script_error(lua, "%s is both tuning and state; rename one of them", key->name);
        ability->fields[i].name = keep(&ability->field_names[i], "", names[i]);
        lua_getfield(lua, -1, names[i]);
        read_field(lua, game, ability, &ability->fields[i]);
    }
}

static void read_shown(lua_State *lua, Scripted *ability) {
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

static const Field *find_number(const Scripted *ability, const char *name) {
    for (const Field *field = ability->fields; field->name; field++)
        if (field->size == sizeof(double) && strcmp(field->name, name) == 0) return field;
    return NULL;
}

// NULL if the option is left out.
static const Field *read_meter(lua_State *lua, const Scripted *ability, const char *option) {
    if (!get_option(lua, option, LUA_TSTRING)) return NULL;
    const Field *field = find_number(ability, lua_tostring(lua, -1));
    if (!field)
        script_error(lua, "%s names \"%s\", which is not a number in the state of \"%s\"", option,
                     lua_tostring(lua, -1), ability->name.text);
    return field;
}

static void read_meters(lua_State *lua, Game *game, const Scripted *ability) {
    const Field *timer = read_meter(lua, ability, "timer"), *gauge = read_meter(lua, ability, "gauge");
    read_looks(lua, game, "ability", ABILITY_OPTIONS_API);
    if (!game->keeps_looks) return;
    DeclaredName group;
    keep(&group, "ability", ability->name.text);
    if (gauge)
        looks_add_number(lua, &game->looks, group.text, "full", field_value(gauge, ability->initial, 0));
    if (!timer && !gauge && find_number(ability, "wait"))
        looks_add_text(lua, &game->looks, group.text, "timer", "wait");
}

// Its tuning nests under its name in JSON, so that must be no other group's or key's.
static void check_unused(lua_State *lua, const Game *game, const char *name, const char *what) {
    const Ruleset *ruleset = game->ruleset;
    for (uint32_t i = 0; i < game->ability_count; i++)
        if (strcmp(game->scripted[i].name.text, name) == 0)
            script_error(lua, "the ability \"%s\" is declared twice, or also as a weapon", name);
    for (uint32_t i = 0; i < game->weapon_count; i++)
        if (strcmp(game->weapons[i].name.text, name) == 0)
            script_error(lua, "the weapon \"%s\" is declared twice, or also as an ability", name);
    bool taken = ruleset_has_name(ruleset, NULL, name);
    for (const TuningKey *key = ruleset->keys; key < ruleset->keys + ruleset->key_count; key++)
        taken |= strcspn(key->name, ".") == strlen(name) && strncmp(key->name, name, strlen(name)) == 0;
    if (taken) script_error(lua, "\"%s\" is the name of something built in; give %s another", name, what);
}

static const Installed *install(lua_State *lua, Game *game, const Mechanic *mechanic, const char *what) {
    const char *problem = ruleset_add(game->ruleset, mechanic);
    if (problem) script_error(lua, "%s \"%s\" does not fit: %s", what, mechanic->name, problem);
    return ruleset_find(game->ruleset, mechanic);
}

void declare_ability(lua_State *lua, Game *game) {
    const char *name = check_name(lua, NAME, "an ability");
    check_options(lua, "the ability", ABILITY_OPTIONS_API);
    check_unused(lua, game, name, "the ability");
    if (game->ability_count == ABILITIES_MAX)
        script_error(lua, "a game may declare at most %d abilities", ABILITIES_MAX);
    Scripted *ability = &game->scripted[game->ability_count];
    ability->mechanic = (Mechanic){.name = keep(&ability->name, "", name),
                                   .tuning = ability->keys,
                                   .part_fields = ability->fields,
                                   .part_initial = ability->initial,
                                   .solo = true};
    read_tuning(lua, ability);
    read_state(lua, game, ability);
    read_shown(lua, ability);
    for (Hook hook = 0; hook <= HOOK_AFTER_MOVE; hook++)
        ability->has_hook[hook] = get_option(lua, HOOK_NAMES[hook], LUA_TFUNCTION);
    read_meters(lua, game, ability);
    ability->installed = install(lua, game, &ability->mechanic, "the ability");
    game->ability_count++;
}

// ---- Weapons. Each has the stock gun's keys, under its own name.

const ApiMember WEAPON_OPTIONS_API[] = {
    {"damage", "number?", "Health that each bullet takes. 20, or 0 with a splash"},
    {"rate", "number?", "Shots a second. 2"},
    {"range", "number?", "Farthest that a shot goes, in metres. An instant one's is 1,000"},
    {"speed", "number?", "Of a bullet, in m/s. Without it, a shot arrives at once"},
    {"radius", "number?",
     "Of a bullet: 0.1. An instant shot's is 0, and counts only against targets, as melee needs"},
    {"clip", "integer?", "Shots between reloads. Without it, it never reloads"},
    {"reload_time", "number?", "In seconds. 1.5"},
    {"switch_time", "number?", "Wait after it is taken in hand. 0"},
    {"ammo", "integer?", "Rounds that a life starts with, the clip included. Without it, they never run out"},
    {"max_ammo", "integer?", "Most that giving brings them to"},
    {"given", "boolean?", "False if a life starts without it"},
    {"pellets", "integer?", "Bullets for each round, up to 24"},
    {"spread", "number?", "Farthest from the aim that a bullet goes, in degrees"},
    {"gravity", "number?", "Pull on a bullet, in m/s². 0"},
    {"inherit", "number?", "Share of the shooter's velocity that a bullet keeps. 0"},
    {"lifetime", "number?", "Longest flight, in seconds. 10"},
    {"bounces", "integer?", "How often a bullet glances off what has no health"},
    {"bounciness", "number?", "Share of its speed that a bounce keeps. 0.5"},
    {"fuse", "number?",
     "Seconds after which a bullet goes off. Until then, only what has health sets it off"},
    {"splash", "SplashOptions?", "A blast where it ends"},
    {"collision", "string?", "`discrete`, `continuous`, `speculative` or, by default, `continuous_dynamic`"},
    {"label", "string?", "For the HUD. By default, its name"},
    {"model", "ModelFile?", "What its holder carries, with its origin at the grip"},
    {"shot_model", "ModelFile?", "Its bullet"},
    {"sound", "SoundFile?", "Of a shot"},
    {0},
};

const ApiMember SPLASH_OPTIONS_API[] = {
    {"radius", "number", "Distance at which it has faded to nothing"},
    {"damage", "number?", "At its centre"},
    {"push", "number?", "Speed that it adds there, in m/s"},
    {"self_damage", "number?", "Share of the damage that the shooter takes. 1"},
    {0},
};

// The value is on top.
static double check_value(lua_State *lua, const TuningKey *key) {
    if (key->choices == TUNING_SWITCH) {
        if (!lua_isboolean(lua, -1)) script_error(lua, "%s must be true or false", key->name);
        return lua_toboolean(lua, -1);
    }
    if (key->choices) {
        int choice = lua_type(lua, -1) == LUA_TSTRING ? names_find(key->choices, lua_tostring(lua, -1)) : -1;
        if (choice < 0) script_error(lua, "%s must be %s", key->name, names_list(key->choices).text);
        return choice;
    }
    double value = lua_type(lua, -1) == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
    if (value >= key->min && value <= key->max && (!key->whole || value == floor(value))) return value;
    char range[64] = "";
    text_append(range, sizeof range, "%snumber from %.15g to %.15g", key->whole ? "whole " : "", key->min,
                key->max);
    script_error(lua, "%s must be a %s", key->name, range);
}

static bool has_option(lua_State *lua, const char *option) {
    bool has = lua_getfield(lua, OPTIONS, option) != LUA_TNIL;
    lua_pop(lua, 1);
    return has;
}

static Firearm usual_firearm(lua_State *lua, const Ruleset *ruleset) {
    Tuning stock = tuning_default(ruleset);
    Firearm firearm = {gun_tuning(&stock)->handling, gun_tuning(&stock)->on_foot};
    firearm.handling.supply.given = 1;
    firearm.weapon.instant = !has_option(lua, "speed");
    firearm.weapon.radius = has_option(lua, "speed") ? 0.1 : 0;
    firearm.weapon.damage = has_option(lua, "splash") ? 0 : firearm.weapon.damage;
    firearm.weapon.rate = 2;
    firearm.weapon.lifetime = 10;
    return firearm;
}

// Leaves the splash's table, or nil, after the options.
static void check_weapon(lua_State *lua, const char *name) {
    static const char *const OF_FLIGHT[] = {"gravity", "inherit",    "lifetime",
                                            "bounces", "bounciness", "fuse"};
    for (size_t i = 0; i < COUNT_OF(OF_FLIGHT); i++)
        if (has_option(lua, OF_FLIGHT[i]) && !has_option(lua, "speed"))
            script_error(lua, "the weapon \"%s\" has %s, so it needs a speed: without one, a shot is instant",
                         name, OF_FLIGHT[i]);
    if (has_option(lua, "max_ammo") && !has_option(lua, "ammo"))
        script_error(lua, "the weapon \"%s\" has max_ammo, so it needs ammo: without that, it never runs out",
                     name);
    if (!get_option(lua, "splash", LUA_TTABLE)) return;
    check_keys(lua, "the splash of", SPLASH_OPTIONS_API);
    if (lua_getfield(lua, -1, "radius") == LUA_TNIL)
        script_error(lua, "the splash of \"%s\" needs a radius", name);
    lua_pop(lua, 1);
}

void declare_weapon(lua_State *lua, Game *game) {
    const char *name = check_name(lua, NAME, "a weapon");
    check_options(lua, "the weapon", WEAPON_OPTIONS_API);
    check_unused(lua, game, name, "the weapon");
    if (game->weapon_count == GAME_WEAPONS_MAX)
        script_error(lua, "a game may declare at most %d weapons", GAME_WEAPONS_MAX);
    check_weapon(lua, name);
    DeclaredWeapon *weapon = &game->weapons[game->weapon_count];
    double usual[FIREARM_KEYS];
    Firearm firearm = usual_firearm(lua, game->ruleset);
    memcpy(usual, &firearm, sizeof usual);
    for (uint32_t i = 0; i < FIREARM_KEYS; i++, lua_settop(lua, OPTIONS + 1)) {
        TuningKey *key = &weapon->keys[i];
        *key = GUN_MECHANIC.tuning[i];
        const char *path = strchr(key->name, '.') + 1, *inner = strchr(path, '.');
        key->name = keep(&weapon->key_names[i], name, path);
        key->initial = usual[key->index];
        if (inner && !lua_istable(lua, OPTIONS + 1)) continue;
        if (lua_getfield(lua, OPTIONS + (inner != NULL), inner ? inner + 1 : path) != LUA_TNIL)
            key->initial = check_value(lua, key);
    }
    weapon->mechanic = (Mechanic){keep(&weapon->name, "", name), &ARSENAL_MECHANIC, &WEAPON_IS_HELD,
                                  weapon->keys, .solo = true};
    read_looks(lua, game, "weapon", WEAPON_OPTIONS_API);
    install(lua, game, &weapon->mechanic, "the weapon");
    // A game with weapons of its own starts without the stock one.
    game->ruleset->keys[ruleset_key(game->ruleset, "gun.given")->index].initial = 0;
    game->weapon_count++;
}

// ---- Things

const ApiMember THING_OPTIONS_API[] = {
    {"size", "number|Vector?", "Of its box, from 0.2 to 20 m on each side. 1"},
    {"state", "table<string, number|boolean|Vector>?",
     "Numbers that every client can read, kept to a thousandth. A level's properties of the same names set "
     "them"},
    {"take", "fun(self: Ability, player: PredictedPlayer): boolean?",
     "Makes it a pickup. It runs while a player touches it, and the thing goes unless it returns false"},
    {"respawn_time", "number?",
     "Seconds until it is back, once taken or destroyed. Without it, it stays away"},
    {"solid", "boolean?", "It stops players, bodies and shots"},
    {"hookable", "boolean?", "By default, whether it is solid"},
    {"health", "number?", "Shots hit it, and destroy it when this is gone"},
    {"loose", "boolean?", "It falls, and ropes and blasts move it. Otherwise it stays where it is put"},
    {"label", "string?", "Gives it a marker on the HUD, with this text"},
    {"model", "ModelFile?", "It is scaled to fit the box. By default, the level's own art for it"},
    {"scale", "number?", "Draws the model at that scale instead, standing on the box's floor"},
    {"sound", "SoundFile?", "Of its being taken"},
    {0},
};

static double read_number(lua_State *lua, const char *option, double min, double max) {
    if (lua_getfield(lua, OPTIONS, option) == LUA_TNIL) return 0;
    DeclaredName name;
    return check_value(lua,
                       &(TuningKey){keep(&name, lua_tostring(lua, NAME), option), .min = min, .max = max});
}

static Vec3 read_size(lua_State *lua) {
    int type = lua_getfield(lua, OPTIONS, "size");
    Vec3 size = vec3_splat(type == LUA_TNIL ? 1 : lua_tonumber(lua, -1));
    bool is_size = type == LUA_TNIL || type == LUA_TNUMBER || vector_read(lua, -1, &size);
    if (!is_size || !vec3_within(size, BODY_SIZE_MAX) ||
        !(min_of(size.x, min_of(size.y, size.z)) >= BODY_SIZE_MIN))
        script_error(lua, "%s.size must be a number or a vec(), from 0.2 to 20 m on each side",
                     lua_tostring(lua, NAME));
    return size;
}

static bool read_flag(lua_State *lua, const char *option, bool usual) {
    return get_option(lua, option, LUA_TBOOLEAN) ? lua_toboolean(lua, -1) : usual;
}

void declare_thing(lua_State *lua, Game *game) {
    const char *name = check_name(lua, NAME, "a thing");
    check_options(lua, "the thing", THING_OPTIONS_API);
    if (ruleset_has_name(game->ruleset, &THING_MECHANIC, name))
        script_error(lua, "the thing \"%s\" is declared twice", name);
    const EntityKind *stock = ruleset_kind(game->ruleset, name, NULL);
    if (stock && stock->placing.place && !stock->placing.sorts)
        script_error(lua, "\"%s\" is the name of something built in; give the thing another", name);
    if (game->thing_count == THING_SORTS_MAX)
        script_error(lua, "a game may declare at most %d things", THING_SORTS_MAX);
    Scripted *thing = &game->scripted[ABILITIES_MAX + game->thing_count];
    thing->mechanic = (Mechanic){
        keep(&thing->name, "", name),   &THING_MECHANIC, &thing->thing, .part_fields = thing->fields,
        .part_initial = thing->initial, .solo = true};
    ThingSort *sort = &thing->thing;
    sort->size = read_size(lua);
    sort->health = read_number(lua, "health", 0.001, HEALTH_MAX);
    sort->respawn_time = read_number(lua, "respawn_time", 0.001, 86400);
    sort->solid = read_flag(lua, "solid", false);
    sort->hookable = read_flag(lua, "hookable", sort->solid);
    sort->loose = read_flag(lua, "loose", false);
    thing->has_hook[HOOK_TAKE] = get_option(lua, HOOK_NAMES[HOOK_TAKE], LUA_TFUNCTION);
    read_looks(lua, game, "thing", THING_OPTIONS_API);
    read_state(lua, game, thing);
    thing->installed = install(lua, game, &thing->mechanic, "the thing");
    game->thing_count++;
}
