#include "bots/bot_script.h"

#include <stdlib.h>
#include <string.h>

#include "mechanics/arsenal.h"
#include "mechanics/thing.h"
#include "rules/convert.h"
#include "script/arguments.h"
#include "script/modules.h"
#include "script/traceback.h"
#include "text/plain_text.h"
#include "world/scenery.h"

#define BOT_TYPE "bot"
// In calls of a mode.
#define DECISION_BUDGET 1.0
#define LOADING_BUDGET 10.0

enum {
    LINES_MAX = 100, // of errors and of prints, and then one in each so many decisions
    DECISIONS_PER_LINE = 300,
    REST_DECISIONS = 50, // after it has run out of time, which would otherwise cost every tick as much
    THINGS_LISTED_MAX = 4096,
    SIGHTING_INSTRUCTIONS = 20,
    RAY_INSTRUCTIONS = 100,
};

// Places in Lua's registry.
enum { SHELF_BOT = LUA_RIDX_LAST + 1, SHELF_DATA };

struct BotScript {
    const Script *script;
    Script *open_script;
    ScriptLog log;
    Sandbox *sandbox;
    Brain *brain; // whose decision is under way
    uint32_t resting;
    double lines_owed;
    Error last_error;
};

static BotScript *run_of(lua_State *lua) {
    return sandbox_owner(lua);
}

static Brain *check_brain(lua_State *lua) {
    luaL_checkudata(lua, 1, BOT_TYPE);
    return run_of(lua)->brain;
}

static void log_line(BotScript *run, bool is_error, const char *text) {
    if (run->lines_owed >= LINES_MAX || !run->log.write) return;
    run->lines_owed++;
    run->log.write(run->log.context, is_error, text);
}

// ---- What it sees, as plain tables

static void put_number(lua_State *lua, const char *key, double value) {
    lua_pushnumber(lua, value);
    lua_setfield(lua, -2, key);
}

static void put_flag(lua_State *lua, const char *key, bool value) {
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, key);
}

static void push_sighting(lua_State *lua, const Seen *sighting) {
    sandbox_charge(lua, SIGHTING_INSTRUCTIONS);
    lua_createtable(lua, 0, 8);
    put_integer(lua, "id", sighting->id);
    put_vector(lua, "position", sighting->position);
    put_number(lua, "distance", sighting->distance);
}

static void push_abilities(lua_State *lua, const World *world, const Player *player, bool is_own) {
    const Ruleset *ruleset = world->ruleset;
    lua_newtable(lua);
    for (const Installed *each = ruleset->mechanics; ruleset->script && each->mechanic; each++) {
        if (each->part_kind != KIND_PLAYER || each->first_field < ruleset->script->first_field) continue;
        const Field *fields = &world->pools[KIND_PLAYER].layout->fields[each->first_field];
        int count = 0;
        for (const Field *field = fields; field < fields + each->field_count; field++) {
            if (!is_own && field->streaming == STREAM_NEVER) continue;
            if (count++ == 0) lua_newtable(lua);
            push_field(lua, field, player);
            lua_setfield(lua, -2, strchr(field->name, '.') + 1);
        }
        if (count) lua_setfield(lua, -2, each->mechanic->name);
    }
}

static void push_player(lua_State *lua, const Brain *brain, const Seen *sighting) {
    push_sighting(lua, sighting);
    put_vector(lua, "velocity", sighting->velocity);
    put_integer(lua, "team", sighting->team);
    put_integer(lua, "health", sighting->health);
    const World *world = brain->stance.world;
    AnyEntity any = {0};
    brain->senses->show(brain->senses->context, sighting->id, &any.entity, world->pools[KIND_PLAYER].size);
    put_flag(lua, "frozen", ((const Player *)&any)->frozen);
    push_abilities(lua, world, (const Player *)&any, false);
    lua_setfield(lua, -2, "abilities");
}

// What a search of the things asks for. NULL and 0 are any.
typedef struct {
    const Installed *sort;
    const char *name;
    EntityId carrier;
} Wanted;

