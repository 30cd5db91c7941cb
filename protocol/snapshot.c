#include "snapshot.h"

#define EVENT_POINT_STEPS 64.0

static uint32_t serialize_near(Stream *stream, uint32_t tick, uint32_t base) {
    return base + (uint32_t)stream_signed(stream, (int32_t)(tick - base), 2);
}

void snapshot_header_serialize(Stream *stream, SnapshotHeader *header) {
    message_type_serialize(stream, MESSAGE_SNAPSHOT);
    header->tick = stream_u32(stream, header->tick);
    header->has_inputs = stream_bool(stream, header->has_inputs);
    if (header->has_inputs) header->newest_input = serialize_near(stream, header->newest_input, header->tick);
    header->has_timing = stream_bool(stream, header->has_timing);
    if (header->has_timing) {
        header->timed_input = serialize_near(stream, header->timed_input, header->tick);
        header->spare_ticks = stream_signed(stream, header->spare_ticks, 2);
    }
    header->divergence = (uint8_t)stream_count(stream, header->divergence, UINT8_MAX);
    header->halvings = (uint8_t)stream_count(stream, header->halvings, SNAPSHOT_HALVINGS_MAX);
    header->in_crowd = stream_bool(stream, header->in_crowd);
}

static double serialize_coordinate(Stream *stream, double value) {
    return stream_signed(stream, round_to_int(value * EVENT_POINT_STEPS), 12) / EVENT_POINT_STEPS;
}

void event_serialize(Stream *stream, const Schema *schema, Event *event) {
    uint32_t number = 0;
    while (stream->writing && number < schema->event_count && schema->events[number] != event->type)
        number++;
    // One that has a name counts on from the last type, so the rest pay nothing for it.
    number = stream_count(stream, number + (event->name[0] ? schema->event_count : 0), 2 * EVENT_TYPES_MAX);
    if (number >= schema->event_count) {
        number -= schema->event_count;
        stream_text(stream, event->name, EVENT_NAME_MAX);
    }
    if (!stream_require(stream, number < schema->event_count)) return;
    event->type = schema->events[number];
    event->reason = (uint8_t)stream_count(stream, event->reason, UINT8_MAX);
    event->serial = stream_u16(stream, event->serial);
    event->actor = stream_small(stream, event->actor, 19);
    if (stream_bool(stream, event->subject != 0)) event->subject = stream_small(stream, event->subject, 19);
    event->value = stream_signed(stream, event->value, 1);
    if (!stream_bool(stream, !vec3_is_zero(event->point))) return;
    event->point.x = serialize_coordinate(stream, event->point.x);
    event->point.y = serialize_coordinate(stream, event->point.y);
    event->point.z = serialize_coordinate(stream, event->point.z);
}

void record_header_serialize_unusual(Stream *stream, const Schema *schema, RecordHeader *header,
                                     RecordHeader previous) {
    uint32_t next = previous.slot + 1;
    header->slot = next + stream_count(stream, header->slot - next, schema->slot_count);
    header->age =
        stream_bool(stream, header->age == previous.age) ? previous.age : stream_bits(stream, header->age, 6);
}
