// The rows of `./dev bench` that use real sockets. Each prints a table, with its target beside the figure.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "math/scalar.h"
#include "sockets/tick_chart.h"
#include "sockets/town.h"
#include "support/enet_echo.h"
#include "support/process.h"
#include "swarm.h"

#define MIB (1024.0 * 1024.0)
#define CHART_PATH "docs/plots/tick_time.svg"

static double seconds = 10;
static bool any_void;

static void end_line(const Outcome *outcome) {
    any_void |= outcome->flaw[0] != '\0';
    printf("%s%s\n", outcome->flaw[0] ? " VOID." : "", outcome->flaw);
}

static double run_echo(uint32_t clients) {
    double echo = enet_echo_cost(clients, seconds);
    any_void |= isnan(echo);
    if (isnan(echo))
        printf("Bare ENet echo, %u clients: VOID. Under 99%% of its packets came.\n\n", clients);
    else
        printf("Bare ENet echo, %u clients: %.1f µs of CPU per client per tick.\n\n", clients, echo * 1e6);
    return echo;
}

static void begin_targets(void) {
    puts("\n| Measure | Figure | Target | Result |\n|---|---|---|---|");
}

static void print_target(const char *measure, double figure, double most, bool is_void) {
    printf("| %s | %.2f | at most %g | %s |\n", measure, figure, most,
           is_void || isnan(figure) ? "VOID"
           : figure <= most         ? "met"
                                    : "MISSED");
}

static void begin_trials(void) {
    printf(
        "| Run | Server µs per player per tick | Tick ms, mean | Tick ms, p99 | Peak MiB | µs per bot per "
        "tick | "
        "Bytes per snapshot | Updates per snapshot | Others within %d m | Ticks corrected | Inputs in time | "
        "Snapshots received |\n|---|---|---|---|---|---|---|---|---|---|---|---|\n",
        NEIGHBOUR_METRES);
}

static double corrected_percent(const Outcome *outcome) {
    return 100.0 * (double)outcome->sums.corrections / (double)outcome->sums.ticks;
}

static Outcome run_trial(const char *place, Trial trial) {
    Outcome outcome = trial_run(&trial, seconds);
    printf(
        "| %u × %u, %s | %.1f | %.2f | %.2f | %.1f | %.1f | %.0f | %.1f | %.1f | %.3f%% | %.2f%% | %.2f%% |",
        trial.rooms, trial.room_size, place, outcome.server_cpu * 1e6, outcome.tick_mean * 1000,
        outcome.tick_p99 * 1000, outcome.peak_bytes / MIB, outcome.bot_cpu * 1e6, outcome.snapshot_bytes,
        outcome.snapshot_updates, outcome.neighbours, corrected_percent(&outcome),
        100 * outcome.inputs_arrived, 100 * outcome.snapshots_arrived);
    end_line(&outcome);
    return outcome;
}

// Of every 1,000 bots, 64 see the others. The share is the same at each size, since only they fight and push.
static Outcome run_crowd(bool in_town, uint32_t players) {
    return run_trial(in_town ? "town" : "city", (Trial){in_town ? town_write(players) : "city", 1, players,
                                                        players * 936 / 1000, 20, 30});
}

static void bench_rooms(void) {
    double echo = run_echo(8 * 64);
    begin_trials();
    Outcome rooms = run_trial("city", (Trial){"city", 8, 64});
    begin_targets();
    print_target("Server's CPU, times the echo", rooms.server_cpu / echo, 1.5, rooms.flaw[0]);
    print_target("Peak resident MiB", rooms.peak_bytes / MIB, 64, rooms.flaw[0]);
    print_target("A full bot's CPU, times the echo", rooms.bot_cpu / echo, 2.5, rooms.flaw[0]);
}

