#include "trial.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "bots/bot_script.h"
#include "support/fake_match.h"
#include "support/operated.h"
#include "support/udp_relay.h"
#include "swarm.h"

#define ARRIVING_SHARE_MIN 0.99
#define MOVING_SHARE_MIN 0.9
#define MOVED_METRES_MIN 0.5

enum { JOINS_PER_SECOND = 125, JOIN_SECONDS_MAX = 30, WARM_UP_SECONDS = 3, BUCKETS_MAX = 64 };

// Counters, at one end of the measured time.
typedef struct {
    double time, server_cpu, bots_cpu;
    double ticks, tick_cpu, ticks_shed, inputs_missing;
    uint32_t bucket_count;
    double bucket_ends[BUCKETS_MAX], ticks_within[BUCKETS_MAX];
    uint32_t place_count;
    Vec3 places[PLAYERS_MAX];
    SwarmTotals bots;
} Reading;

static double number_after(const char *text, const char *start) {
    const char *found = strstr(text, start);
    return found ? strtod(found + strlen(start), NULL) : NAN;
}

static void read_metrics(const Operated *server, Reading *reading) {
    static const char BUCKET[] = "\ngrapnel_tick_cpu_seconds_bucket{le=\"";
    const char *text = http_get(server->admin_port, "/metrics").body;
    reading->ticks = number_after(text, "\ngrapnel_tick_cpu_seconds_count ");
    reading->tick_cpu = number_after(text, "\ngrapnel_tick_cpu_seconds_sum ");
    reading->ticks_shed = number_after(text, "\ngrapnel_shed_ticks_total ");
    reading->inputs_missing = number_after(text, "\ngrapnel_inputs_missing_total ");
    uint32_t count = 0;
    for (; count < BUCKETS_MAX && (text = strstr(text + 1, BUCKET)); count++) {
        reading->bucket_ends[count] = number_after(text, BUCKET);
        reading->ticks_within[count] = number_after(text, "} ");
    }
    reading->bucket_count = count;
}

static void take_reading(const Operated *server, Swarm *swarm, Reading *reading) {
    reading->place_count = operated_positions(server, reading->places, PLAYERS_MAX);
    read_metrics(server, reading);
    swarm_totals(swarm, &reading->bots);
    reading->time = swarm_clock();
    reading->server_cpu = process_cpu_seconds(server->process.pid);
    reading->bots_cpu = process_cpu_seconds(getpid());
}

static void sum_up_places(Outcome *outcome, const Trial *trial, const Reading *first, const Reading *last) {
    double pairs = 0, moved = 0;
    for (uint32_t i = 0; i < last->place_count; i++) {
        moved +=
            i < first->place_count && vec3_distance(first->places[i], last->places[i]) > MOVED_METRES_MIN;
        for (uint32_t other = 0; other < i; other++)
            pairs += vec3_distance(last->places[i], last->places[other]) < NEIGHBOUR_METRES;
    }
    outcome->neighbours = 2 * pairs / last->place_count / trial->rooms; // the rooms overlap, and are alike
    outcome->moved = moved / last->place_count;
}

// The percentile is interpolated within its bucket, as Prometheus does it.
static void sum_up_ticks(Outcome *outcome, const Reading *first, const Reading *last) {
    double ticks = last->ticks - first->ticks, lower_share = 0, lower_end = 0;
    outcome->tick_mean = (last->tick_cpu - first->tick_cpu) / ticks;
    for (uint32_t i = 0; i < last->bucket_count; i++) {
        double share = (last->ticks_within[i] - first->ticks_within[i]) / ticks, end = last->bucket_ends[i];
        if (end <= TICK_SECONDS_MAX) outcome->ticks_in_time = share;
        if (lower_share < 0.99 && share >= 0.99)
            outcome->tick_p99 = lower_end + (end - lower_end) * (0.99 - lower_share) / (share - lower_share);
        lower_share = share;
        lower_end = end;
    }
}

static Outcome sum_up(const Trial *trial, const Reading *first, const Reading *last) {
    const gn_stats *before = &first->bots.sums, *after = &last->bots.sums;
    double players = last->bots.playing, full_share = 1 - (double)trial->light / last->bots.bots,
           player_seconds = players * (last->time - first->time);
    double snapshots = (double)(after->snapshots - before->snapshots);
    Outcome outcome = {
        .server_cpu = (last->server_cpu - first->server_cpu) / (player_seconds * TICK_RATE),
        .bot_cpu = (last->bots_cpu - first->bots_cpu) / (player_seconds * TICK_RATE),
        .inputs_arrived =
            1 - (last->inputs_missing - first->inputs_missing) / (players * (last->ticks - first->ticks)),
        .snapshots_arrived =
            snapshots / (player_seconds * (trial->snapshot_rate ? trial->snapshot_rate : TICK_RATE)),
        .snapshot_bytes = (double)(after->bytes_down - before->bytes_down) / snapshots,
        .input_bytes = (double)(after->bytes_up - before->bytes_up) / (double)(after->ticks - before->ticks),
        .snapshot_updates = (double)(after->entities_seen - before->entities_seen) / (snapshots * full_share),
        .sums = *after,
    };
    sum_up_ticks(&outcome, first, last);
    sum_up_places(&outcome, trial, first, last);
    return outcome;
}

