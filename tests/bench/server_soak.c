// A real, recording server under constant joins, drops and changes of level. Its memory and its descriptors
// must be no higher at the end than they were early on.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "math/scalar.h"
#include "support/process.h"

enum { ROUNDS_PER_ROW = 12, ROUND_SECONDS = 5 };

#define MEMORY_GROWTH_MAX 1.1

// Some bots leave in the middle of a change, and some vanish without a word.
static bool play_round(uint16_t port, uint32_t round) {
    static const char *const LEVELS[] = {"playground", "city", "skies"};
    Process *vanishing =
        process_start("grapnel-bots --connect 127.0.0.1:%u --count 2 --seed %u", port, round);
    Process *staying =
        process_start("grapnel-bots --connect 127.0.0.1:%u --count 10 --seconds %d --seed %u --json", port,
                      ROUND_SECONDS, round);
    process_wait(process_start("grapnel-bots --connect 127.0.0.1:%u --count 10 --seconds 1", port));
    Process *leaving = process_start("grapnel-bots --connect 127.0.0.1:%u --count 10 --seconds 0.3", port);
    bool sound = process_wait(process_start("grapnel-admin level %s", LEVELS[round % COUNT_OF(LEVELS)])) == 0;
    process_wait(leaving);
    process_stop(vanishing, SIGKILL);
    sound &= process_wait(staying) == 0;
    if (!sound) printf("round %u failed: %s\n", round, staying->err);
    return sound;
}

int main(int argc, char **argv) {
    long minutes = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (minutes < 4 || minutes > 1440) {
        fputs("Usage: server_soak MINUTES, from 4 to 1440\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    uint16_t port;
    Process server = *server_start("--rooms 4 --threads 2 --room-size 24 --record --replay-limit 32", &port);
    double memory[2] = {0}, descriptors[2] = {0}; // the most in each half
    uint32_t failures = 0;
    puts("| Minute | Resident MiB | Descriptors |\n|---|---|---|");
    for (uint32_t round = 1; round <= minutes * ROUNDS_PER_ROW; round++) {
        failures += !play_round(port, round);
        bool late = round > minutes * ROUNDS_PER_ROW / 2;
        double resident = process_resident_bytes(server.pid) / (1 << 20),
               open = process_descriptors(server.pid);
        memory[late] = max_of(memory[late], resident);
        descriptors[late] = max_of(descriptors[late], open);
        if (round % ROUNDS_PER_ROW == 0)
            printf("| %u | %.1f | %.0f |\n", round / ROUNDS_PER_ROW, resident, open);
    }
    failures += process_stop(&server, SIGTERM) != 0;
    printf("Most in each half: %.1f and %.1f MiB, %.0f and %.0f descriptors. %u failures.\n", memory[0],
           memory[1], descriptors[0], descriptors[1], failures);
    // A room that is open holds its replay's file.
    return failures || memory[1] > MEMORY_GROWTH_MAX * memory[0] || descriptors[1] > descriptors[0] + 4;
}
