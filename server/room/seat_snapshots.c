// From the step to a client's snapshot, and its acknowledgement.
#include "room/room_state.h"
#include "world/frame.h"

// The gap between snapshots then stays within the view delay that a client is allowed.
enum { LOWERED_RATE_MIN = 10 };

void seat_add_event(Room *room, Seat *seat, const Event *event) {
    if (seat && seat->state == SEAT_PLAYING && !event_feed_add(&seat->events, event))
        room->stats.events_lost++;
}

void seat_diverge(Room *room, Seat *seat, Divergence cause) {
    Agreement *agreement = &seat->connection.agreement;
    agreement->diverged_tick = room->world->tick;
    if (agreement->divergence) return;
    agreement->divergence = (uint8_t)cause;
    room->stats.corrections[cause]++;
    seat->corrections++;
}

void seat_check_prediction(Room *room, Seat *seat) {
    const Connection *connection = &seat->connection;
    if (!connection->input_was_theirs) {
        seat_diverge(room, seat, DIVERGENCE_MISSING_INPUT);
        return;
    }
    if (connection->other_simulation) {
        seat_diverge(room, seat, DIVERGENCE_MISMATCH);
        return;
    }
    // A checksum made before the client had the last correction says nothing new.
    const BufferedInput *input = input_buffer_find(&seat->inputs, room->world->tick);
    if (!input || !input->has_checksum || input->corrected_tick < connection->agreement.diverged_tick) return;
    PredictedSet set = predicted_set(room->world, &seat->player->entity);
    if (predicted_set_checksum(room->world, &set) == input->checksum) return;
    room->stats.mismatches++;
    seat_diverge(room, seat, DIVERGENCE_MISMATCH);
}

Viewpoint seat_viewpoint(const Room *room, const Seat *seat) {
    const World *world = room->world;
    const Camera *camera = &seat->connection.camera;
    const Player *player =
        seat->spectator ? world_find_kind(world, KIND_PLAYER, camera->followed) : seat->player;
    return (Viewpoint){player, player ? entity_position(world->level, &player->entity, world_moment(world, 0))
                                      : camera->position};
}

static void write_records(Room *room, Seat *seat, uint32_t rate, Stream *stream) {
    uint32_t count;
    if (!entity_feed_write_shared(seat->entities, &room->source, stream, &count)) {
        Viewpoint viewpoint = seat_viewpoint(room, seat);
        count = entity_feed_write(seat->entities, &room->source, &viewpoint, rate, stream);
    }
    room->stats.records += count;
}

static void send_snapshot(Room *room, Seat *seat, uint32_t halvings) {
    Connection *connection = &seat->connection;
    uint8_t buffer[SNAPSHOT_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    SnapshotHeader header = {
        .tick = (uint32_t)room->world->tick,
        .has_inputs = seat->inputs.newest_tick != 0,
        .newest_input = (uint32_t)seat->inputs.newest_tick,
        .has_timing = connection->has_timing,
        .timed_input = (uint32_t)connection->timed_input,
        .spare_ticks = connection->spare_ticks,
        .divergence = connection->agreement.divergence,
        .halvings = (uint8_t)halvings,
        .in_crowd = interest_is_crowded(room->source.interest),
    };
    connection->has_timing = false;
    snapshot_header_serialize(&stream, &header);
    if (header.divergence) {
        PredictedSet set = predicted_set(room->world, &seat->player->entity);
        ExactState exact;
        exact_state_copy(&exact, room->world, &set);
        exact_state_serialize(&stream, &room->source.store->schema, &exact);
        room->stats.exact_states++;
    }
    event_feed_write(&seat->events, &stream);
    write_records(room, seat, room->options.snapshot_rate >> halvings, &stream);
    room->stats.snapshots++;
    room->stats.snapshot_bytes += stream_bytes_used(&stream);
    seat_send(room, seat, CHANNEL_UNRELIABLE, &stream);
}

// Each seat has its own phase, so that a rate below the tick rate spreads the work over the ticks.
void seat_send_snapshot_if_due(Room *room, Seat *seat) {
    const World *world = room->world;
    LinkMeter *link = &seat->connection.link;
    uint32_t halvings = link->halvings > room->halvings ? link->halvings : room->halvings;
    while (halvings > 0 && room->options.snapshot_rate >> halvings < LOWERED_RATE_MIN)
        halvings--;
    bool due = is_due_on(world->tick + (uint64_t)(seat - room->seats), world->tick_rate,
                         room->options.snapshot_rate >> halvings);
    link_meter_note_tick(link, world->tick, world->tick_rate, due);
    if (due) send_snapshot(room, seat, halvings);
}

void seat_acknowledge(Room *room, Seat *seat, uint64_t snapshot_tick, uint32_t earlier_mask,
                      uint16_t next_event) {
    entity_feed_acknowledge(seat->entities, room->world->tick, snapshot_tick, earlier_mask);
    event_feed_acknowledge(&seat->events, next_event);
    link_meter_note(&seat->connection.link, room->world->tick, snapshot_tick, earlier_mask);
}

void seat_receive_watch(Room *room, Seat *seat, Stream *stream) {
    WatchPacket packet = {0};
    watch_packet_serialize(stream, &packet);
    uint64_t snapshot_tick = tick_widen(packet.snapshot_tick, room->world->tick);
    if (!stream_require(stream, snapshot_tick <= room->world->tick) ||
        acknowledges_old_level(room, snapshot_tick))
        return;
    seat_acknowledge(room, seat, snapshot_tick, packet.snapshot_mask, packet.next_event);
    seat->connection.camera = packet.camera;
}