static bool push_thing_if(lua_State *lua, const Brain *brain, EntityId id, const Wanted *wanted) {
    const World *world = brain->stance.world;
    AnyEntity any;
    const Thing *thing = (const Thing *)&any;
    Seen sighting;
    if (!brain->senses->show(brain->senses->context, id, &any.entity, world->pools[KIND_THING].size))
        return false;
    const Installed *sort = thing_sort(world, thing);
    const Placement *placement = thing_placement(world->level, thing);
    const char *name = placement ? placement->name : "";
    if (!sort || (wanted->sort && sort != wanted->sort) ||
        (wanted->name && strcmp(name, wanted->name) != 0) ||
        (wanted->carrier && any.entity.frame != wanted->carrier) || (!wanted->name && any.entity.hidden) ||
        !brain_locate(brain, id, &sighting))
        return false;
    push_sighting(lua, &sighting);
    put_text(lua, "kind", sort->mechanic->name);
    put_text(lua, "name", name);
    put_flag(lua, "present", !sighting.is_hidden);
    if (placement) put_vector(lua, "home", placement->position);
    if (sighting.carrier) put_integer(lua, "carrier", sighting.carrier);
    push_part(lua, world, sort, &any);
    lua_setfield(lua, -2, "state");
    return true;
}

static double distance_at(lua_State *lua, int list, lua_Integer place) {
    lua_rawgeti(lua, list, place);
    lua_getfield(lua, -1, "distance");
    double distance = lua_tonumber(lua, -1);
    lua_pop(lua, 2);
    return distance;
}

// A list, with the nearest first.
static void push_things(lua_State *lua, const Brain *brain, const Wanted *wanted) {
    EntityId ids[THINGS_LISTED_MAX];
    size_t count = brain->senses->list(brain->senses->context, KIND_THING, ids, THINGS_LISTED_MAX);
    sandbox_charge(lua, 2.0 * (double)count);
    lua_newtable(lua);
    int list = lua_gettop(lua);
    lua_Integer length = 0;
    for (size_t i = 0; i < count && i < THINGS_LISTED_MAX; i++) {
        if (!push_thing_if(lua, brain, ids[i], wanted)) continue;
        lua_rawseti(lua, list, ++length);
        if (length == 1 || distance_at(lua, list, length) >= distance_at(lua, list, 1)) continue;
        lua_rawgeti(lua, list, 1);
        lua_rawgeti(lua, list, length);
        lua_rawseti(lua, list, 1);
        lua_rawseti(lua, list, length);
    }
}

static int things(lua_State *lua) {
    const Brain *brain = check_brain(lua);
    const Ruleset *ruleset = brain->stance.world->ruleset;
    const char *names[SORTS_MAX + 1];
    Wanted wanted = {0};
    if (!lua_isnoneornil(lua, 2))
        wanted.sort =
            mechanic_sort(ruleset, &THING_MECHANIC,
                          (uint32_t)check_choice(lua, 2, ruleset_sort_names(ruleset, &THING_MECHANIC, names),
                                                 "kind of thing"));
    push_things(lua, brain, &wanted);
    return 1;
}

static int thing(lua_State *lua) {
    const Brain *brain = check_brain(lua);
    push_things(lua, brain, &(Wanted){.name = luaL_checkstring(lua, 2)});
    lua_rawgeti(lua, -1, 1);
    return 1;
}

