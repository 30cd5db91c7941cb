// From the step to a client's snapshot.
#include "room/room_state.h"
#include "world/frame.h"

// The gap between snapshots then stays within the view delay that a client is allowed.
enum { LOWERED_RATE_MIN = 10 };

enum { FRAMING_BYTES_MAX = 32 }; // the header, and the ends of the lists

_Static_assert(PLAYER_EXACT_BYTES_MAX + PLAYER_TUNING_KEYS_MAX * TUNED_KEY_BYTES + FRAMING_BYTES_MAX <=
                       SNAPSHOT_BYTES_MAX &&
                   PREDICTED_SET_BYTES_MAX + FRAMING_BYTES_MAX + EVENT_BYTES_MAX <= SNAPSHOT_BYTES_MAX,
               "a correction must fit");

Viewpoint seat_viewpoint(const Room *room, const Seat *seat) {
    const World *world = room->world;
    const Camera *camera = &seat->session.camera;
    const Player *player =
        seat->spectator ? world_find_kind(world, KIND_PLAYER, camera->followed) : seat->player;
    return (Viewpoint){player, player ? entity_position(world->level, &player->entity, world_moment(world, 0))
                                      : camera->position};
}

static void write_records(Room *room, Seat *seat, uint32_t rate, bool is_thin, Stream *stream) {
    uint32_t count;
    if (!entity_feed_write_shared(seat->entities, &room->source, is_thin, stream, &count)) {
        Viewpoint viewpoint = seat_viewpoint(room, seat);
        count = entity_feed_write(seat->entities, &room->source, &viewpoint, rate, stream);
    }
    room->stats.records += count;
}

static void write_cues(Room *room, const Seat *seat, uint32_t rate, Stream *stream) {
    Listener listener = {.ticks_apart = (room->world->tick_rate + rate - 1) / rate,
                         .in_crowd = interest_is_crowded(room->source.interest),
                         .position = seat_viewpoint(room, seat).position};
    cue_board_write(room->cues, &listener, stream);
}

// A link that loses or reorders snapshots needs each to stand by itself.
static bool is_link_clean(const Room *room, const Seat *seat) {
    return room->world->tick - seat->connection.meter.flawed_tick > room->world->tick_rate;
}

static void send_snapshot(Room *room, Seat *seat, uint32_t halvings) {
    Session *session = &seat->session;
    uint8_t buffer[SNAPSHOT_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    SnapshotHeader header = {
        .tick = (uint32_t)room->world->tick,
        .has_inputs = seat->inputs.newest_tick != 0,
        .newest_input = (uint32_t)seat->inputs.newest_tick,
        .has_timing = session->has_timing,
        .timed_input = (uint32_t)session->timed_input,
        .spare_ticks = session->spare_ticks,
        .divergence = session->agreement.divergence,
        .halvings = (uint8_t)halvings,
        .in_crowd = interest_is_crowded(room->source.interest),
    };
    if (!halvings && is_link_clean(room, seat) && entity_feed_may_thin(seat->entities, &room->source))
        header.since_full = (uint8_t)room->source.store->since_full;
    session->has_timing = false;
    snapshot_header_serialize(&stream, &header);
    if (header.divergence) {
        PredictedSet set = predicted_set(room->world, &seat->player->entity);
        ExactState exact;
        exact_state_copy(&exact, room->world, &set);
        exact_state_serialize(&stream, room->source.store->schema, room->world->ruleset, &exact);
        room->stats.exact_states++;
    }
    event_feed_write(&seat->events, room->source.store->schema, &stream);
    write_cues(room, seat, room->options.snapshot_rate >> halvings, &stream);
    write_records(room, seat, room->options.snapshot_rate >> halvings, header.since_full, &stream);
    room->stats.snapshots++;
    room->stats.snapshot_bytes += stream_bytes_used(&stream);
    seat_send(room, seat, CHANNEL_UNRELIABLE, &stream);
}

// Each seat has its own phase, so that a rate below the tick rate spreads the work over the ticks.
void seat_send_snapshot_if_due(Room *room, Seat *seat) {
    const World *world = room->world;
    LinkMeter *meter = &seat->connection.meter;
    uint32_t halvings = meter->halvings > room->halvings ? meter->halvings : room->halvings;
    while (halvings > 0 && room->options.snapshot_rate >> halvings < LOWERED_RATE_MIN)
        halvings--;
    bool due = is_due_on(world->tick + (uint64_t)(seat - room->seats), world->tick_rate,
                         room->options.snapshot_rate >> halvings);
    link_meter_note_tick(meter, world->tick, world->tick_rate, due);
    if (due) send_snapshot(room, seat, halvings);
}