static void bench_small(void) {
    double echo = run_echo(50 * 10);
    begin_trials();
    Outcome small = run_trial("city", (Trial){"city", 50, 10});
    Outcome skyline = run_trial("Skyline", (Trial){NULL, 25, 10, .game = "skyline"});
    Outcome lonely = run_trial("city, one in each", (Trial){"city", 200, 64, .per_room = 1});
    begin_targets();
    print_target("Server's CPU, times the echo", small.server_cpu / echo, 1.5, small.flaw[0]);
    print_target("Peak resident MiB", small.peak_bytes / MIB, 48, small.flaw[0]);
    print_target("Bytes down for each snapshot", small.snapshot_bytes, 55, small.flaw[0]);
    print_target("Bytes up for each tick", small.input_bytes, 40, small.flaw[0]);
    print_target("Skyline's CPU, times the echo", skyline.server_cpu / echo, 2.2, skyline.flaw[0]);
    print_target("Peak resident MiB, with one in each of 200", lonely.peak_bytes / MIB, 100, lonely.flaw[0]);
}

static void bench_thousand(void) {
    begin_trials();
    Outcome crowd = run_crowd(false, 1000);
    begin_targets();
    print_target("Percent of ticks over 16.6 ms of CPU", 100 * (1 - crowd.ticks_in_time), 1, crowd.flaw[0]);
}

static void bench_growth(void) {
    begin_trials();
    Outcome few = run_crowd(true, 100), many = run_crowd(true, 1000);
    bool is_void = few.flaw[0] || many.flaw[0];
    begin_targets();
    print_target("CPU per player, 1,000 over 100", many.server_cpu / few.server_cpu, 2, is_void);
    print_target("Memory per player, 1,000 over 100", many.peak_bytes / 10 / few.peak_bytes, 2, is_void);
}

static void bench_bytes(void) {
    begin_trials();
    Outcome swing =
        run_trial("city, swinging, 100 ms", (Trial){"city", 1, 64, .behavior = BEHAVIOR_SWING, 100});
    begin_targets();
    print_target("Bytes per other player per snapshot", swing.snapshot_bytes / 63, 3, swing.flaw[0]);
}

static void run_match(const char *title, Trial trial, double echo) {
    trial.rooms = 1;
    trial.room_size = 64;
    Outcome outcome = trial_run(&trial, seconds);
    const gn_stats *sums = &outcome.sums;
    printf("| %s | %.1f | %.2f | %.1f | %.2f | %.1f | %.3f%% | %.0f of %.0f |", title,
           outcome.server_cpu * 1e6, outcome.server_cpu / echo, outcome.bot_cpu * 1e6,
           outcome.snapshot_bytes / 63, outcome.snapshot_updates, corrected_percent(&outcome),
           (double)sums->hooks_refused, (double)(sums->hooks_accepted + sums->hooks_refused));
    end_line(&outcome);
}

static double begin_matches(void) {
    double echo = run_echo(64);
    puts("| 64 bots | Server µs per player per tick | Times the echo | µs per bot per tick | Bytes per other "
         "player | Updates per snapshot | Ticks corrected | Hooks refused "
         "|\n|---|---|---|---|---|---|---|---|");
    return echo;
}

static void bench_match(void) {
    double echo = begin_matches();
    run_match("mixed, city", (Trial){"city"}, echo);
    run_match("swing, city", (Trial){"city", .behavior = BEHAVIOR_SWING}, echo);
    const char *meshes = getenv("GRAPNEL_TEST_MESHES");
    if (!meshes || !*meshes) return;
    char mesh[1500];
    snprintf(mesh, sizeof mesh, "%s/dungeon.obj", meshes);
    run_match("swing, dungeon.obj", (Trial){mesh, .behavior = BEHAVIOR_SWING}, echo);
}

static void bench_links(void) {
    double echo = begin_matches();
    run_match("swing, city, bad relay", (Trial){"city", .behavior = BEHAVIOR_SWING, 150, 30, 5, true}, echo);
    run_match("ride, city, bad relay", (Trial){"city", .behavior = BEHAVIOR_RIDE, 150, 30, 5, true}, echo);
    run_match("swing, city, bad relay, losses in fours",
              (Trial){"city", .behavior = BEHAVIOR_SWING, 150, 30, 5, true, 4}, echo);
    run_match("ride, city, bad relay, losses in fours",
              (Trial){"city", .behavior = BEHAVIOR_RIDE, 150, 30, 5, true, 4}, echo);
}