static int push_seen(lua_State *lua, bool only_enemies, lua_Integer count_max) {
    const Brain *brain = check_brain(lua);
    lua_Integer count = 0;
    lua_newtable(lua);
    for (const Seen *each = brain->seen; each < brain->seen + brain->seen_count && count < count_max;
         each++) {
        if (!brain_has_noticed(brain, each) || (only_enemies && !brain_is_enemy(brain, each))) continue;
        push_player(lua, brain, each);
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

static int players(lua_State *lua) {
    return push_seen(lua, false, SEEN_MAX);
}

static int enemies(lua_State *lua) {
    return push_seen(lua, true, SEEN_MAX);
}

static int enemy(lua_State *lua) {
    push_seen(lua, true, 1);
    lua_rawgeti(lua, -1, 1);
    return 1;
}

static int volume(lua_State *lua) {
    const LevelSource *source = &check_brain(lua)->stance.world->level->source;
    const char *name = luaL_checkstring(lua, 2);
    sandbox_charge(lua, source->volume_count);
    lua_pushnil(lua);
    for (uint32_t i = 0; i < source->volume_count && lua_isnil(lua, -1); i++)
        if (strcmp(source->volumes[i].name, name) == 0) vector_push(lua, source->volumes[i].position);
    return 1;
}

static int shown(lua_State *lua) {
    const Brain *brain = check_brain(lua);
    const World *world = brain->stance.world;
    const Value *value = brain_value(brain, luaL_checkstring(lua, 2), &(bool){0});
    double seconds = value ? ((double)world->tick - value->number) * world->dt : 0;
    switch (value ? value->type : VALUE_NONE) {
    case VALUE_NUMBER: number_push(lua, value->number); break;
    case VALUE_TEXT: lua_pushstring(lua, value->text); break;
    case VALUE_POINT: vector_push(lua, value->point); break;
    case VALUE_COUNTDOWN: lua_pushnumber(lua, max_of(-seconds, 0)); break;
    case VALUE_STOPWATCH: lua_pushnumber(lua, max_of(seconds, 0)); break;
    default: lua_pushnil(lua);
    }
    return 1;
}

static Bearer bearer_of(const Brain *brain) {
    return (Bearer){(World *)brain->stance.world, (Player *)brain->stance.player, brain->stance.tuning};
}

static int rounds(lua_State *lua) {
    Bearer bearer = bearer_of(check_brain(lua));
    if (!push_weapon_rounds(lua, &bearer, check_weapon_of(lua, 2, bearer.world->ruleset))) lua_pushnil(lua);
    return 1;
}

static int ray(lua_State *lua) {
    Scenery scenery = scenery_solid(check_brain(lua)->stance.world, 0);
    Contact contact;
    sandbox_charge(lua, RAY_INSTRUCTIONS);
    if (!scenery_cast_ray(
            &scenery, (Ray){check_vector(lua, 2, 2 * WORLD_LIMIT), check_vector(lua, 3, 2 * WORLD_LIMIT), 0},
            &contact)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    put_vector(lua, "point", contact.point);
    put_vector(lua, "normal", contact.normal);
    return 1;
}

// ---- What it wants. Nil asks for nothing, so that `bot:fight(bot:enemy())` needs no test.

static bool take_place(lua_State *lua, Vec3 *place) {
    if (lua_isnoneornil(lua, 2)) return false;
    lua_settop(lua, 2);
    bool has_position = lua_istable(lua, 2) && lua_getfield(lua, 2, "position") != LUA_TNIL;
    *place = check_vector(lua, has_position ? 3 : 2, WORLD_LIMIT);
    return true;
}

static int go_to(lua_State *lua) {
    Wants *wants = &check_brain(lua)->wants;
    wants->goes |= take_place(lua, &wants->goal);
    return 0;
}

static int look_at(lua_State *lua) {
    Wants *wants = &check_brain(lua)->wants;
    wants->looks |= take_place(lua, &wants->look);
    return 0;
}

static int fight(lua_State *lua) {
    Wants *wants = &check_brain(lua)->wants;
    if (lua_isnoneornil(lua, 2)) return 0;
    if (!lua_istable(lua, 2) || lua_getfield(lua, 2, "id") != LUA_TNUMBER)
        script_error(lua, "fight takes a player or a thing, as bot:enemy() and bot:things() give them");
    wants->foe = (EntityId)lua_tointeger(lua, -1);
    return 0;
}

static int press(lua_State *lua) {
    Brain *brain = check_brain(lua);
    brain->wants.taps |= check_buttons(lua, 2, brain->stance.world->ruleset);
    return 0;
}

static int hold(lua_State *lua) {
    Brain *brain = check_brain(lua);
    brain->wants.held |= check_buttons(lua, 2, brain->stance.world->ruleset);
    return 0;
}

static int roam(lua_State *lua) {
    brain_roam(check_brain(lua));
    return 0;
}

static int play(lua_State *lua) {
    brain_play(check_brain(lua));
    return 0;
}

static int send(lua_State *lua) {
    const Brain *brain = check_brain(lua);
    ModeMessage message;
    plain_text_copy(message.name, MODE_NAME_MAX, check_text(lua, 2, 1, MODE_NAME_MAX));
    plain_text_copy(message.text, MODE_TEXT_MAX,
                    lua_isnoneornil(lua, 3) ? "" : check_text(lua, 3, 0, MODE_TEXT_MAX));
    lua_pushboolean(lua, brain->senses->send(brain->senses->context, brain->id, &message));
    return 1;
}

// ---- The bot

// In the order of BOT_MEMBERS.
typedef enum {
    ID,
    NUMBER,
    DATA,
    SKILL,
    TIME,
    POSITION,
    VELOCITY,
    AIM,
    GROUNDED,
    STRAIGHT,
    HEALTH,
    TEAM,
    WEAPON,
    AMMO,
    ABILITIES,
    CARRYING
} Member;

static const ApiMember BOT_MEMBERS[] = {
    {"id", "integer", "As a thing's `carrier` has it"},
    {"number", "integer", "From 1. No other player in the room has it, so it can share out roles"},
    {"data", "table", "A table for your own notes, which lasts until the level changes"},
    {"skill", "number", "Settable, from 0 to 1. It sets reaction time, aim, and how fast it turns"},
    {"time", "number", "Seconds since it began to play"},
    {"position", "Vector", "Its centre"},
    {"velocity", "Vector", "In world coordinates"},
    {"aim_direction", "Vector", "A unit vector"},
    {"grounded", "boolean", "Whether it stands on something"},
    {"straight", "number",
     "Metres of open ground ahead that it faces and is about to walk, as a dash would want"},
    {"health", "integer", "Above 0, since the dead do not think"},
    {"team", "integer", "0 for none"},
    {"weapon", "string?", "The one in hand"},
    {"ammo", "number", "What that can fire without reloading"},
    {"abilities", "Abilities", "A copy of the state of the game's abilities"},
    {"carrying", "SeenThing?", "What is attached to it"},
    {"enemy", "fun(self: Bot): SeenPlayer?", "The nearest in sight who is not of its team", enemy},
    {"enemies", "fun(self: Bot): SeenPlayer[]", "All of those, by distance", enemies},
    {"players", "fun(self: Bot): SeenPlayer[]", "The same with its teammates", players},
    {"things", "fun(self: Bot, kind?: string): SeenThing[]",
     "Those that are present, wherever they are, with the nearest first", things},
    {"thing", "fun(self: Bot, name: string): SeenThing?", "By the name that the level gives it", thing},
    {"volume", "fun(self: Bot, name: string): Vector?", "The centre of a trigger or another volume", volume},
    {"shown", "fun(self: Bot, name: string): any", "A value that the mode shows: its own, or else the room's",
     shown},
    {"rounds", "fun(self: Bot, weapon: string): number?",
     "How many it has left, or nil if it lacks the weapon", rounds},
    {"ray", "fun(self: Bot, from: Vector, to: Vector): {point: Vector, normal: Vector}?",
     "The first solid thing in the way", ray},
    {"go_to", "fun(self: Bot, place: Vector|SeenPlayer|SeenThing?)",
     "Finds a way there, or as near as it can. Like the next two, it does nothing with nil", go_to},
    {"look_at", "fun(self: Bot, place: Vector|SeenPlayer|SeenThing?)",
     "Aims there, unless it is fighting or about to hook", look_at},
    {"fight", "fun(self: Bot, target: SeenPlayer|SeenThing?)",
     "Aims and fires while that is in sight. With nowhere to go, it closes in and circles", fight},
    {"press", "fun(self: Bot, ...: string|integer)", "Taps buttons. 1 to 7 are the spare ones", press},
    {"hold", "fun(self: Bot, ...: string|integer)", "Keeps them down until the next `think`", hold},
    {"roam", "fun(self: Bot)", "Goes from place to place between the spawns", roam},
    {"play", "fun(self: Bot)", "Does what it would without a script. Later calls override parts of that",
     play},
    {"send", "fun(self: Bot, name: string, text?: string): boolean",
     "Sends the mode a message, as a client does", send},
    {0},
};

static void push_data(lua_State *lua, const Brain *brain) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SHELF_DATA);
    if (lua_rawgetp(lua, -1, brain) != LUA_TNIL) return;
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, -4, brain);
}

