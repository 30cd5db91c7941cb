// What the five sample abilities cost. `mash` bots play on the fake network, and their inputs are then played
// again into bare worlds, under the clock: with the game, with a game that declares nothing, and with none.
#include <stdio.h>
#include <string.h>

#include "support/cpu_clock.h"
#include "support/fake_match.h"
#include "support/games.h"

enum { PLAYERS = 64, TICK_RATE = 60, TICKS = 30 * TICK_RATE, ROUNDS = 7 };

static Input inputs[TICKS][PLAYERS];
static uint32_t recorded;

static void note_inputs(FakeMatch *match) {
    memcpy(inputs[recorded++], match->room->inputs, sizeof *inputs);
}

// A collection comes on the same tick in every round, and the machine's own hiccups do not. So each tick
// keeps its quickest time.
static void play(const Level *level, const Ruleset *ruleset, double quickest[TICKS]) {
    Tuning tuning = tuning_default(ruleset);
    World *world = world_create(&(WorldOptions){level, &tuning, TICK_RATE, PLAYERS});
    while (world && world_add_player(world))
        continue;
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        double start = cpu_clock();
        world_step(world, inputs[tick]);
        double micros = 1e6 * (cpu_clock() - start) / PLAYERS;
        if (quickest[tick] == 0 || micros < quickest[tick]) quickest[tick] = micros;
    }
    world_destroy(world);
}

int main(void) {
    static const char *const NAMES[] = {"No game", "A game with no ability", "The five samples"};
    static double times[COUNT_OF(NAMES)][TICKS];
    Ruleset *rulesets[] = {stock_ruleset_create(), game_of("button('unused')"), game_built_in("moves")};
    RoomOptions options = fake_room_options();
    options.tuning = tuning_default(rulesets[2]);
    FakeMatch *match = fake_match_open("city", &options, 1);
    for (uint32_t i = 0; i < PLAYERS; i++)
        fake_match_add_bot(match, link_of(60, 0, 0), BEHAVIOR_MASH, CHEAT_NONE);
    fake_match_settle(match);
    match->after_tick = note_inputs;
    fake_match_run(match, (double)TICKS / TICK_RATE);

    for (size_t i = 0; i < ROUNDS * COUNT_OF(NAMES); i++)
        play(match->level, rulesets[i % COUNT_OF(NAMES)], times[i % COUNT_OF(NAMES)]);
    puts("| Ruleset | µs per player per tick | Over no game | The slowest tick after the first second "
         "|\n|---|---|---|---|");
    double means[COUNT_OF(NAMES)] = {0};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        double slowest = 0;
        for (uint32_t tick = 0; tick < TICKS; tick++) {
            means[i] += times[i][tick] / TICKS;
            if (tick >= TICK_RATE) slowest = max_of(slowest, times[i][tick]);
        }
        printf("| %s | %.2f | %.2f times | %.2f times the mean |\n", NAMES[i], means[i], means[i] / means[0],
               slowest / means[i]);
    }
    printf("\nFive abilities add %.2f µs. Target: at most 3.\n", means[2] - means[0]);
    fake_match_destroy(match);
    for (size_t i = 0; i < COUNT_OF(rulesets); i++)
        ruleset_destroy(rulesets[i]);
    return 0;
}
