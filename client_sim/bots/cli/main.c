// grapnel-bots: its flags, and the course of a run.
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/options.h"
#include "report.h"
#include "rules/game_folder.h"
#include "text/plain_text.h"

typedef struct {
    const char *connect, *password, *token, *room, *server_key, *game;
    int32_t count, light, threads, seed, behavior, cheat, loss_burst;
    double seconds, ramp, latency, jitter, loss, skill;
    Thresholds max;
    bool json, quiet;
} Flags;

static const char *const CHEATS[] = {
    "none",       "speed",  "far_hook", "air_hook", "wall_hook", "rope_length", "backdate_release",
    "rapid_fire", "rewind", "ammo",     "reload",   "switch",    "reach",       NULL};

static const Option OPTIONS[] = {
    {"connect", OPTION_TEXT, offsetof(Flags, connect), "127.0.0.1:7777", "HOST:PORT", "The server"},
    {"password", OPTION_TEXT, offsetof(Flags, password), NULL, "TEXT", "The server's password"},
    {"token", OPTION_TEXT, offsetof(Flags, token), NULL, "TEXT", "A connect token, which lets in one bot"},
    {"room", OPTION_TEXT, offsetof(Flags, room), NULL, "NAME", "Otherwise the fullest that has space"},
    {"server-key", OPTION_TEXT, offsetof(Flags, server_key), NULL, "HEX",
     "Play only on the server that has this key"},
    {"count", OPTION_INTEGER, offsetof(Flags, count), "16", "N", "Bots, each with its own socket", 1, 4000},
    {"light", OPTION_INTEGER, offsetof(Flags, light), "0", "N",
     "How many of them move but see nobody, which is cheaper", 0, 4000},
    {"threads", OPTION_INTEGER, offsetof(Flags, threads), "1", "N", "Threads that share the bots", 1,
     SWARM_THREADS_MAX},
    {"ramp", OPTION_NUMBER, offsetof(Flags, ramp), "0", "S", "Start them evenly over this time", 0, 1e6},
    {"seconds", OPTION_NUMBER, offsetof(Flags, seconds), "0", "S",
     "Time from launch to the report; 0 runs until Ctrl-C", 0, 1e7},
    {"seed", OPTION_INTEGER, offsetof(Flags, seed), "1", "N", "For their choices and their links", 0,
     INT32_MAX},
    {"behavior", OPTION_CHOICE, offsetof(Flags, behavior), "mixed", "KIND", "What they do",
     .choices = BEHAVIOR_NAMES},
    {"game", OPTION_TEXT, offsetof(Flags, game), NULL, "NAME|DIR",
     "Play the server's game, by that folder's bot.lua"},
    {"skill", OPTION_NUMBER, offsetof(Flags, skill), "0.5", "N",
     "How well they aim and react in a game, from 0 to 1", 0, 1},
    {"cheat", OPTION_CHOICE, offsetof(Flags, cheat), "none", "KIND", "How they cheat, on every attempt",
     .choices = CHEATS},
    {"latency", OPTION_NUMBER, offsetof(Flags, latency), "0", "MS", "Added round trip", 0, 2000},
    {"jitter", OPTION_NUMBER, offsetof(Flags, jitter), "0", "MS",
     "Spread of each message's delay, in each direction", 0, 2000},
    {"loss", OPTION_NUMBER, offsetof(Flags, loss), "0", "PERCENT", "Messages lost, in each direction", 0,
     100},
    {"loss-burst", OPTION_INTEGER, offsetof(Flags, loss_burst), "1", "N", "Messages lost in a row each time",
     1, 100},
    {"max-join-time", OPTION_NUMBER, offsetof(Flags, max.p99[MEASURE_JOIN]), NULL, "MS",
     "Fail above this time to join (p99)", 0, 1e6},
    {"max-round-trip", OPTION_NUMBER, offsetof(Flags, max.p99[MEASURE_ROUND_TRIP]), NULL, "MS",
     "Fail above this round trip (p99)", 0, 1e6},
    {"max-snapshot-gap", OPTION_NUMBER, offsetof(Flags, max.p99[MEASURE_SNAPSHOT_GAP]), NULL, "MS",
     "Fail above this time between snapshots (p99)", 0, 1e6},
    {"max-swarm-lag", OPTION_NUMBER, offsetof(Flags, max.p99[MEASURE_LAG]), NULL, "MS",
     "Fail above this lateness of the swarm itself (p99)", 0, 1e6},
    {"max-corrections", OPTION_NUMBER, offsetof(Flags, max.corrections), NULL, "PERCENT",
     "Fail above this share of ticks corrected", 0, 100},
    {"json", OPTION_SWITCH, offsetof(Flags, json), NULL, NULL, "Report as one JSON object"},
    {"quiet", OPTION_SWITCH, offsetof(Flags, quiet), NULL, NULL, "Show no progress"},
    {0},
};