static double straight_ahead(const Brain *brain) {
    const Stance *stance = &brain->stance;
    bool is_facing =
        vec3_dot(vec3_from_aim(brain->yaw, brain->pitch), vec3_normalize(stance->velocity)) > 0.98;
    return stance->grounded && is_facing ? traveller_straight_ahead(&brain->traveller, stance) : 0;
}

static int get_member(lua_State *lua) {
    const Brain *brain = check_brain(lua);
    const Stance *stance = &brain->stance;
    Bearer bearer = bearer_of(brain);
    int member = check_member(lua, 2, BOT_MEMBERS, "bot member");
    switch (member) {
    case ID: lua_pushinteger(lua, brain->id); break;
    case NUMBER: lua_pushinteger(lua, id_index(brain->id) + 1); break;
    case DATA: push_data(lua, brain); break;
    case SKILL: lua_pushnumber(lua, brain->skill); break;
    case TIME: lua_pushnumber(lua, brain->clock); break;
    case POSITION: vector_push(lua, stance->centre); break;
    case VELOCITY: vector_push(lua, stance->velocity); break;
    case AIM: vector_push(lua, vec3_from_aim(brain->yaw, brain->pitch)); break;
    case GROUNDED: lua_pushboolean(lua, stance->grounded); break;
    case STRAIGHT: lua_pushnumber(lua, straight_ahead(brain)); break;
    case HEALTH: lua_pushinteger(lua, stance->player->health); break;
    case TEAM: lua_pushinteger(lua, stance->player->team); break;
    case WEAPON: lua_pushstring(lua, weapon_name(stance->world->ruleset, arsenal_equipped(&bearer))); break;
    case AMMO: push_rounds(lua, arsenal_clip(&bearer, arsenal_equipped(&bearer))); break;
    case ABILITIES: push_abilities(lua, stance->world, stance->player, true); break;
    case CARRYING:
        push_things(lua, brain, &(Wanted){.carrier = brain->id});
        lua_rawgeti(lua, -1, 1);
        break;
    default: lua_pushcfunction(lua, BOT_MEMBERS[member].function);
    }
    return 1;
}

