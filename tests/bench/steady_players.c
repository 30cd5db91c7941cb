// steady_players ADDRESS SECONDS COUNT: the native half of browsers.sh, which prints their stats as JSON.
// client_sim/web/tests/bench/players.ts is the other, and gives the same controls.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "clock.h"
#include "grapnel.h"

enum { PLAYERS_MAX = 64, WARM_UP_SECONDS = 35 };

// It always turns, so no input is like the last, and one that is lost costs a correction.
static gn_controls controls_at(double t) {
    uint32_t buttons = (fmod(t, 3) < 2 ? GN_BUTTON_HOOK : 0) | (fmod(t, 1.3) < 0.1 ? GN_BUTTON_JUMP : 0);
    return (gn_controls){sizeof(gn_controls), buttons, fmod(40 * t, 360), 35, sin(2 * t), 1};
}

static void print_stats(gn_client *const *clients, long count) {
    for (long i = 0; i < count; i++) {
        gn_stats stats = {sizeof stats};
        gn_client_get_stats(clients[i], &stats);
        printf("%s{\"ticks\": %.0f, \"corrections\": %.0f, \"snapshots\": %.0f, \"viewDelay\": %f, "
               "\"roundTrip\": %f, \"transport\": \"UDP\"}",
               i ? ", " : "[", (double)stats.ticks, (double)stats.corrections, (double)stats.snapshots,
               stats.view_delay, stats.round_trip);
    }
    puts("]");
    fflush(stdout);
}

int main(int argc, char **argv) {
    long count = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    if (count < 1 || count > PLAYERS_MAX) return 2;
    gn_client *clients[PLAYERS_MAX];
    for (long i = 0; i < count; i++)
        clients[i] = gn_client_connect(argv[1], NULL);
    double start = swarm_clock(), ends[] = {WARM_UP_SECONDS, WARM_UP_SECONDS + strtod(argv[2], NULL)};
    for (int part = 0; part < 2; part++) {
        for (double t; (t = swarm_clock() - start) < ends[part]; usleep(2000))
            for (long i = 0; i < count; i++) {
                gn_controls controls = controls_at(t + 1.7 * (double)i);
                gn_client_set_controls(clients[i], &controls);
                if (t >= gn_client_next_update(clients[i])) gn_client_update(clients[i], t);
            }
        print_stats(clients, count);
    }
    for (long i = 0; i < count; i++)
        gn_client_destroy(clients[i]);
    return 0;
}
