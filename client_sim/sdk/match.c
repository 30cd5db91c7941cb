#include "match.h"

#include <stdlib.h>

#include "math/prefetch.h"
#include "mechanics/rope.h"
#include "world/frame.h"

static void note_script_error(void *context, bool is_error, const char *text) {
    Match *match = context;
    if (is_error) plain_text_copy(match->script_error, sizeof match->script_error - 1, text);
}

bool match_init(Match *match, const Level *level, EventQueue *events, gn_stats *stats) {
    World *world =
        schema_mirror(&match->schema, (WorldOptions){level, &match->welcome.tuning, match->welcome.tick_rate,
                                                     .log = {note_script_error, match}, .stirs = true});
    if (world && match->prediction.change.tick) tuning_copy(&world->tuning, &match->prediction.tuning_before);
    match->stats = stats;
    match->prediction.world = world;
    match->prediction.replica = &match->replica;
    match->prediction.events = events;
    match->prediction.slots = calloc(match->schema.slot_count + 1, sizeof(SlotStatus));
    match->roster = calloc(match->schema.kinds[KIND_PLAYER].capacity + 1, sizeof(RosterEntry));
    match->standings = calloc(match->schema.kinds[KIND_PLAYER].capacity + 1, sizeof(ScoreLine));
    if (!world || !match->prediction.slots || !match->roster || !match->standings) return false;
    world->journal = (Journal){prediction_note_shot, &match->prediction};
    world->past = replica_past(&match->replica);
    return replica_init(&match->replica, &match->schema, world, match->welcome.snapshot_rate);
}

void match_clear(Match *match) {
    replica_free(&match->replica);
    world_destroy(match->prediction.world);
    free(match->prediction.slots);
    free(match->prediction.shot_changes);
    match->prediction.shot_changes = NULL;
    free(match->roster);
    free(match->standings);
    free(match->values);
    match->values = NULL;
}

void match_destroy(Match *match) {
    if (!match) return;
    match_clear(match);
    level_cache_release(match->game, match);
    free(match);
}

void match_prefetch(const Match *match) {
    const World *world = match->prediction.world;
    const Layout *layout = world->pools[KIND_PLAYER].layout;
    prefetch(match, offsetof(Match, welcome.tuning));
    prefetch(&match->prediction, offsetof(Prediction, change.tuning));
    prefetch(prediction_at(&match->prediction, world->tick + 1),
             offsetof(PredictedTick, state.entities) + world->pools[KIND_PLAYER].size);
    prefetch(&world->tuning, world->ruleset->key_count * sizeof(double));
    prefetch(layout->fields, layout->count * sizeof(Field));
    replica_prefetch(&match->replica, match->snapshot_tick + 1);
}

// ---- From the server's messages into the replica, the clocks and the statistics

#define STATS_SMOOTHING (1.0 / 32)
#define LOSS_SMOOTHING (1.0 / 256)

static void read_events(Match *match, Stream *stream, EntityId player, uint64_t tick) {
    if (!stream_bool(stream, false)) return;
    uint16_t sequence = stream_u16(stream, 0);
    do {
        Event event = {0};
        event_serialize(stream, &match->schema, &event);
        if (stream->failed || !match->started || sequence++ != match->next_event) continue;
        match->next_event++;
        match->stats->hooks_accepted += event.type == &EVENT_HOOK_ATTACHED && event.actor == player;
        match->stats->hooks_refused += event.type == &EVENT_HOOK_REFUSED && event.actor == player;
        event_queue_add_reported(match->prediction.events, &event, &match->schema, player, tick);
    } while (stream_bool(stream, false));
}

static bool has_received(const Match *match, uint64_t tick) {
    uint64_t age = match->snapshot_tick - tick;
    return age == 0 || (age <= ACK_MASK_TICKS && (match->snapshot_mask >> (age - 1) & 1));
}

static bool has_snapshot(const Match *match, uint64_t tick) {
    return tick + REORDER_TICKS_MAX < match->snapshot_tick || has_received(match, tick);
}