static int set_member(lua_State *lua) {
    Brain *brain = check_brain(lua);
    const char *name = luaL_checkstring(lua, 2);
    if (api_find(BOT_MEMBERS, name) != SKILL)
        script_error(lua,
                     "a bot's \"%s\" cannot be set: only skill can. It acts by pressing buttons, and "
                     "bot.data is for your own notes",
                     name);
    brain->skill = check_number(lua, 3, 0, 1);
    return 0;
}

static const ApiMember GLOBALS_API[] = {
    {"think", "fun(bot: Bot)",
     "Define this. It runs five times a second for each living bot, which then does what it asked until the "
     "next time"},
    {0},
};

static const ApiMember SEEN_PLAYER_API[] = {
    {"id", "integer", "As a thing's `carrier` has it"},
    {"position", "Vector", "Their centre"},
    {"velocity", "Vector", "In world coordinates"},
    {"distance", "number", "From the bot"},
    {"team", "integer", "0 for none"},
    {"health", "integer", "Above 0"},
    {"frozen", "boolean", "By the mode"},
    {"abilities", "Abilities",
     "Only the state that is `shown`. A mode can mark someone there, such as who is it"},
    {0},
};

static const ApiMember SEEN_THING_API[] = {
    {"id", "integer", "The same for as long as it lasts"},
    {"kind", "string", "As it was declared"},
    {"name", "string", "That the level gives it, or empty"},
    {"position", "Vector", "Its centre, or its carrier's"},
    {"distance", "number", "From the bot"},
    {"home", "Vector?", "Where the level put it"},
    {"present", "boolean", "False while it is away"},
    {"carrier", "integer?", "The `id` of who carries it"},
    {"state", "table<string, number|boolean|Vector>", "A copy of its declared state"},
    {0},
};

