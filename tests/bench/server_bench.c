// The real server on one core, and 64 bots on real sockets on the other, beside a bare ENet echo.
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/enet_echo.h"
#include "support/fake_match.h"
#include "support/process.h"
#include "support/udp_relay.h"
#include "swarm.h"

enum { PLAYERS = 64, TICK_RATE = 60, JOIN_SECONDS_MAX = 60, WARM_UP_SECONDS = 3 };

typedef struct {
    const char *title, *level;
    Behavior behavior;
    double round_trip_ms, jitter_ms, loss_percent;
    bool relayed;
    uint32_t loss_burst;
} Run;

static SwarmTotals fill(Swarm *swarm) {
    double give_up = swarm_clock() + JOIN_SECONDS_MAX;
    while (swarm_totals(swarm).playing < PLAYERS && swarm_clock() < give_up)
        swarm_run_until(swarm, swarm_clock() + 0.1);
    swarm_run_until(swarm, swarm_clock() + WARM_UP_SECONDS);
    return swarm_totals(swarm);
}

// Corrections and disconnects count from the moment of joining; the rest, once all are in.
static bool measure(const Run *run, double seconds, double echo) {
    char text[4200];
    snprintf(text, sizeof text, "--level %s", run->level);
    uint16_t port;
    Process *server = server_start(text, &port);
    process_pin(server->pid, 0);
    SwarmOptions options = {text, PLAYERS, 1, run->behavior, .link = {sizeof options.link}};
    LinkConditions link = link_of(run->round_trip_ms, run->jitter_ms, run->loss_percent);
    link.loss_burst = run->loss_burst;
    UdpRelay relay = run->relayed ? udp_relay_start(port, link) : (UdpRelay){0, port};
    if (run->relayed)
        process_pin(relay.pid, 0);
    else
        options.link.round_trip = run->round_trip_ms / 1000;
    snprintf(text, sizeof text, "127.0.0.1:%u", relay.port);

    Swarm *swarm = swarm_create(&options);
    gn_stats before = fill(swarm).sums;
    double start = swarm_clock(), server_cpu = process_cpu_seconds(server->pid),
           bots_cpu = process_cpu_seconds(getpid());
    swarm_run_until(swarm, start + seconds);
    double player_ticks = (swarm_clock() - start) * TICK_RATE * PLAYERS;
    server_cpu = (process_cpu_seconds(server->pid) - server_cpu) / player_ticks;
    bots_cpu = (process_cpu_seconds(getpid()) - bots_cpu) / player_ticks;
    SwarmTotals end = swarm_totals(swarm);
    swarm_destroy(swarm);
    if (run->relayed) udp_relay_stop(relay);
    process_stop(server, SIGTERM);

    double snapshots = (double)(end.sums.snapshots - before.snapshots);
    bool sound = end.playing == PLAYERS && !end.disconnects &&
                 fabs(snapshots / player_ticks - (1 - run->loss_percent / 100)) < 0.01;
    printf("| %s | %.1f | %.2f | %.1f | %.2f | %.1f | %.3f%% | %llu of %llu |%s\n", run->title,
           server_cpu * 1e6, server_cpu / echo, bots_cpu * 1e6,
           (double)(end.sums.bytes_down - before.bytes_down) / snapshots / (PLAYERS - 1),
           (double)(end.sums.entities_seen - before.entities_seen) / snapshots,
           100.0 * (double)end.sums.corrections / (double)end.sums.ticks,
           (unsigned long long)end.sums.hooks_refused,
           (unsigned long long)end.sums.hooks_accepted + end.sums.hooks_refused,
           sound ? "" : " VOID: bots or snapshots went missing");
    return sound;
}

static double idle_share(void) {
    uint16_t port;
    Process *server = server_start("", &port);
    double cpu = process_cpu_seconds(server->pid), start = swarm_clock();
    sleep(3);
    double share = (process_cpu_seconds(server->pid) - cpu) / (swarm_clock() - start);
    process_stop(server, SIGTERM);
    return share;
}

int main(int argc, char **argv) {
    static char mesh[4096];
    static const Run RUNS[] = {
        {"swing, city", "city", BEHAVIOR_SWING},
        {"swing, city, 100 ms", "city", BEHAVIOR_SWING, 100},
        {"swing, dungeon.obj", mesh, BEHAVIOR_SWING},
        {"mixed, city", "city", BEHAVIOR_MIXED},
        {"swing, city, bad relay", "city", BEHAVIOR_SWING, 150, 30, 5, true},
        {"ride, city, bad relay", "city", BEHAVIOR_RIDE, 150, 30, 5, true},
        {"swing, city, bad relay, losses in fours", "city", BEHAVIOR_SWING, 150, 30, 5, true, 4},
        {"ride, city, bad relay, losses in fours", "city", BEHAVIOR_RIDE, 150, 30, 5, true, 4},
    };
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 15;
    size_t count = argc > 2 ? strtoul(argv[2], NULL, 10) : COUNT_OF(RUNS);
    if (!(seconds >= 1 && seconds <= 600) || count > COUNT_OF(RUNS)) {
        fprintf(stderr,
                "Usage: ./dev bench [SECONDS [ROWS]], with 1 to 600 seconds a row and up to %zu rows\n",
                COUNT_OF(RUNS));
        return 2;
    }
    const char *meshes = getenv("GRAPNEL_TEST_MESHES");
    if (meshes && *meshes) snprintf(mesh, sizeof mesh, "%s/dungeon.obj", meshes);
    setvbuf(stdout, NULL, _IOLBF, 0);
    process_pin(0, 1);

    double echo = enet_echo_cost(PLAYERS, seconds);
    printf("Bare ENet echo: %.1f µs of CPU per client per tick. Idle server: %.2f%% of a core.\n\n",
           echo * 1e6, 100 * idle_share());
    puts("| 64 bots | Server µs per player per tick | Times the echo | µs per bot per tick | Bytes per other "
         "player | Updates per snapshot | Ticks corrected | Hooks refused |");
    puts("|---|---|---|---|---|---|---|---|");
    bool sound = !isnan(echo);
    for (size_t i = 0; i < count; i++)
        if (RUNS[i].level[0]) sound &= measure(&RUNS[i], seconds, echo);
    return sound ? 0 : 1;
}