static void acknowledge(Match *match, uint64_t tick, uint32_t halvings) {
    const Welcome *welcome = &match->welcome;
    double *loss = &match->stats->loss;
    if (tick < match->snapshot_tick) {
        match->snapshot_mask |= 1u << (match->snapshot_tick - tick - 1);
        *loss = max_of(*loss - LOSS_SMOOTHING, 0); // it was only late
        return;
    }
    uint64_t gap = match->snapshot_tick ? tick - match->snapshot_tick : UINT64_MAX;
    match->snapshot_mask =
        gap > ACK_MASK_TICKS ? 0 : (uint32_t)(((uint64_t)match->snapshot_mask << 1 | 1) << (gap - 1));
    double ticks_apart = (double)welcome->tick_rate / max_of(welcome->snapshot_rate >> halvings, 1);
    uint64_t due = gap == 1 ? 1 : (uint64_t)(min_of((double)gap, TICKS_REMEMBERED) / ticks_apart + 0.5);
    for (uint64_t missed = 1; match->snapshot_tick && missed < due && missed < TICKS_REMEMBERED; missed++)
        *loss = lerp(*loss, 1, LOSS_SMOOTHING);
    *loss = lerp(*loss, 0, LOSS_SMOOTHING);
    match->snapshot_tick = tick;
}

static bool is_remembered(const Match *match, uint64_t tick) {
    uint64_t newest = match->prediction.world->tick;
    return tick >= match->prediction.first_tick && tick <= newest && newest - tick < TICKS_REMEMBERED;
}

static void note_timing(Match *match, const SnapshotHeader *header, uint64_t tick, double now) {
    gn_stats *stats = match->stats;
    double rate = match->welcome.tick_rate, transit = now - (double)tick / rate;
    if (match->last_transit != 0)
        stats->jitter = lerp(stats->jitter, fabs(transit - match->last_transit), STATS_SMOOTHING);
    match->last_transit = transit;
    timeline_note_snapshot(&match->timeline, now * rate, tick);

    uint64_t newest = tick_widen_short(header->newest_input, tick),
             timed = tick_widen_short(header->timed_input, tick);
    if (header->has_inputs && newest > match->acknowledged_input && is_remembered(match, newest)) {
        match->acknowledged_input = newest;
        stats->round_trip =
            lerp(stats->round_trip, now - match->sent_at[newest % TICKS_REMEMBERED], STATS_SMOOTHING);
    }
    if (!header->has_timing || !is_remembered(match, timed)) return;
    timeline_note_arrival(&match->timeline, timed, header->spare_ticks);
    stats->input_buffer = lerp(stats->input_buffer, header->spare_ticks + 1.0, 4 * STATS_SMOOTHING);
}

static void note_position(Match *match, const Entity *own, uint64_t tick) {
    Vec3 position = entity_position(match->prediction.world->level, own, match_moment(match, (double)tick));
    gn_vec3 *last = &match->stats->server_position;
    if (match->own_tick && own->teleports == match->own_teleports)
        match->stats->distance += vec3_distance(position, vec3(last->x, last->y, last->z));
    *last = (gn_vec3){position.x, position.y, position.z};
    match->own_tick = tick;
    match->own_teleports = own->teleports;
}

static void track_distance(Match *match, EntityId player, uint64_t tick) {
    const Sample *sample = replica_newest(&match->replica, KIND_PLAYER, id_index(player));
    if (!sample || sample->id != player) return;
    Entity own;
    replica_unpack(&match->replica, sample, &own, sizeof own);
    note_position(match, &own, tick);
}

