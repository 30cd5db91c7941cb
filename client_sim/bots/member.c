#include "member.h"

#include <math.h>
#include <stdio.h>

// Spread evenly, so that every room and every thread gets its share of each sort.
static bool is_light(const SwarmOptions *options, uint32_t index) {
    uint64_t full = options->count - options->light;
    return index * full % options->count >= full;
}

void member_start(Member *member, const SwarmOptions *options, gn_level_cache *levels, Playbook *playbook,
                  double now) {
    member->light = is_light(options, member->index);
    char name[32], room[16];
    snprintf(room, sizeof room, "%u", options->rooms ? member->index % options->rooms + 1 : 0);
    snprintf(name, sizeof name, "bot %u", member->index);
    // Not secret, but the same seed gives each bot the same id again.
    uint64_t key[GN_KEY_SIZE / sizeof(uint64_t)] = {options->seed, member->index};
    gn_client_options client = {sizeof client,
                                .name = name,
                                .level_cache = levels,
                                .password = options->password,
                                .token = options->token,
                                .room = options->rooms ? room : options->room,
                                .player_key = (const uint8_t *)key,
                                .server_key = options->server_key,
                                .light = member->light};
    gn_link_conditions link = options->link;
    link.seed = options->seed * 65536 + member->index;
    member->started = true;
    member->started_at = now;
    member->client = gn_client_connect(options->address, &client);
    if (member->client && client_start_cheating(member->client, options->cheat))
        member->bot = bot_create(member->client, options->behavior, playbook, link.seed);
    member->due = member->bot ? now : INFINITY;
    if (!member->bot) return;
    gn_client_set_link_conditions(member->client, &link);
}

void member_stop(Member *member) {
    bot_destroy(member->bot);
    gn_client_destroy(member->client);
}

static void note_gap(const Member *member, Histogram measures[MEASURE_COUNT], double now) {
    double gap = now - member->snapshot_at;
    if (member->snapshot_at > 0) histogram_add(&measures[MEASURE_SNAPSHOT_GAP], gap * 1000, gap);
}

// Over the time since the last sample, which is a second except at the end.
static void note_second(const Member *member, const gn_stats *stats, Histogram measures[MEASURE_COUNT],
                        double now) {
    double weight = now - member->sampled_at;
    histogram_add(&measures[MEASURE_ROUND_TRIP], stats->round_trip * 1000, weight);
    histogram_add(&measures[MEASURE_CORRECTIONS], (double)(stats->corrections - member->corrections), weight);
}

static void measure_play(Member *member, Histogram measures[MEASURE_COUNT], double now) {
    if (member->joined_at == 0) {
        histogram_add(&measures[MEASURE_JOIN], (now - member->started_at) * 1000, 1);
        member->joined_at = member->sampled_at = now;
    } else {
        histogram_add(&measures[MEASURE_LAG], (now - member->due) * 1000, now - member->updated_at);
    }
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(member->client, &stats);
    if (stats.snapshots != member->snapshots) {
        note_gap(member, measures, now);
        member->snapshots = stats.snapshots;
        member->snapshot_at = now;
    }
    if (now < member->sampled_at + 1) return;
    note_second(member, &stats, measures, now);
    member->corrections = stats.corrections;
    member->sampled_at = now;
}

void member_update(Member *member, Histogram measures[MEASURE_COUNT], double now) {
    bot_think(member->bot, now);
    gn_client_update(member->client, now);
    gn_state state = gn_client_state(member->client);
    bool connected = state == GN_STATE_PLAYING || (member->connected && state == GN_STATE_LOADING);
    member->disconnects += member->connected && !connected;
    member->connected = connected;
    if (state == GN_STATE_PLAYING) measure_play(member, measures, now);
    if (state == GN_STATE_CLOSED) note_gap(member, measures, now);
    if (state == GN_STATE_CLOSED || state == GN_STATE_LOADING) member->snapshot_at = 0;
    member->updated_at = now;
    member->due = state == GN_STATE_CLOSED ? INFINITY : gn_client_next_update(member->client);
}

void stats_add_counts(gn_stats *sums, const gn_stats *stats) {
    sums->ticks += stats->ticks;
    sums->corrections += stats->corrections;
    sums->corrections_missing_input += stats->corrections_missing_input;
    sums->corrections_refused_claim += stats->corrections_refused_claim;
    sums->corrections_mismatch += stats->corrections_mismatch;
    sums->corrections_other_player += stats->corrections_other_player;
    sums->snapshots += stats->snapshots;
    sums->entities_seen += stats->entities_seen;
    sums->malformed += stats->malformed;
    sums->hooks_accepted += stats->hooks_accepted;
    sums->hooks_refused += stats->hooks_refused;
    sums->bytes_down += stats->bytes_down;
    sums->bytes_up += stats->bytes_up;
    sums->cues += stats->cues;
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

static void count_closing(SwarmTotals *totals, gn_close_reason reason, const char *message) {
    totals->closed++;
    Closing *closing = totals->closings, *end = closing + totals->closing_count;
    while (closing < end && closing->reason != reason)
        closing++;
    if (closing == totals->closings + CLOSINGS_MAX) return;
    if (closing == end) {
        totals->closing_count++;
        closing->reason = reason;
        snprintf(closing->message, sizeof closing->message, "%s", message);
    }
    closing->bots++;
}

void member_add_to(const Member *member, SwarmTotals *totals, double now) {
    totals->bots++;
    totals->waiting += member->joined_at == 0 && member->due < INFINITY;
    if (!member->started) return;
    if (!member->bot) {
        count_closing(totals, GN_CLOSE_NO_MEMORY, "out of memory");
        return;
    }
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(member->client, &stats);
    stats_add_counts(&totals->sums, &stats);
    if (!totals->mismatched_field[0])
        snprintf(totals->mismatched_field, sizeof totals->mismatched_field, "%s", stats.mismatched_field);
    if (!totals->script_error[0])
        snprintf(totals->script_error, sizeof totals->script_error, "%s", stats.script_error);
    if (member->joined_at > 0) {
        add_to_means(&totals->sums, &stats, ++totals->connected);
        note_second(member, &stats, totals->measures, member->updated_at);
        double played = member->updated_at - member->joined_at;
        totals->bot_seconds += played;
        totals->full_seconds += member->light ? 0 : played;
    }
    totals->disconnects += member->disconnects;
    note_gap(member, totals->measures, now); // a silence that has not ended counts too

    gn_state state = gn_client_state(member->client);
    const char *message = gn_client_status_text(member->client);
    totals->playing += state == GN_STATE_PLAYING;
    if (state == GN_STATE_CLOSED)
        count_closing(totals, gn_client_close_reason(member->client), message);
    else if (message[0] && !totals->warning[0])
        snprintf(totals->warning, sizeof totals->warning, "%s", message);
}
