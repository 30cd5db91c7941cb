#include "watch_packet.h"

#include "protocol.h"

static double serialize_metres(Stream *stream, double value) {
    return (int16_t)stream_u16(stream, (uint16_t)round_to_int(clamp(value, INT16_MIN, INT16_MAX)));
}

void watch_packet_serialize(Stream *stream, WatchPacket *packet) {
    message_type_serialize(stream, MESSAGE_WATCH);
    packet->snapshot_tick = stream_u32(stream, packet->snapshot_tick);
    packet->snapshot_mask = stream_u32(stream, packet->snapshot_mask);
    packet->next_event = stream_u16(stream, packet->next_event);
    Camera *camera = &packet->camera;
    camera->followed = stream_u32(stream, camera->followed);
    camera->position.x = serialize_metres(stream, camera->position.x);
    camera->position.y = serialize_metres(stream, camera->position.y);
    camera->position.z = serialize_metres(stream, camera->position.z);
}
