// What a client says that it has received. A spectator sends nothing else but its camera.
#include "room/room_state.h"

void seat_acknowledge(Room *room, Seat *seat, uint64_t snapshot_tick, uint32_t earlier_mask,
                      uint16_t next_event) {
    entity_feed_acknowledge(seat->entities, room->world->tick, snapshot_tick, earlier_mask);
    event_feed_acknowledge(&seat->events, next_event);
    link_meter_note(&seat->connection.meter, room->world->tick, snapshot_tick, earlier_mask);
}

void seat_receive_watch(Room *room, Seat *seat, Stream *stream) {
    WatchPacket packet = {0};
    watch_packet_serialize(stream, &packet);
    uint64_t snapshot_tick = tick_widen(packet.snapshot_tick, room->world->tick);
    if (!stream_require(stream, snapshot_tick <= room->world->tick) ||
        acknowledges_old_level(room, snapshot_tick))
        return;
    seat_acknowledge(room, seat, snapshot_tick, packet.snapshot_mask, packet.next_event);
    seat->session.camera = packet.camera;
}
