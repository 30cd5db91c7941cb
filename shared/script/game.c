// A hook runs inside the step, many times for one tick if there are corrections, and on a client it is a
// stranger's code. Three rules make that safe:
//
//  - It keeps nothing. Lua is frozen after loading, so all that lasts is in the player.
//  - It happens whole or not at all. The player is copied first, and put back if it fails.
//  - It is bounded, for each call and each tick by counts that both ends share, and on a client for each
//  frame.
#include "script/game.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mechanics/stock.h"
#include "script/arguments.h"
#include "script/loader.h"
#include "script/vector.h"
#include "text/names.h"
#include "text/plain_text.h"

#define REPORT_SECONDS 10.0
#define PRINTS_PER_SECOND 120.0

enum {
    PHASE_INSTRUCTIONS_MAX = 50000, // of one player's hooks before the move, and again after it
    BYTES_PER_INSTRUCTION = 16,     // of a frame's allowance, which need not be the same everywhere
};

_Static_assert(GAME_PROBLEM_SIZE == (int)SCRIPT_ERROR_SIZE, "one is copied to the other");

static const Budget HOOK_BUDGET = {20000, 512 << 10, 48 << 10};
static const Budget SETTING_UP = {INT32_MAX, SIZE_MAX, SIZE_MAX};

const ApiClass GAME_API[] = {
    {NULL, NULL, DECLARATIONS_API},
    {NULL, NULL, VEC_API},
    {"Vector", "v", VECTOR_API},
    {"ButtonOptions", NULL, BUTTON_OPTIONS_API},
    {"AbilityOptions", NULL, ABILITY_OPTIONS_API},
    {"WeaponOptions", NULL, WEAPON_OPTIONS_API},
    {"SplashOptions", NULL, SPLASH_OPTIONS_API},
    {"ThingOptions", NULL, THING_OPTIONS_API},
    {"LookOptions", NULL, LOOK_OPTIONS_API},
    {"SkyOptions", NULL, SKY_OPTIONS_API},
    {"FogOptions", NULL, FOG_OPTIONS_API},
    {"SunOptions", NULL, SUN_OPTIONS_API},
    {"TeamOptions", NULL, TEAM_OPTIONS_API},
    {"CharacterOptions", NULL, CHARACTER_OPTIONS_API},
    {"SoundOptions", NULL, SOUND_OPTIONS_API},
    {"PredictedPlayer", "player", PREDICTED_PLAYER_API},
    {"Input", "input", INPUT_API},
    {"Contact", "contact", CONTACT_API},
    {"Rope", "rope", ROPE_API},
    {"Hit", "hit", HIT_API},
    {0},
};

// One world's run of a game.
typedef struct {
    Machine machine;
    Turn turn;
    const Game *game;
    Arguments arguments;
    int hooks[SCRIPTED_MAX][HOOKS];
    uint64_t quiet_until[SCRIPTED_MAX][HOOKS]; // a hook that fails mostly does so on every tick
    double allowance;
    double prints_until; // the tick by which all that it has printed is paid for
} Run;

// ---- Running the hooks

static void tell(const World *world, bool is_error, const char *text) {
    char line[SCRIPT_ERROR_SIZE + 128];
    plain_text_copy(line, sizeof line - 1, text);
    if (world->log.write) world->log.write(world->log.context, is_error, line);
}

// A second's worth may come at once.
static void print(void *context, bool is_error, const char *text) {
    Run *run = context;
    const World *world = run->turn.world;
    if (run->prints_until > (double)(world->tick + world->tick_rate)) return;
    run->prints_until = max_of(run->prints_until, (double)world->tick) + world->tick_rate / PRINTS_PER_SECOND;
    tell(world, is_error, text);
}

