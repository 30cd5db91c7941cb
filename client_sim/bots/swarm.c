#include "swarm.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    gn_client *client;
    Bot *bot;
    bool connected; // it has played on this connection
    double due;
} Member;

struct Swarm {
    gn_level_cache *levels;
    uint32_t count, disconnects;
    Member members[];
};

double swarm_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool enlist(Member *member, const SwarmOptions *options, gn_level_cache *levels, uint32_t index) {
    char name[32];
    snprintf(name, sizeof name, "bot %u", index);
    // Not secret, but the same seed gives each bot the same id again.
    uint64_t key[GN_KEY_SIZE / sizeof(uint64_t)] = {options->seed, index};
    gn_client_options client = {sizeof client,
                                .name = name,
                                .level_cache = levels,
                                .password = options->password,
                                .token = options->token,
                                .room = options->room,
                                .player_key = (const uint8_t *)key,
                                .server_key = options->server_key};
    gn_link_conditions link = options->link;
    link.seed = options->seed * 65536 + index;
    member->client = gn_client_connect(options->address, &client);
    if (!member->client) return false;
    gn_client_set_cheat(member->client, options->cheat);
    gn_client_set_link_conditions(member->client, &link);
    member->bot = bot_create(member->client, options->behavior, link.seed);
    return member->bot != NULL;
}

Swarm *swarm_create(const SwarmOptions *options) {
    Swarm *swarm = calloc(1, sizeof *swarm + options->count * sizeof(Member));
    if (!swarm) return NULL;
    swarm->count = options->count;
    swarm->levels = gn_level_cache_create();
    bool complete = swarm->levels != NULL;
    for (uint32_t i = 0; i < swarm->count && complete; i++)
        complete = enlist(&swarm->members[i], options, swarm->levels, i);
    if (complete) return swarm;
    swarm_destroy(swarm);
    return NULL;
}

void swarm_destroy(Swarm *swarm) {
    for (Member *member = swarm->members; member < swarm->members + swarm->count; member++) {
        bot_destroy(member->bot);
        gn_client_destroy(member->client);
    }
    gn_level_cache_destroy(swarm->levels);
    free(swarm);
}

static void update(Swarm *swarm, Member *member) {
    double now = swarm_clock();
    bot_think(member->bot, now);
    gn_client_update(member->client, now);
    gn_state state = gn_client_state(member->client);
    bool connected = state == GN_STATE_PLAYING || (member->connected && state == GN_STATE_LOADING);
    swarm->disconnects += member->connected && !connected;
    member->connected = connected;
    member->due = state == GN_STATE_CLOSED ? INFINITY : gn_client_next_update(member->client);
}

void swarm_run_until(Swarm *swarm, double time) {
    // Sleeping for less costs more than it saves.
    const double nap_min = 0.0005;
    for (;;) {
        double now = swarm_clock(), wake = time;
        if (now >= time) return;
        for (Member *member = swarm->members; member < swarm->members + swarm->count; member++) {
            if (member->due <= now) update(swarm, member);
            wake = fmin(wake, member->due);
        }
        wake = fmax(wake, now + nap_min);
        struct timespec until = {(time_t)wake, (long)((wake - floor(wake)) * 1e9)};
        if (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) != 0) return;
    }
}

void stats_add_counts(gn_stats *sums, const gn_stats *stats) {
    sums->ticks += stats->ticks;
    sums->corrections += stats->corrections;
    sums->corrections_missing_input += stats->corrections_missing_input;
    sums->corrections_refused_claim += stats->corrections_refused_claim;
    sums->corrections_mismatch += stats->corrections_mismatch;
    sums->snapshots += stats->snapshots;
    sums->entities_seen += stats->entities_seen;
    sums->malformed += stats->malformed;
    sums->hooks_accepted += stats->hooks_accepted;
    sums->hooks_refused += stats->hooks_refused;
    sums->bytes_down += stats->bytes_down;
    sums->bytes_up += stats->bytes_up;
    sums->resumes += stats->resumes;
    sums->distance += stats->distance;
}

static void add_to_means(gn_stats *means, const gn_stats *stats, uint32_t count) {
    means->round_trip += (stats->round_trip - means->round_trip) / count;
    means->jitter += (stats->jitter - means->jitter) / count;
    means->loss += (stats->loss - means->loss) / count;
    means->input_buffer += (stats->input_buffer - means->input_buffer) / count;
    means->view_delay += (stats->view_delay - means->view_delay) / count;
}

SwarmTotals swarm_totals(const Swarm *swarm) {
    SwarmTotals totals = {.bots = swarm->count, .disconnects = swarm->disconnects};
    for (const Member *member = swarm->members; member < swarm->members + swarm->count; member++) {
        gn_stats stats = {sizeof stats};
        gn_client_get_stats(member->client, &stats);
        stats_add_counts(&totals.sums, &stats);
        if (stats.ticks) add_to_means(&totals.sums, &stats, ++totals.connected);
        gn_state state = gn_client_state(member->client);
        totals.playing += state == GN_STATE_PLAYING;
        totals.closed += state == GN_STATE_CLOSED;
        if (!totals.first_problem && gn_client_message(member->client)[0])
            totals.first_problem = gn_client_message(member->client);
    }
    return totals;
}
