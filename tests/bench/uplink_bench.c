// uplink_bench [LOSS_PERCENT [JITTER_MS]]: 48 newcomers fetch a level of 3 MB through an uplink of 20 Mbit/s,
// beside 8 who play at 40 ms. Then the level changes under 32 of them.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "clock.h"
#include "math/hash.h"
#include "support/operated.h"
#include "support/scratch.h"
#include "support/udp_relay.h"

enum { PLAYERS = 8, NEWCOMERS = 48, CHANGERS = 32, SAMPLES_MAX = 1 << 16 };

// Boxes at random take many bytes for their triangles, so the clients here spend little time building.
static const char *heavy_level(const char *name, uint64_t seed) {
    const char *path = scratch_text(name, "");
    FILE *file = fopen(path, "w");
    Random random = {seed};
    fputs("{\"spawns\": [{\"position\": [0, 2, 0]}], \"boxes\": [{\"size\": [90, 1, 90]}", file);
    for (int box = 0; box < 42000; box++) {
        static const char *const KEYS[] = {", {\"position", ", \"size", ", \"rotation"};
        for (int key = 0; key < 3; key++)
            fprintf(file, "%s\": [%.17g, %.17g, %.17g]", KEYS[key],
                    random_between(&random, 100, key ? 101 : 9000),
                    random_between(&random, 100, key ? 101 : 9000),
                    random_between(&random, 100, key ? 101 : 9000));
        fputc('}', file);
    }
    fputs("]}", file);
    fclose(file);
    return path;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double mean_round_trip_ms(const Operated *server) {
    double sum = 0;
    for (uint32_t i = 0; i < PLAYERS; i++)
        sum += stats_of(server->clients[i]).round_trip;
    return 1000 * sum / PLAYERS;
}

// Samples the players until that many have joined, or for that long.
static void watch(Operated *server, const char *what, double joins, double seconds_max) {
    static double samples[SAMPLES_MAX];
    uint32_t count = 0;
    double began = swarm_clock();
    while (count < SAMPLES_MAX && swarm_clock() < began + seconds_max &&
           metric(server, "joins_total") < joins) {
        operated_play_for(server, 0.05);
        samples[count++] = mean_round_trip_ms(server);
    }
    qsort(samples, count, sizeof *samples, by_value);
    printf("%-12s %5.1f s; round trip: median %.0f ms, 99th percentile %.0f, most %.0f\n", what,
           swarm_clock() - began, samples[count / 2], samples[count * 99 / 100], samples[count - 1]);
}

// Each in a process of its own, or they would share one download.
static void start_bots(uint16_t port, pid_t *bots, int count) {
    for (int i = 0; i < count; i++)
        bots[i] = process_start("/usr/bin/nice " PROGRAM_DIR
                                "/grapnel-bots --connect 127.0.0.1:%u --count 1 --light 1"
                                " --behavior idle --quiet --seed %d",
                                port, i)
                      ->pid;
}

static double count_drops(Operated *server) {
    return strtod(shell("grep -c -e dropped -e 'came back' -e ' left' %s || true", server->process.err_path),
                  NULL);
}

int main(int argc, char **argv) {
    LinkConditions link = {.delay = 0.02,
                           .loss = argc > 1 ? strtod(argv[1], NULL) / 100 : 0,
                           .jitter = argc > 2 ? strtod(argv[2], NULL) / 1000 : 0};
    char flags[PATH_SIZE];
    snprintf(flags, sizeof flags, "--level %s", heavy_level("first.json", 1));
    printf("%s", shell(PROGRAM_DIR "/grapnel-server --check %s", flags));
    Operated *server = operated_start("data", flags);
    UdpRelay relay = udp_relay_start_narrow(server->port, link, 20e6);
    gn_level_cache *cache = gn_level_cache_create();
    for (int i = 0; i < PLAYERS; i++)
        operated_connect(server, relay.port, (gn_client_options){.level_cache = cache});
    watch(server, "the first", PLAYERS, 120);
    operated_play_for(server, 3);
    watch(server, "at rest", INFINITY, 3);

    pid_t bots[NEWCOMERS];
    start_bots(relay.port, bots, NEWCOMERS);
    watch(server, "newcomers", PLAYERS + NEWCOMERS, 300);
    printf("%.0f of %d newcomers play, and %.0f dropped\n", metric(server, "joins_total") - PLAYERS,
           NEWCOMERS, count_drops(server));

    for (int i = CHANGERS - PLAYERS; i < NEWCOMERS; i++)
        kill(bots[i], SIGINT);
    operated_play_for(server, 8);
    double drops = count_drops(server), began = swarm_clock();
    admin(server, 0, "level %s", heavy_level("second.json", 2));
    do
        operated_play_for(server, 1);
    while (strstr(api_ask(server, "status", NULL).body, "\"loading\"") && swarm_clock() < began + 300);
    printf("a change of level took %.0f s, and %.0f of %d dropped\n", swarm_clock() - began,
           count_drops(server) - drops, CHANGERS);
    udp_relay_stop(relay);
    return operated_stop(server, SIGTERM);
}