static const Program PROGRAM = {
    .name = "grapnel-bots",
    .usage = "[OPTIONS]",
    .options = OPTIONS,
    .summary = "Plays on a Grapnel server with predicting bots, and reports how it went.",
    .epilogue = "The exit status is 1 if any bot failed to get in or lost its connection, or a --max "
                "threshold failed.",
};

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
    interrupted = number;
}

static void play(Swarm *swarm, const Flags *flags, double start, Report *report) {
    double end = flags->seconds > 0 ? start + flags->seconds : INFINITY, show_at = start + 1;
    bool terminal = isatty(STDERR_FILENO);
    do {
        swarm_sleep_until(min_of(swarm_clock() + 0.25, end));
        swarm_totals(swarm, &report->totals);
        report->elapsed = swarm_clock() - start;
        if (flags->quiet || swarm_clock() < show_at) continue;
        report_progress(&report->totals, report->elapsed, terminal);
        show_at = swarm_clock() + (terminal ? 0.9 : 4.9);
    } while (!interrupted && swarm_clock() < end && report->totals.closed < report->totals.bots);
    if (terminal) fputs("\r\033[K", stderr);
}

static void print_line(void *context, bool is_error, const char *text) {
    char line[ERROR_SIZE];
    plain_text_copy(line, sizeof line - 1, text);
    fprintf(context, "%s%s\n", is_error ? "grapnel-bots: " : "", line);
}

static bool load_game(Flags *flags, Script *script, Error *error) {
    GameFolder game;
    if (!flags->game) return true;
    if (flags->behavior == BEHAVIOR_MIXED) flags->behavior = BEHAVIOR_PLAY;
    return game_folder_open(&game, flags->game, NULL, error) &&
           (!game.bot[0] || bot_script_load(script, game.bot, (ScriptLog){0}, error));
}

static int run(const Flags *flags, const Script *script) {
    double start = swarm_clock();
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    Swarm *swarm = swarm_create(&(SwarmOptions){
        .address = flags->connect,
        .password = flags->password,
        .token = flags->token,
        .room = flags->room,
        .server_key = flags->server_key,
        .count = (uint32_t)flags->count,
        .light = (uint32_t)flags->light,
        .threads = (uint32_t)flags->threads,
        .ramp = flags->ramp,
        .seed = (uint64_t)flags->seed,
        .behavior = (Behavior)flags->behavior,
        .cheat = (Cheat)flags->cheat,
        .link = {sizeof(gn_link_conditions), .loss_burst = (uint32_t)flags->loss_burst,
                 .round_trip = flags->latency / 1000, .jitter = flags->jitter / 1000,
                 .loss = flags->loss / 100},
        .playbook = {flags->skill, script->source.data ? script : NULL, {print_line, stderr}},
    });
    if (!swarm) {
        fputs("grapnel-bots: out of memory or threads\n", stderr);
        return EXIT_FAILURE;
    }
    static Report report;
    play(swarm, flags, start, &report);
    swarm_destroy(swarm);
    verdict_reach(&report.verdict, &report.totals, &flags->max, report.elapsed);
    (flags->json ? report_json : report_summary)(&report);
    fflush(stdout);
    report_problems(&report, flags->connect);
    return report.verdict.passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool check_flags(const Flags *flags, Error *error) {
    if (!gn_address_is_valid(flags->connect))
        return FAIL(error, "--connect: \"%s\" is not HOST or HOST:PORT, with a port from 1 to 65535",
                    flags->connect);
    if (flags->light > flags->count)
        return FAIL(error, "--light is %d, but may be at most --count, %d", flags->light, flags->count);
    if (flags->seconds > 0 && flags->ramp >= flags->seconds)
        return FAIL(error, "--ramp is %g, but must be less than --seconds, %g, which counts from launch",
                    flags->ramp, flags->seconds);
    return true;
}

int main(int argc, char **argv) {
    Flags flags = {.max.corrections = -1};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        flags.max.p99[measure] = -1;
    Options options;
    Error error;
    OptionsResult result = options_parse(&PROGRAM, argc, argv, &flags, &options, &error);
    Script script = {0};
    if (result == OPTIONS_RUN && !(check_flags(&flags, &error) && load_game(&flags, &script, &error)))
        result = OPTIONS_BAD;
    if (result == OPTIONS_BAD) fprintf(stderr, "grapnel-bots: %s\n", error.message);
    int status = result == OPTIONS_RUN   ? run(&flags, &script)
                 : result == OPTIONS_BAD ? EXIT_BAD_INPUT
                                         : EXIT_SUCCESS;
    script_free(&script);
    options_free(&options);
    return status;
}
