// Plays a long match through every mechanic and another through a scripted game, and prints a hash of each.
// It needs only shared/, so that check.sh can build it for any machine.
#include <inttypes.h>
#include <stdio.h>

#include "../support/world_hash.h"
#include "census.h"
#include "course.h"
#include "driver.h"
#include "mechanics/aircraft.h"
#include "mechanics/boomerang.h"
#include "mechanics/rope.h"
#include "mechanics/stock.h"
#include "script/game.h"
#include "simulation/simulation.h"
#include "world/history.h"

enum { TICKS = 100000, GAME_TICKS = 8000, CHAPTER_TICKS = 2000, PLAYERS = 3 };

// The run crosses 2^32, where a 32-bit size_t or long would show.
#define FIRST_TICK ((UINT64_C(1) << 32) - TICKS / 2)

// Each chapter has another mix of the rules that a game can choose between.
static Tuning chapter_tuning(const Ruleset *ruleset, uint32_t chapter) {
    Tuning tuning = tuning_default(ruleset);
    gun_tuning(&tuning)->on_foot.collision = gun_tuning(&tuning)->mounted.collision =
        chapter % COLLISION_MODES;
    gun_tuning(&tuning)->on_foot.speed = chapter % 3 ? 30 : gun_tuning(&tuning)->on_foot.speed;
    gun_tuning(&tuning)->on_foot.gravity = chapter % 5;
    rope_tuning(&tuning)->obstruction = chapter % 5 < 3 ? OBSTRUCTION_WRAP : chapter % 3;
    rope_tuning(&tuning)->elastic_stretch = chapter % 7 == 1 ? 3 : 0;
    rope_tuning(&tuning)->release_bonus = rope_tuning(&tuning)->nudge_acceleration = chapter % 7 == 2 ? 3 : 0;
    boomerang_tuning(&tuning)->style = chapter / 2 % 2 ? BOOMERANG_HUNTING : BOOMERANG_RETURNING;
    boomerang_tuning(&tuning)->curve = chapter / 4 % 2 ? CURVE_QUADRATIC : CURVE_CUBIC;
    boomerang_tuning(&tuning)->payload = chapter % 3 ? PAYLOAD_NONE : PAYLOAD_BOMB;
    aircraft_tuning(&tuning)->abandon_time = 5;
    tuning.body.solid = tuning.body.hookable = ruleset->script != NULL;
    return tuning;
}

static uint64_t play(World *world, History *history, Census *census, uint32_t ticks) {
    Input inputs[PLAYERS] = {0};
    for (uint32_t i = 0; i < PLAYERS; i++)
        driver_join(world, i + 1);
    FOR_EACH_ENTITY (player, world, KIND_PLAYER)
        world_place(world, &(Placement){vec3_add(player->position, vec3(1, 3, 1)), .kind = "thing",
                                        .sort = "barrel"});
    uint64_t hash = HASH_START;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        if (tick % CHAPTER_TICKS == 0) world->tuning = chapter_tuning(world->ruleset, tick / CHAPTER_TICKS);
        world_step(world, inputs);
        history_record(history);
        census_take(census, world);
        hash = hash_word(hash, world_hash(world));
    }
    return hash;
}

// False if the match was too dull to prove anything.
static bool run_match(Ruleset *ruleset, uint64_t *hash) {
    if (!ruleset || ruleset_add(ruleset, &DRIVER_MECHANIC)) return false;
    Level *level = course_build();
    Tuning tuning = chapter_tuning(ruleset, 0);
    World *world = world_create(&(WorldOptions){
        .level = level, .tuning = &tuning, .tick_rate = 60, .players = PLAYERS, .first_tick = FIRST_TICK});
    History history;
    if (!world || !history_init(&history, world, DRIVER_LAG_TICKS_MAX + 3)) return false;
    Census census;
    census_start(&census, world);
    uint64_t played = play(world, &history, &census, ruleset->script ? GAME_TICKS : TICKS);
    *hash = ruleset->script ? hash_word(played, world->script_failures) : played;
    if (ruleset->script) printf("failed calls %" PRIu64 "\n", world->script_failures);
    // Only the ability that is meant to may fail.
    bool complete = ruleset->script ? world->script_failures > 0 && world->script_failures < GAME_TICKS / 4
                                    : census_report(&census);
    history_free(&history);
    world_destroy(world);
    level_destroy(level);
    ruleset_destroy(ruleset);
    return complete;
}

static const char *read_game(void *context, const char *module, const char **problem) {
    static const char SOURCE[] = {
#include "game.lua.inc"
        0};
    (void)context, (void)module, (void)problem;
    return SOURCE;
}

int main(void) {
    char problem[GAME_PROBLEM_SIZE];
    uint64_t stock = 0, scripted = 0;
    bool complete = run_match(stock_ruleset_create(), &stock);
    complete &= run_match(game_ruleset_from_files(&(GameFiles){.read = read_game}, problem), &scripted);
    printf("%s\nhash %016" PRIx64 " %016" PRIx64 "\n", problem, stock, scripted);
    return !complete;
}
