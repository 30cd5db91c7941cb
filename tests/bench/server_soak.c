// Skyline on a real, recording server, under constant joins, drops and reloads, and one kill -9. Its memory
// and descriptors must be no higher at the end than early on, and all that it said was saved must be there.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "math/scalar.h"
#include "support/operated.h"
#include "support/scratch.h"

enum { ROUNDS_PER_ROW = 3, ROUND_SECONDS = 20 };

#define MEMORY_GROWTH_MAX 1.1

static const char CONFIG[] = "{\"rooms\": 3, \"threads\": 2, \"record\": true, \"replay_limit\": 32,"
                             " \"mode_settings\": {\"warm_up\": 2, \"time_limit\": 6, \"results\": 1}}";

static Operated *start(void) {
    char flags[2048];
    snprintf(flags, sizeof flags, "--game %s --config %s", scratch_path("game"),
             scratch_text("config.json", CONFIG));
    return operated_start("data", flags);
}

static Process *start_bots(const Operated *server, int count, double seconds, uint32_t seed) {
    return process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count %d --seconds %g --seed %u --behavior %s", server->port,
        count, seconds, seed, seed % 2 ? "fight" : "mash");
}

// Some bots leave in the middle of a reload, and some vanish without a word.
static bool play_round(Operated *server, uint32_t round) {
    Process *vanishing = start_bots(server, 2, 0, round),
            *staying = start_bots(server, 7, ROUND_SECONDS, round);
    process_wait(start_bots(server, 5, 0.6 * ROUND_SECONDS, round + 1));
    Process *leaving = start_bots(server, 5, 0.3, round);
    shell("echo 'local _ = %u' >> %s", round, scratch_path("game/moves.lua"));
    admin(server, 0, "reload");
    process_wait(leaving);
    process_stop(vanishing, SIGKILL);
    bool sound = process_wait(staying) == 0;
    if (!sound) printf("round %u failed: %s\n", round, staying->err);
    return sound;
}

static int stop(Operated *server, int signal_number) {
    int status = operated_stop(server, signal_number);
    shell("cat %s >> %s", server->process.err_path, scratch_path("log"));
    return status;
}

// Just as a match's results are being saved.
static Operated *crash(Operated *server) {
    Process *bots = start_bots(server, 12, 0, 1);
    sleep(3);
    shell("tail -n 0 -f %s | { grep -q -m 1 asked_results; kill -9 %d; } & sleep 12",
          server->process.err_path, server->process.pid);
    stop(server, SIGKILL);
    process_stop(bots, SIGKILL);
    return start();
}

static double logged(const char *stage, const char *what) {
    return strtod(shell("awk '$(NF - 1) == \"%s_%s\" {sum += $NF} END {print sum + 0}' %s", stage, what,
                        scratch_path("log")),
                  NULL);
}

// Only the crash may leave a write without its answer.
static bool is_all_there(const char *what, const char *query, const char *filter) {
    double stored = strtod(shell(PROGRAM_DIR "/grapnel-admin --data-dir %s %s | jq -s '%s'",
                                 scratch_path("data"), query, filter),
                           NULL);
    double asked = logged("asked", what), saved = logged("saved", what);
    printf("Of %s, %.0f were asked for, %.0f answered, and %.0f are stored.\n", what, asked, saved, stored);
    return saved > 0 && stored >= saved && stored <= asked;
}

int main(int argc, char **argv) {
    long minutes = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (minutes < 4 || minutes > 1440) {
        fputs("Usage: server_soak MINUTES, from 4 to 1440\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    shell("cd %s && cp -r " SOURCE_DIR "/server/games/skyline game && mv game/mode.lua game/skyline.lua && "
          "cp " SOURCE_DIR "/tests/bench/ledger.lua game/mode.lua",
          scratch_path("."));
    Operated *server = start();
    double memory[2] = {0}, descriptors[2] = {0}; // the most in each half of the time after the crash
    uint32_t failures = 0, rounds = (uint32_t)minutes * ROUNDS_PER_ROW, crash_round = rounds / 6;
    puts("| Minute | Resident MiB | Descriptors |\n|---|---|---|");
    for (uint32_t round = 1; round <= rounds; round++) {
        failures += !play_round(server, round);
        double resident = process_resident_bytes(server->process.pid) / (1 << 20),
               open = process_descriptors(server->process.pid);
        if (round % ROUNDS_PER_ROW == 0)
            printf("| %u | %.1f | %.0f |\n", round / ROUNDS_PER_ROW, resident, open);
        if (round == crash_round) server = crash(server);
        if (round <= crash_round) continue;
        bool late = round > (rounds + crash_round) / 2;
        memory[late] = max_of(memory[late], resident);
        descriptors[late] = max_of(descriptors[late], open);
    }
    failures += stop(server, SIGTERM) != 0;
    server = start();
    failures +=
        !is_all_there("xp", "records export", "[.[0].records[] | select(.key != \"results\").value] | add");
    failures += !is_all_there("results", "events", "length");
    stop(server, SIGTERM);
    printf("Most in each half: %.1f and %.1f MiB, %.0f and %.0f descriptors. %u failures.\n", memory[0],
           memory[1], descriptors[0], descriptors[1], failures);
    // A room that is open holds its replay's file.
    return failures || memory[1] > MEMORY_GROWTH_MAX * memory[0] || descriptors[1] > descriptors[0] + 4;
}