static double swarm_lag_p99(const Reading *first, const Reading *last) {
    const Histogram *before = &first->bots.measures[MEASURE_LAG];
    Histogram lag = last->bots.measures[MEASURE_LAG];
    for (size_t i = 0; i < COUNT_OF(lag.weights); i++)
        lag.weights[i] -= before->weights[i];
    lag.total -= before->total;
    return histogram_percentile(&lag, 99);
}

// Each test is written so that a figure that could not be read fails it.
static void find_flaws(Outcome *outcome, const Trial *trial, const Reading *first, const Reading *last) {
    char *flaw = outcome->flaw;
    size_t size = sizeof outcome->flaw;
    double share_min = ARRIVING_SHARE_MIN - trial->loss_percent / 100,
           shed = last->ticks_shed - first->ticks_shed;
    if (first->bots.playing < first->bots.bots || last->bots.playing < last->bots.bots ||
        last->bots.disconnects)
        text_append(flaw, size, " Only %.0f of %u bots played throughout.",
                    min_of(first->bots.playing, (double)last->bots.connected - last->bots.disconnects),
                    last->bots.bots);
    for (uint32_t i = 0; i < last->bots.closing_count; i++)
        text_append(flaw, size, " %u closed: %s.", last->bots.closings[i].bots,
                    last->bots.closings[i].message);
    if (shed != 0) text_append(flaw, size, " The server shed load in %.0f ticks.", shed);
    if (!(outcome->inputs_arrived >= share_min))
        text_append(flaw, size, " %.1f%% of inputs came in time.", 100 * outcome->inputs_arrived);
    if (!(outcome->snapshots_arrived >= share_min))
        text_append(flaw, size, " %.1f%% of snapshots came.", 100 * outcome->snapshots_arrived);
    if (trial->light && !(outcome->moved >= MOVING_SHARE_MIN))
        text_append(flaw, size, " Only %.0f%% of the players moved.", 100 * outcome->moved);
    if (flaw[0])
        text_append(flaw, size,
                    " The server had %.0f%% of a core, and the bots %.0f%%, running %.0f ms late (p99).",
                    100 * (last->server_cpu - first->server_cpu) / (last->time - first->time),
                    100 * (last->bots_cpu - first->bots_cpu) / (last->time - first->time),
                    swarm_lag_p99(first, last));
}

static Outcome measure(const Trial *trial, const Operated *server, Swarm *swarm, double seconds) {
    static Reading first, last;
    double give_up = swarm_clock() + JOIN_SECONDS_MAX;
    do {
        swarm_sleep_until(swarm_clock() + 0.1);
        swarm_totals(swarm, &first.bots);
    } while (first.bots.waiting && swarm_clock() < give_up);
    swarm_sleep_until(swarm_clock() + WARM_UP_SECONDS);
    take_reading(server, swarm, &first);
    swarm_sleep_until(first.time + seconds);
    take_reading(server, swarm, &last);

    Outcome outcome = sum_up(trial, &first, &last);
    outcome.peak_bytes = process_peak_bytes(server->process.pid);
    find_flaws(&outcome, trial, &first, &last);
    return outcome;
}

static Operated *start_server(const Trial *trial) {
    char flags[1800] = "";
    text_append(flags, sizeof flags, "--%s %s --rooms %u --room-size %u --fill 0",
                trial->game ? "game" : "level", trial->game ? trial->game : trial->level, trial->rooms,
                trial->room_size);
    if (trial->snapshot_rate) text_append(flags, sizeof flags, " --snapshot-rate %u", trial->snapshot_rate);
    if (trial->input_rate) text_append(flags, sizeof flags, " --input-rate %u", trial->input_rate);
    return operated_start("data", flags);
}

static void load_bot_script(const char *game, Script *script) {
    char path[PATH_SIZE] = "";
    text_append(path, sizeof path, SOURCE_DIR "/server/games/%s/bot.lua", game);
    if (!bot_script_load(script, path, (ScriptLog){0}, &(Error){0})) abort();
}

Outcome trial_run(const Trial *trial, double seconds) {
    process_pin(0, 0); // which every thread of the server inherits
    Operated *server = start_server(trial);
    LinkConditions link = link_of(trial->round_trip_ms, trial->jitter_ms, trial->loss_percent);
    link.loss_burst = trial->loss_burst;
    UdpRelay relay = trial->relayed ? udp_relay_start(server->port, link) : (UdpRelay){0, server->port};
    process_pin(0, 1);

    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", relay.port);
    uint32_t players = trial->rooms * (trial->per_room ? trial->per_room : trial->room_size);
    Script script = {0};
    if (trial->game) load_bot_script(trial->game, &script);
    Swarm *swarm = swarm_create(&(SwarmOptions){
        address, players, 1, trial->behavior, .light = trial->light,
        .ramp = (double)players / JOINS_PER_SECOND,
        .link = {sizeof(gn_link_conditions), .round_trip = trial->relayed ? 0 : trial->round_trip_ms / 1000},
        .playbook = {BOT_SKILL_USUAL, trial->game ? &script : NULL}, .rooms = trial->rooms});
    if (!swarm) abort();
    Outcome outcome = measure(trial, server, swarm, seconds);
    swarm_destroy(swarm);
    script_free(&script);
    if (trial->relayed) udp_relay_stop(relay);
    operated_stop(server, SIGTERM);
    return outcome;
}
