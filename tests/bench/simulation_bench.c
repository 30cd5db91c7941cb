// The simulation's part of a server's tick. `mixed` bots play a match on the fake network, and its inputs
// are then played again into a bare world, under the clock.
#include <stdio.h>
#include <string.h>

#include "simulation/predicted_set.h"
#include "simulation/simulation.h"
#include "support/cpu_clock.h"
#include "support/fake_match.h"
#include "support/tiled_level.h"
#include "support/world_hash.h"
#include "world/ruleset.h"

enum { TICK_RATE = 60, WARM_UP_TICKS = 5 * TICK_RATE, ROUNDS = 5, FLUSH_BYTES = 8 << 20, CACHE_LINE = 64 };

typedef struct {
    uint32_t players, columns, rows;
    Level *level;
    uint32_t ticks, history_depth;
    Input *inputs;    // a row for each tick
    uint32_t *joined; // by each tick
    uint64_t hash;    // at the end
    double warm[ROUNDS], cold[ROUNDS];
} Recording;

static void note_tick(FakeMatch *match) {
    Recording *recording = match->data;
    memcpy(&recording->inputs[(size_t)recording->ticks * recording->players], match->room->inputs,
           recording->players * sizeof(Input));
    recording->joined[recording->ticks++] = match->world->pools[KIND_PLAYER].used;
}

static void record(Recording *recording, const Level *city, uint32_t ticks) {
    RoomOptions options = fake_room_options();
    options.size = recording->players;
    options.snapshot_rate = 20;
    FakeMatch *match = fake_match_create(level_tiled(city, recording->columns, recording->rows), &options, 1);
    recording->inputs = calloc((size_t)ticks * recording->players, sizeof(Input));
    recording->joined = calloc(ticks, sizeof(uint32_t));
    if (!recording->inputs || !recording->joined) abort();
    match->data = recording;
    match->after_tick = note_tick;
    for (uint32_t i = 0; i < recording->players; i++)
        fake_match_add_bot(match, link_of(60, 0, 0), BEHAVIOR_MIXED, CHEAT_NONE);
    fake_match_run(match, (double)ticks / TICK_RATE);
    recording->history_depth = match->room->history->depth;
    recording->hash = world_hash(match->world);
    fake_match_destroy(match);
}

// As the network's work and the other rooms do to a core's own caches between two ticks.
static void flush_caches(void) {
    static volatile uint8_t bytes[FLUSH_BYTES];
    for (size_t i = 0; i < FLUSH_BYTES; i += CACHE_LINE)
        bytes[i]++;
}

static void run_tick(World *world, History *history, Input *inputs) {
    world_step(world, inputs);
    history_record(history);
    FOR_EACH_ENTITY (player, world, KIND_PLAYER) {
        PredictedSet set = predicted_set(world, player);
        predicted_set_checksum(world, &set);
    }
}

// Microseconds per player per tick, or NaN if it did not turn out as the match did.
static double play(const Recording *recording, bool cold) {
    Tuning tuning = stock_tuning();
    World *world = world_create(&(WorldOptions){recording->level, &tuning, TICK_RATE, recording->players});
    History history;
    if (!world || !history_init(&history, world, recording->history_depth)) abort();
    double seconds = 0, player_ticks = 0;
    for (uint32_t tick = 0; tick < recording->ticks; tick++) {
        while (world->pools[KIND_PLAYER].used < recording->joined[tick])
            world_add_player(world);
        if (cold) flush_caches();
        double start = cpu_clock();
        run_tick(world, &history, &recording->inputs[(size_t)tick * recording->players]);
        if (tick < WARM_UP_TICKS) continue;
        seconds += cpu_clock() - start;
        player_ticks += recording->joined[tick];
    }
    bool same = world_hash(world) == recording->hash;
    history_free(&history);
    world_destroy(world);
    return same ? 1e6 * seconds / player_ticks : NAN;
}

int main(int argc, char **argv) {
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 10;
    if (argc > 2 || !(seconds >= 1 && seconds <= 120)) {
        fputs("Usage: ./dev bench simulation [SECONDS], with 1 to 120 seconds of play\n", stderr);
        return 2;
    }
    Recording rooms[] = {{64, 1, 1}, {100, 1, 1}, {1000, 5, 2}}, *end = rooms + COUNT_OF(rooms);
    Tuning tuning = stock_tuning();
    Level *city = fake_level_open("city", &tuning);
    for (Recording *room = rooms; room < end; room++) {
        record(room, city, WARM_UP_TICKS + (uint32_t)(seconds * TICK_RATE));
        room->level = level_tiled(city, room->columns, room->rows);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (Recording *room = rooms; room < end; room++) {
            room->warm[round] = play(room, false);
            room->cold[round] = play(room, true);
        }
    }
    puts("| Players | Cities | µs per player per tick | With cold caches |\n|---|---|---|---|");
    for (Recording *room = rooms; room < end; room++) {
        printf("| %u | %u | %.2f | %.2f |\n", room->players, room->columns * room->rows,
               median_of(room->warm, ROUNDS), median_of(room->cold, ROUNDS));
        free(room->inputs);
        free(room->joined);
        level_destroy(room->level);
    }
    level_destroy(city);
    double warm = median_of(rooms[2].warm, ROUNDS) / median_of(rooms[1].warm, ROUNDS);
    double cold = median_of(rooms[2].cold, ROUNDS) / median_of(rooms[1].cold, ROUNDS);
    printf("\nFrom 100 to 1,000 players, the cost of each grows %.2f times, and %.2f with cold caches. "
           "Target: at most 2.\n",
           warm, cold);
    bool sound = !isnan(warm + cold + rooms[0].warm[0]);
    if (!sound) puts("VOID: a world did not end as its match did");
    return sound ? 0 : 1;
}
