// Plays a long match through every mechanic, and prints a hash of all its ticks. It needs only shared/, so
// that check.sh can build it for any machine.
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
#include "simulation/simulation.h"
#include "world/history.h"

enum { TICKS = 100000, CHAPTER_TICKS = 2000, PLAYERS = 3 };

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
    return tuning;
}

static uint64_t play(World *world, History *history, Census *census) {
    Input inputs[PLAYERS] = {0};
    for (uint32_t i = 0; i < PLAYERS; i++)
        driver_join(world, i + 1);
    uint64_t hash = HASH_START;
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        if (tick % CHAPTER_TICKS == 0) world->tuning = chapter_tuning(world->ruleset, tick / CHAPTER_TICKS);
        world_step(world, inputs);
        history_record(history);
        census_take(census, world);
        hash = hash_word(hash, world_hash(world));
    }
    return hash;
}

int main(void) {
    Level *level = course_build();
    Ruleset *ruleset = stock_ruleset_create();
    if (!ruleset || ruleset_add(ruleset, &DRIVER_MECHANIC)) return 1;
    Tuning tuning = chapter_tuning(ruleset, 0);
    World *world = world_create(&(WorldOptions){
        .level = level, .tuning = &tuning, .tick_rate = 60, .players = PLAYERS, .first_tick = FIRST_TICK});
    History history;
    if (!world || !history_init(&history, world, DRIVER_LAG_TICKS_MAX + 3)) return 1;
    Census census;
    census_start(&census, world);
    uint64_t hash = play(world, &history, &census);
    bool complete = census_report(&census);
    printf("hash %016" PRIx64 "\n", hash);
    history_free(&history);
    world_destroy(world);
    level_destroy(level);
    ruleset_destroy(ruleset);
    return !complete;
}
