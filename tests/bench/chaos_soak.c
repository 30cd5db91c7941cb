// Runs chaotic matches from a range of seeds, for as long as one likes.
#include <stdio.h>
#include <stdlib.h>

#include "support/chaos.h"

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("Usage: chaos_soak FIRST_SEED COUNT SECONDS_EACH\n", stderr);
        return 2;
    }
    uint64_t first = strtoull(argv[1], NULL, 10), count = strtoull(argv[2], NULL, 10);
    double hours = 0;
    unsigned failures = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        ChaosReport report = chaos_run(seed, strtod(argv[3], NULL));
        hours += report.player_seconds / 3600;
        if (!report.failure.message[0]) continue;
        failures++;
        puts(report.failure.message);
        fflush(stdout);
    }
    printf("%.1f player-hours, %u failures\n", hours, failures);
    return failures != 0;
}
