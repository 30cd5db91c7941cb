// From the step to a client's snapshot, and its acknowledgement.
#include "room/seat.h"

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

Relevance seat_viewpoint(const Room *room, const Seat *seat) {
    const Camera *camera = &seat->connection.camera;
    const Player *player =
        seat->spectator ? world_find_kind(room->world, KIND_PLAYER, camera->followed) : seat->player;
    return player ? relevance_for(room->world, &player->entity)
                  : (Relevance){room->world, NULL, camera->position};
}

void seat_send_snapshot(Room *room, Seat *seat) {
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
    };
    connection->has_timing = false;
    snapshot_header_serialize(&stream, &header);
    if (header.divergence) {
        PredictedSet set = predicted_set(room->world, &seat->player->entity);
        ExactState exact;
        exact_state_copy(&exact, room->world, &set);
        exact_state_serialize(&stream, &room->views->schema, &exact);
        room->stats.exact_states++;
    }
    event_feed_write(&seat->events, &stream);
    Relevance viewpoint = seat_viewpoint(room, seat);
    room->stats.records += entity_feed_write(seat->entities, room->views, &viewpoint, room->records, &stream);
    room->stats.snapshots++;
    room->stats.snapshot_bytes += stream_bytes_used(&stream);
    seat_send(room, seat, CHANNEL_UNRELIABLE, &stream);
}

void seat_acknowledge(Room *room, Seat *seat, uint64_t snapshot_tick, uint32_t earlier_mask,
                      uint16_t next_event) {
    entity_feed_acknowledge(seat->entities, snapshot_tick, earlier_mask);
    event_feed_acknowledge(&seat->events, next_event);
    link_meter_note(&seat->connection.link, room->world->tick, snapshot_tick, earlier_mask,
                    room->world->tick_rate, room->options.snapshot_rate);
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
