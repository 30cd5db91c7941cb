// grapnel-bots: flags, progress and the closing report.
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "content/json_writer.h"
#include "content/options.h"
#include "content/text.h"
#include "swarm.h"

typedef struct {
    const char *connect, *password, *token, *room, *server_key;
    int32_t count, seed, behavior, cheat, loss_burst;
    double seconds, latency, jitter, loss;
    bool json, quiet;
} Flags;

static const char *const CHEATS[] = {"none",      "speed",       "far_hook",         "air_hook",
                                     "wall_hook", "rope_length", "backdate_release", "rapid_fire",
                                     "rewind",    NULL};

static const Option OPTIONS[] = {
    {"connect", OPTION_TEXT, offsetof(Flags, connect), "127.0.0.1:7777", "HOST:PORT", "The server"},
    {"password", OPTION_TEXT, offsetof(Flags, password), NULL, "TEXT", "The server's password"},
    {"token", OPTION_TEXT, offsetof(Flags, token), NULL, "TEXT", "A connect token, which lets in one bot"},
    {"room", OPTION_TEXT, offsetof(Flags, room), NULL, "NAME", "Otherwise the fullest that has space"},
    {"server-key", OPTION_TEXT, offsetof(Flags, server_key), NULL, "HEX",
     "Play only on the server that has this key"},
    {"count", OPTION_INTEGER, offsetof(Flags, count), "16", "N", "Bots, each with its own socket", 1, 4000},
    {"seconds", OPTION_NUMBER, offsetof(Flags, seconds), "0", "S",
     "Time from launch to the report; 0 runs until Ctrl-C", 0, 1e7},
    {"seed", OPTION_INTEGER, offsetof(Flags, seed), "1", "N", "For their choices and their links", 0,
     INT32_MAX},
    {"behavior", OPTION_CHOICE, offsetof(Flags, behavior), "mixed", "KIND", "What they do",
     .choices = BEHAVIOR_NAMES},
    {"cheat", OPTION_CHOICE, offsetof(Flags, cheat), "none", "KIND", "How they cheat, on every attempt",
     .choices = CHEATS},
    {"latency", OPTION_NUMBER, offsetof(Flags, latency), "0", "MS", "Added round trip", 0, 2000},
    {"jitter", OPTION_NUMBER, offsetof(Flags, jitter), "0", "MS",
     "Spread of each message's delay, in each direction", 0, 2000},
    {"loss", OPTION_NUMBER, offsetof(Flags, loss), "0", "PERCENT", "Messages lost, in each direction", 0,
     100},
    {"loss-burst", OPTION_INTEGER, offsetof(Flags, loss_burst), "1", "N", "Messages lost in a row each time",
     1, 100},
    {"json", OPTION_SWITCH, offsetof(Flags, json), NULL, NULL, "Report as one JSON object"},
    {"quiet", OPTION_SWITCH, offsetof(Flags, quiet), NULL, NULL, "Show no progress"},
    {0},
};

static const Program PROGRAM = {
    .name = "grapnel-bots",
    .usage = "[OPTIONS]",
    .options = OPTIONS,
    .summary = "Plays on a Grapnel server with predicting bots, and reports how it went.",
    .epilogue = "The exit status is 1 if any bot failed to get in or lost its connection.",
};

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
    interrupted = number;
}