static void bench_idle(void) {
    uint16_t port;
    Process *server = server_start("", &port);
    double cpu = process_cpu_seconds(server->pid), start = swarm_clock();
    sleep(3);
    printf("Idle server: %.2f%% of a core, and %.1f MiB at its peak.\n",
           100 * (process_cpu_seconds(server->pid) - cpu) / (swarm_clock() - start),
           process_peak_bytes(server->pid) / MIB);
    process_stop(server, SIGTERM);
}

static void bench_chart(void) {
    static TickSeries series[CHART_SERIES] = {{"All in the city", {100, 250, 500, 750, 1000}},
                                              {"At equal density", {100, 250, 500, 750, 1000}}};
    begin_trials();
    for (int in_town = 0; in_town < CHART_SERIES; in_town++)
        for (int i = 0; i < CHART_POINTS; i++)
            series[in_town].outcomes[i] = run_crowd(in_town, series[in_town].players[i]);
    FILE *out = fopen(SOURCE_DIR "/" CHART_PATH, "w");
    if (out) tick_chart_write(series, out);
    if (!out || fclose(out) != 0) {
        perror(CHART_PATH);
        exit(EXIT_FAILURE);
    }
    puts("\nWrote " CHART_PATH ".");
}

typedef struct {
    const char *name, *title;
    void (*run)(void);
    bool only_by_name;
} Row;

static const Row ROWS[] = {
    {"rooms", "8 rooms of 64 full bots, with inputs and snapshots at 60 Hz", bench_rooms},
    {"small", "50 rooms of 10, 25 of Skyline, and 200 nearly empty ones", bench_small},
    {"thousand", "one room of 1,000, with snapshots at 20 Hz and inputs sent at 30 Hz", bench_thousand},
    {"growth", "from 100 to 1,000 in one room, at equal density", bench_growth},
    {"bytes", "64 swinging players, with a round trip of 100 ms", bench_bytes},
    {"match", "one room of 64", bench_match},
    {"links", "one room of 64, with a round trip of 150 ms, 30 ms of jitter and 5% loss", bench_links},
    {"idle", "a server with nobody on it", bench_idle},
    {"chart", "tick time against players, drawn in " CHART_PATH " (only if named)", bench_chart, true},
};

static int usage(const char *word) {
    bool asked = strcmp(word, "--help") == 0;
    FILE *out = asked ? stdout : stderr;
    if (!asked) fprintf(out, "'%s' is neither a row nor 1 to 600 seconds.\n", word);
    fputs("Usage: ./dev bench [SECONDS] [ROW...]\nEach run is measured for 10 s unless told. The exit status "
          "is 1 if one is void.\n",
          out);
    for (const Row *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++)
        fprintf(out, "  %-11s%s\n", row->name, row->title);
    fputs("`./dev bench collision` and `./dev bench simulation` each run by themselves.\n", out);
    return asked ? 0 : 2;
}

int main(int argc, char **argv) {
    bool named[COUNT_OF(ROWS)] = {0}, any_named = false;
    for (int i = 1; i < argc; i++) {
        size_t row = 0;
        while (row < COUNT_OF(ROWS) && strcmp(ROWS[row].name, argv[i]) != 0)
            row++;
        char *end = argv[i];
        if (row < COUNT_OF(ROWS))
            named[row] = any_named = true;
        else if (!((seconds = strtod(argv[i], &end)) >= 1 && seconds <= 600) || *end)
            return usage(argv[i]);
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        if (any_named ? !named[i] : ROWS[i].only_by_name) continue;
        printf("## %s: %s\n\n", ROWS[i].name, ROWS[i].title);
        ROWS[i].run();
        putchar('\n');
    }
    return any_void;
}