bool match_receive_snapshot(Match *match, const uint8_t *bytes, size_t size, double now) {
    Stream stream = stream_reader(bytes, size);
    SnapshotHeader header = {0};
    snapshot_header_serialize(&stream, &header);
    uint64_t tick = (header.has_inputs ? tick_widen_short : tick_widen)(
        header.tick, match->snapshot_tick ? match->snapshot_tick : match->welcome.tick);
    if (stream.failed || tick == 0 || tick >= UINT64_C(1) << 45) return false;
    // One from before the welcome belongs to an earlier connection or level.
    if (tick <= match->welcome.tick || has_snapshot(match, tick) ||
        tick + REORDER_TICKS_MAX < match->replica.newest_tick)
        return true;

    bool newest = tick > match->replica.newest_tick;
    if (header.divergence) {
        ExactState overtaken, *exact = newest ? &match->exact : &overtaken;
        if (newest) match->exact_tick = 0;
        exact_state_serialize(&stream, &match->schema, match->prediction.world->ruleset, exact);
        if (stream.failed || match->spectating || !prediction_accepts(&match->prediction, exact))
            return false;
        if (newest) match->exact_tick = tick;
        if (newest) match->divergence = header.divergence;
    }
    EntityId player = match->prediction.world->predicting_for;
    read_events(match, &stream, player, tick);
    if (newest) match->replica.in_crowd = header.in_crowd;
    if (!match->light) cue_queue_read(&match->cues, &stream, &match->schema, tick);
    bool reads = !match->light && (!header.since_full || has_received(match, tick - header.since_full));
    if (reads)
        match->stats->entities_seen += replica_read(&match->replica, &stream, tick);
    else if (newest)
        match->replica.newest_tick = tick;
    if (stream.failed) return false;
    if (newest && reads) replica_guess(&match->replica, header.since_full);

    match->stats->snapshots++;
    acknowledge(match, tick, header.halvings);
    if (!match->started) return true;
    note_timing(match, &header, tick, now);
    if (newest && player) track_distance(match, player, tick);
    return true;
}

RosterEntry *match_roster_place(const Match *match, EntityId player) {
    bool possible = id_kind(player) == KIND_PLAYER &&
                    id_index(player) < match->prediction.world->pools[KIND_PLAYER].capacity;
    return possible ? &match->roster[id_index(player)] : NULL;
}

bool match_receive_roster(Match *match, const uint8_t *bytes, size_t size) {
    Stream stream = stream_reader(bytes, size);
    Roster roster = {0};
    roster_serialize(&stream, &roster);
    for (const RosterEntry *entry = roster.entries; entry < roster.entries + roster.count; entry++) {
        RosterEntry *place = match_roster_place(match, entry->player);
        if (stream.failed || !place) return false;
        *place = *entry;
    }
    return !stream.failed;
}

bool match_receive_standings(Match *match, const uint8_t *bytes, size_t size) {
    Stream stream = stream_reader(bytes, size);
    Standings standings = {0};
    standings_serialize(&stream, &standings);
    for (const ScoreLine *each = standings.entries; each < standings.entries + standings.count; each++) {
        if (stream.failed || !match_roster_place(match, each->player)) return false;
        match->standings[id_index(each->player)] = *each;
    }
    return !stream.failed;
}

bool match_receive_values(Match *match, const uint8_t *bytes, size_t size) {
    uint32_t players = match->prediction.world->pools[KIND_PLAYER].capacity;
    if (!match->values) match->values = calloc(value_slot_count(players), sizeof(Value));
    Stream stream = stream_reader(bytes, size);
    message_type_serialize(&stream, MESSAGE_VALUES);
    while (match->values && stream_bool(&stream, false)) {
        Value value = {0};
        value_serialize(&stream, &value);
        if (!stream_require(&stream, !value.owner || match_roster_place(match, value.owner))) break;
        if (value.place >= value_places(value.owner)) continue; // a newer server may have more
        match->values[value_first_slot(value.owner) + value.place] = value;
    }
    return !stream.failed;
}

bool match_receive_tuning(Match *match, const uint8_t *bytes, size_t size) {
    Stream stream = stream_reader(bytes, size);
    TuningChange change = {0};
    tuning_change_serialize(&stream, match->welcome.tuning.ruleset, &change);
    if (stream.failed || !change.tick) return false;
    Prediction *prediction = &match->prediction;
    prediction->tuning_before = prediction->change.tick ? prediction->change.tuning : match->welcome.tuning;
    prediction->change = change;
    prediction->is_changed = false;
    if (prediction->world) tuning_copy(&prediction->world->tuning, &prediction->tuning_before);
    return true;
}