const ApiClass BOT_API[] = {
    {NULL, NULL, GLOBALS_API},
    {"Bot", "bot", BOT_MEMBERS},
    {"SeenPlayer", "seen", SEEN_PLAYER_API},
    {"SeenThing", "seen", SEEN_THING_API},
    {0},
};

// ---- A run

static void find_module(lua_State *lua, const char *module, const char *file) {
    script_compile_module(lua, run_of(lua)->script, run_of(lua)->open_script, module, file);
}

static int require(lua_State *lua) {
    return module_require(lua, find_module);
}

static int print(lua_State *lua) {
    char line[ERROR_SIZE] = "";
    for (int i = 1, count = lua_gettop(lua); i <= count; i++)
        text_append(line, sizeof line, "%s%s", i > 1 ? " " : "", luaL_tolstring(lua, i, NULL));
    log_line(run_of(lua), false, line);
    return 0;
}

static void load(lua_State *lua, const void *argument) {
    const Script *script = argument;
    lua_newuserdatauv(lua, 0, 0);
    luaL_newmetatable(lua, BOT_TYPE);
    luaL_setfuncs(
        lua,
        (const luaL_Reg[]){{"__index", get_member}, {"__newindex", set_member}, {"__metatable", NULL}, {0}},
        0);
    lua_setmetatable(lua, -2);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SHELF_BOT);
    lua_newtable(lua);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SHELF_DATA);
    sandbox_open_library(lua);
    lua_register(lua, "print", print);
    lua_register(lua, "require", require);
    // So that a seeded test repeats. Each bot still draws other numbers.
    module_compile(lua, script->name, "math.randomseed(1)");
    lua_call(lua, 0, 0);
    module_compile(lua, script->name, script->source.data);
    sandbox_call(lua, 0, 0);
    if (lua_getglobal(lua, "think") != LUA_TFUNCTION)
        luaL_error(lua, "%s:1: it must define the global function think(bot)", script->name);
}

BotScript *bot_script_start(const Script *script, Script *open_script, ScriptLog log, Error *error) {
    BotScript *run = malloc(sizeof *run);
    error_set(error, "there is no memory for %s", script->name);
    if (!run) return NULL;
    *run = (BotScript){script, open_script, log, sandbox_create(script->name, run)};
    if (run->sandbox && sandbox_run(run->sandbox, LOADING_BUDGET, load, script, &(CallCost){0}, error))
        return run;
    bot_script_stop(run);
    return NULL;
}

void bot_script_stop(BotScript *run) {
    if (run) sandbox_destroy(run->sandbox);
    free(run);
}

static void think(lua_State *lua, const void *argument) {
    (void)argument;
    lua_getglobal(lua, "think");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SHELF_BOT);
    sandbox_call(lua, 1, 0);
}

bool bot_script_decide(BotScript *run, Brain *brain) {
    run->lines_owed = max_of(run->lines_owed - 1.0 / DECISIONS_PER_LINE, 0);
    if (run->resting || sandbox_is_ruined(run->sandbox)) {
        run->resting -= run->resting > 0;
        return false;
    }
    run->brain = brain;
    CallCost cost;
    Error error;
    if (sandbox_run(run->sandbox, DECISION_BUDGET, think, NULL, &cost, &error)) return true;
    if (cost.overran) run->resting = REST_DECISIONS;
    if (strcmp(error.message, run->last_error.message) != 0) log_line(run, true, error.message);
    run->last_error = error;
    return false;
}

static void forget(lua_State *lua, const void *brain) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SHELF_DATA);
    if (lua_rawgetp(lua, -1, brain) == LUA_TNIL) return;
    lua_pushnil(lua);
    lua_rawsetp(lua, -3, brain);
}

void bot_script_forget(BotScript *run, const Brain *brain) {
    if (!sandbox_is_ruined(run->sandbox))
        sandbox_run(run->sandbox, 1, forget, brain, &(CallCost){0}, &(Error){0});
}

bool bot_script_load(Script *script, const char *path, ScriptLog log, Error *error) {
    BotScript *trial =
        script_load(script, path, (Json){0}, error) ? bot_script_start(script, script, log, error) : NULL;
    bool starts = trial != NULL;
    bot_script_stop(trial);
    return starts;
}