static void report_failure(Run *run, uint32_t ability, const char *failure) {
    World *world = run->turn.world;
    uint64_t *quiet_until = &run->quiet_until[ability][run->turn.hook];
    world->script_failures++;
    if (world->tick < *quiet_until) return;
    *quiet_until = world->tick + world_ticks(world, REPORT_SECONDS);
    char text[SCRIPT_ERROR_SIZE + 128];
    snprintf(text, sizeof text, "%s%s this call of %s.%s changed nothing", failure,
             failure[0] && failure[strlen(failure) - 1] == '?' ? " So" : ";",
             run->game->scripted[ability].name.text, HOOK_NAMES[run->turn.hook]);
    tell(world, true, text);
}

static bool call_hook(Run *run, uint32_t ability) {
    Turn *turn = &run->turn;
    Machine *machine = &run->machine;
    lua_State *lua = machine->lua;
    turn->gravity_scale = turn->speed_scale = 1;
    turn->name = run->game->scripted[ability].name.text;
    machine->random.state =
        hash_word(turn->world->tick, turn->player->entity.id) + ability * HOOKS + turn->hook;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, run->hooks[ability][turn->hook]);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, run->arguments.selves[ability]);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, run->arguments.player);
    if (turn->hook != HOOK_TAKE) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX,
                    turn->hook == HOOK_BEFORE_MOVE ? run->arguments.input : run->arguments.contacts);
        lua_pushnumber(lua, turn->world->dt);
    }
    bool done = machine_call(machine, turn->hook == HOOK_TAKE ? 2 : 4, &HOOK_BUDGET);
    turn->instructions += machine->instructions;
    const Heap *heap = &machine->heap;
    run->allowance -=
        machine->instructions + (double)(heap->taken + heap->refusals * heap->held) / BYTES_PER_INSTRUCTION;
    return done;
}

// Returns whether it ran to its end.
static bool run_hook(Run *run, uint32_t ability) {
    Turn *turn = &run->turn;
    if (turn->player->health <= 0 || turn->player->vehicle ||
        !run->game->scripted[ability].has_hook[turn->hook] || run->allowance <= 0)
        return false;
    if (turn->instructions >= PHASE_INSTRUCTIONS_MAX) {
        report_failure(run, ability, "game.lua: the abilities before it used up the tick's budget");
        return false;
    }
    World *world = turn->world;
    Intent *intent = turn->intent;
    AnyEntity before;
    uint32_t size = world->pools[KIND_PLAYER].size, event_count = world->event_count;
    uint32_t events_asked = turn->events, held = intent->input.held, pressed = intent->input.pressed;
    memcpy(&before, turn->player, size);
    if (call_hook(run, ability)) {
        intent->gravity_scale *= turn->gravity_scale;
        intent->speed_scale *= turn->speed_scale;
        return true;
    }
    memcpy(turn->player, &before, size);
    world->event_count = event_count;
    turn->events = events_asked;
    intent->input.held = held;
    intent->input.pressed = pressed;
    report_failure(run, ability, run->machine.error);
    return false;
}

static void run_hooks(World *world, Player *player, Intent *intent, Hook hook) {
    Run *run = world->script_run;
    run->turn = (Turn){world, player, intent, hook, .self = &player->entity};
    for (uint32_t i = 0; i < run->game->ability_count; i++)
        run_hook(run, i);
}

static void offer(void *context, Thing *thing) {
    Run *run = context;
    World *world = run->turn.world;
    if (thing->sort >= run->game->thing_count) return;
    AnyEntity before;
    memcpy(&before, thing, world->pools[KIND_THING].size);
    run->turn.self = &thing->entity;
    if (!run_hook(run, ABILITIES_MAX + thing->sort))
        memcpy(thing, &before, world->pools[KIND_THING].size);
    else if (!run->machine.returned_false)
        thing_take(world, thing, run->turn.player);
    else if (layout_first_difference(world->pools[KIND_THING].layout, thing, &before))
        world_note_change(world, &thing->entity);
}

static void before_move(World *world, Player *player, Intent *intent) {
    run_hooks(world, player, intent, HOOK_BEFORE_MOVE);
}

static void after_move(World *world, Player *player, Intent *intent) {
    run_hooks(world, player, intent, HOOK_AFTER_MOVE);
    Run *run = world->script_run;
    run->turn = (Turn){world, player, intent, HOOK_TAKE};
    if (run->game->thing_count) things_visit_touched(world, player, offer, run);
}