static double percent(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void show_progress(const SwarmTotals *totals, double elapsed, bool terminal) {
    const gn_stats *sums = &totals->sums;
    fprintf(stderr,
            "%s%4.0f s  %u/%u playing, %" PRIu64 " hooks, %.1f km, %" PRIu64
            " corrections, %.0f ms round trip%s",
            terminal ? "\r\033[K" : "", elapsed, totals->playing, totals->bots, sums->hooks_accepted,
            sums->distance / 1000, sums->corrections, sums->round_trip * 1000, terminal ? "" : "\n");
}

static void print_summary(const SwarmTotals *totals, double elapsed) {
    const gn_stats *sums = &totals->sums;
    double bot_seconds = elapsed * (totals->connected ? totals->connected : 1);
    printf("Bots         %u of %u got to play in %.1f s, with %u disconnects\n", totals->connected,
           totals->bots, elapsed, totals->disconnects);
    if (!totals->connected) return;
    printf("Corrections  %" PRIu64 " in %" PRIu64 " ticks (%.3f%%): %" PRIu64 " missing input, %" PRIu64
           " refused claim, %" PRIu64 " mismatch\n",
           sums->corrections, sums->ticks, percent(sums->corrections, sums->ticks),
           sums->corrections_missing_input, sums->corrections_refused_claim, sums->corrections_mismatch);
    printf("Hooks        %" PRIu64 " accepted, %" PRIu64 " refused\n", sums->hooks_accepted,
           sums->hooks_refused);
    printf("Travel       %.1f km, or %.1f m/s a bot\n", sums->distance / 1000, sums->distance / bot_seconds);
    printf("Snapshots    %" PRIu64 ", with %" PRIu64 " entity updates\n", sums->snapshots,
           sums->entities_seen);
    printf("Traffic      %.1f kB/s down and %.1f up a bot\n", (double)sums->bytes_down / 1000 / bot_seconds,
           (double)sums->bytes_up / 1000 / bot_seconds);
    printf("Link         %.0f ms round trip, %.0f ms jitter, %.1f%% loss, %.1f ticks of input buffer\n",
           sums->round_trip * 1000, sums->jitter * 1000, sums->loss * 100, sums->input_buffer);
}

static void print_json(const SwarmTotals *totals, double elapsed) {
    const gn_stats *sums = &totals->sums;

    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {
        {"bots", totals->bots},
        {"connected", totals->connected},
        {"disconnects", totals->disconnects},
        {"resumes", sums->resumes},
        {"ticks", sums->ticks},
        {"corrections", sums->corrections},
        {"snapshots", sums->snapshots},
        {"entities_seen", sums->entities_seen},
        {"hooks_accepted", sums->hooks_accepted},
        {"hooks_refused", sums->hooks_refused},
        {"bytes_down", sums->bytes_down},
        {"bytes_up", sums->bytes_up},
    };

    JsonWriter json = {.out = stdout};
    json_open_object(&json, NULL);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_put_integer(&json, counts[i].key, (int64_t)counts[i].value);
    json_open_object(&json, "corrections_by_cause");
    json_put_integer(&json, "missing_input", (int64_t)sums->corrections_missing_input);
    json_put_integer(&json, "refused_claim", (int64_t)sums->corrections_refused_claim);
    json_put_integer(&json, "mismatch", (int64_t)sums->corrections_mismatch);
    json_close_object(&json);
    json_put_number(&json, "distance", sums->distance);
    json_put_number(&json, "seconds", elapsed);
    json_put_number(&json, "round_trip_ms", sums->round_trip * 1000);
    json_put_number(&json, "jitter_ms", sums->jitter * 1000);
    json_put_number(&json, "loss_percent", sums->loss * 100);
    json_put_number(&json, "input_buffer_ticks", sums->input_buffer);
    json_close_object(&json);
}

static void play(Swarm *swarm, const Flags *flags, double start) {
    double end = flags->seconds > 0 ? start + flags->seconds : INFINITY, show_at = start + 1;
    bool terminal = isatty(STDERR_FILENO);
    while (!interrupted && swarm_clock() < end) {
        swarm_run_until(swarm, min_of(swarm_clock() + 0.25, end));
        SwarmTotals totals = swarm_totals(swarm);
        if (totals.closed == totals.bots) break;
        if (flags->quiet || swarm_clock() < show_at) continue;
        show_progress(&totals, swarm_clock() - start, terminal);
        show_at += terminal ? 1 : 5;
    }
    if (terminal) fputs("\r\033[K", stderr);
}

static void explain(const SwarmTotals *totals, const char *address) {
    const char *problem = totals->first_problem;
    if (!problem && totals->connected < totals->bots)
        problem = totals->sums.bytes_down ? "time ran out before every bot got in"
                                          : "no server answered at that address";
    char printable[300];
    text_printable(printable, sizeof printable, address);
    if (problem) fprintf(stderr, "grapnel-bots: %s: %s\n", printable, problem);
}

static void allow_many_sockets(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static int run(const Flags *flags) {
    double start = swarm_clock();
    allow_many_sockets();
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    Swarm *swarm = swarm_create(&(SwarmOptions){
        .address = flags->connect,
        .password = flags->password,
        .token = flags->token,
        .room = flags->room,
        .server_key = flags->server_key,
        .count = (uint32_t)flags->count,
        .seed = (uint64_t)flags->seed,
        .behavior = (Behavior)flags->behavior,
        .cheat = (gn_cheat)flags->cheat,
        .link = {sizeof(gn_link_conditions), .loss_burst = (uint32_t)flags->loss_burst,
                 .round_trip = flags->latency / 1000, .jitter = flags->jitter / 1000,
                 .loss = flags->loss / 100},
    });
    if (!swarm) {
        fputs("grapnel-bots: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    play(swarm, flags, start);
    SwarmTotals totals = swarm_totals(swarm);
    (flags->json ? print_json : print_summary)(&totals, swarm_clock() - start);
    fflush(stdout);
    explain(&totals, flags->connect);
    swarm_destroy(swarm);
    return totals.connected == totals.bots && totals.disconnects == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    Flags flags = {0};
    Options options;
    Error error;
    OptionsResult result = options_parse(&PROGRAM, argc, argv, &flags, &options, &error);
    if (result == OPTIONS_RUN && !gn_address_is_valid(flags.connect)) {
        error_set(&error, "--connect: \"%s\" is not HOST or HOST:PORT, with a port from 1 to 65535",
                  flags.connect);
        result = OPTIONS_BAD;
    }
    if (result == OPTIONS_BAD) fprintf(stderr, "grapnel-bots: %s\n", error.message);
    int status = result == OPTIONS_RUN ? run(&flags) : result == OPTIONS_BAD ? EXIT_BAD_INPUT : EXIT_SUCCESS;
    options_free(&options);
    return status;
}
