// What a thousand things at rest add to a room's tick. Two rooms of swinging bots run in turns on the fake
// network, one with the things and one without, and only the rooms' ticks are timed. The things hang over the
// streets, where the bots pass near them; they are pickups that refuse everyone, and turrets.
#include <stdio.h>

#include "support/arena.h"
#include "support/cpu_clock.h"
#include "support/fake_match.h"
#include "support/games.h"
#include "support/tape.h"

enum { PLAYERS = 64, THINGS = 1000, ROUNDS = 60 };

static FakeMatch *open_city(const Ruleset *game, uint32_t things, Recorder *recorder) {
    RoomOptions options = fake_room_options();
    options.tuning = tuning_default(game);
    options.recorder = recorder;
    Level *city = fake_level_open("city", &options.tuning);
    Aabb bounds = city->bounds;
    Random random = {1};
    for (uint32_t i = 0; i < things; i++)
        source_place_thing(&city->source, i % 4 ? "medkit" : "turret",
                           vec3(random_between(&random, bounds.min.x, bounds.max.x),
                                random_between(&random, 1, 30),
                                random_between(&random, bounds.min.z, bounds.max.z)));
    FakeMatch *match = fake_match_create(city, &options, 1);
    for (uint32_t i = 0; i < PLAYERS; i++)
        fake_match_add_bot(match, link_of(60, 0, 0), BEHAVIOR_SWING, CHEAT_NONE);
    fake_match_settle(match);
    fake_match_run(match, 8);
    return match;
}

static void start_clock(FakeMatch *match) {
    *(double *)match->data -= cpu_clock();
}

static void stop_clock(FakeMatch *match) {
    *(double *)match->data += cpu_clock();
}

int main(void) {
    Ruleset *game = game_of("thing('medkit', {size = 0.6, take = function() return false end})\n"
                            "thing('turret', {size = 1.5, solid = true, health = 300})");
    puts("| Room of 64 | µs a tick | With 1,000 things at rest |\n|---|---|---|");
    for (int is_recorded = 0; is_recorded < 2; is_recorded++) {
        static Tape tapes[2];
        double seconds[2] = {0};
        FakeMatch *matches[2];
        for (uint32_t i = 0; i < 2; i++) {
            matches[i] = open_city(game, i * THINGS, is_recorded ? tape_start(&tapes[i], 600) : NULL);
            matches[i]->data = &seconds[i];
            matches[i]->before_tick = start_clock;
            matches[i]->after_tick = stop_clock;
        }
        for (uint32_t round = 0; round < 2 * ROUNDS; round++)
            fake_match_run(matches[round % 2], 0.5);
        printf("| %s | %.0f | %.3f times |\n", is_recorded ? "Recorded" : "Not recorded",
               1e6 * seconds[0] / (30 * ROUNDS), seconds[1] / seconds[0]);
        for (uint32_t i = 0; i < 2; i++) {
            fake_match_destroy(matches[i]);
            if (is_recorded) tape_free(&tapes[i]);
        }
    }
    ruleset_destroy(game);
    return 0;
}