bool game_renew_allowance(World *world, double instructions) {
    Run *run = world->script_run;
    bool ran_out = run && run->allowance <= 0;
    if (run) run->allowance = instructions;
    return ran_out;
}

// ---- A run for each world

static int create_arguments(lua_State *lua) {
    Run *run = lua_touserdata(lua, 1);
    arguments_create(lua, run->game, &run->turn, &run->arguments);
    // All that lasts is now old, so a collection looks only at the last few calls' vectors.
    lua_gc(lua, LUA_GCGEN, 0, 0);
    return 0;
}

static void close_run(void *context) {
    machine_close(&((Run *)context)->machine);
    free(context);
}

static void *open_run(const RulesetScript *script, World *world) {
    Run *run = calloc(1, sizeof *run);
    if (!run) return NULL;
    run->game = (const Game *)script;
    run->allowance = INFINITY;
    run->turn.world = world;
    bool opened = machine_open(&run->machine);
    run->machine.log = (ScriptLog){print, run};
    if (opened && loader_run(&run->machine, run->game, run->hooks)) {
        lua_pushcfunction(run->machine.lua, create_arguments);
        lua_pushlightuserdata(run->machine.lua, run);
        if (machine_call(&run->machine, 1, &SETTING_UP)) return run;
    }
    close_run(run);
    return NULL;
}

// ---- The ruleset

static void destroy(RulesetScript *script) {
    free(((Game *)script)->package.bytes);
    free(((Game *)script)->looks.items);
    free(script);
}

static const char *add_driver(Game *game) {
    Mechanic *driver = &game->driver;
    *driver = (Mechanic){.name = "game.lua", .buttons = game->buttons, .solo = true};
    for (const Scripted *each = game->scripted; each < game->scripted + SCRIPTED_MAX; each++) {
        if (each->has_hook[HOOK_BEFORE_MOVE]) driver->before_move = before_move;
        if (each->has_hook[HOOK_AFTER_MOVE] || each->has_hook[HOOK_TAKE]) driver->after_move = after_move;
        driver->reads_contacts |= each->has_hook[HOOK_AFTER_MOVE];
    }
    game->script.source = (const uint8_t *)game->package.bytes;
    game->script.size = (uint32_t)game->package.size;
    if (driver->before_move || driver->after_move) game->script.open = open_run;
    return ruleset_add(game->ruleset, driver);
}

static Ruleset *create(const GameFiles *files, const uint8_t *bytes, size_t size, char *problem) {
    Ruleset *ruleset = stock_ruleset_create();
    Game *game = ruleset ? calloc(1, sizeof *game) : NULL;
    Machine machine = {0};
    const char *failure = game && machine_open(&machine) ? NULL : "out of memory";
    if (game) {
        game->script = (RulesetScript){
            .first_field = ruleset->layouts[KIND_PLAYER].count, .close = close_run, .destroy = destroy};
        game->ruleset = ruleset;
        game->keeps_looks = files != NULL;
        ruleset->script = &game->script;
    }
    if (files) machine.log = files->log;
    if (!failure && !files) failure = package_copy(&game->package, bytes, size);
    if (!failure) failure = loader_declare(&machine, game, files) ? add_driver(game) : machine.error;
    plain_text_copy(problem, GAME_PROBLEM_SIZE - 1, failure ? failure : "");
    machine_close(&machine);
    if (failure) ruleset_destroy(ruleset);
    return failure ? NULL : ruleset;
}

Ruleset *game_ruleset_from_files(const GameFiles *files, char problem[GAME_PROBLEM_SIZE]) {
    return create(files, NULL, 0, problem);
}

Ruleset *game_ruleset_from_package(const uint8_t *bytes, size_t size, char problem[GAME_PROBLEM_SIZE]) {
    return create(NULL, bytes, size, problem);
}

const Looks *game_looks(const Ruleset *ruleset) {
    static const Looks NONE;
    return ruleset->script ? &((const Game *)ruleset->script)->looks : &NONE;
}
