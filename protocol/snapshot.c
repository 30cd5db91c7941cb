#include "snapshot.h"
#include "plain_text.h"

#define EVENT_POINT_STEPS 64.0

static uint32_t serialize_near(Stream *stream, uint32_t tick, uint32_t base) {
    return base + (uint32_t)stream_signed(stream, (int32_t)(tick - base), 2);
}

void snapshot_header_serialize(Stream *stream, SnapshotHeader *header) {
    message_type_serialize(stream, MESSAGE_SNAPSHOT);
    header->has_inputs = stream_bool(stream, header->has_inputs);
    uint32_t tick = stream_bits(stream, header->tick, header->has_inputs ? 16 : 32);
    if (!stream->writing) header->tick = tick;
    if (header->has_inputs) header->newest_input = serialize_near(stream, header->newest_input, header->tick);
    header->has_timing = stream_bool(stream, header->has_timing);
    if (header->has_timing) {
        header->timed_input = serialize_near(stream, header->timed_input, header->tick);
        header->spare_ticks = stream_signed(stream, header->spare_ticks, 2);
    }
    header->divergence = (uint8_t)stream_count(stream, header->divergence, UINT8_MAX);
    header->halvings = (uint8_t)stream_count(stream, header->halvings, SNAPSHOT_HALVINGS_MAX);
    header->in_crowd = stream_bool(stream, header->in_crowd);
    header->since_full = (uint8_t)stream_count(stream, header->since_full, BASELINE_AGE_MAX);
}

static double serialize_coordinate(Stream *stream, double value) {
    return stream_signed(stream, round_to_int(value * EVENT_POINT_STEPS), 12) / EVENT_POINT_STEPS;
}

static void serialize_point(Stream *stream, Vec3 *point) {
    point->x = serialize_coordinate(stream, point->x);
    point->y = serialize_coordinate(stream, point->y);
    point->z = serialize_coordinate(stream, point->z);
}

// With its name. False if the stream has failed. Cues are counted among themselves, since there are many more
// of them on the wire.
static bool serialize_type(Stream *stream, const Schema *schema, Event *event, bool cues_only) {
    const EventType *types[EVENT_TYPES_MAX];
    uint32_t count = 0, number = 0;
    for (uint32_t i = 0; i < schema->event_count; i++)
        if (!cues_only || schema->events[i]->is_cue) types[count++] = schema->events[i];
    while (stream->writing && number < count && types[number] != event->type)
        number++;
    // One that has a name counts on from the last type, so the rest pay nothing for it.
    number = stream_small(stream, number + (event->name[0] ? count : 0), cues_only ? 3 : 0);
    if (number >= count) {
        number -= count;
        plain_text_serialize(stream, event->name, EVENT_NAME_MAX);
    }
    if (number < count) event->type = types[number];
    return stream_require(stream, number < count);
}

static void serialize_details(Stream *stream, Event *event) {
    if (stream_bool(stream, event->subject != 0)) event->subject = stream_small(stream, event->subject, 19);
    event->value = stream_signed(stream, event->value, 1);
}

void event_serialize(Stream *stream, const Schema *schema, Event *event) {
    if (!serialize_type(stream, schema, event, false)) return;
    event->reason = (uint8_t)stream_count(stream, event->reason, UINT8_MAX);
    event->serial = stream_u16(stream, event->serial);
    event->actor = stream_small(stream, event->actor, 19);
    serialize_details(stream, event);
    if (stream_bool(stream, !vec3_is_zero(event->point))) serialize_point(stream, &event->point);
}

void cue_serialize(Stream *stream, const Schema *schema, Cue *cue) {
    Event *event = &cue->event;
    if (!serialize_type(stream, schema, event, true)) return;
    uint32_t place = stream_small(stream, event->actor ? id_index(event->actor) + 1 : 0, 5);
    stream_require(stream, place <= schema->kinds[KIND_PLAYER].capacity);
    if (!stream->writing && place) event->actor = entity_id(KIND_PLAYER, place - 1, 0);
    if (!stream_bool(stream, event->subject || event->value || cue->has_point)) return;
    serialize_details(stream, event);
    cue->has_point = stream_bool(stream, cue->has_point);
    if (cue->has_point) serialize_point(stream, &event->point);
}

void record_header_serialize_unusual(Stream *stream, const Schema *schema, RecordHeader *header,
                                     RecordHeader previous) {
    uint32_t next = previous.slot + 1;
    header->slot = next + stream_count(stream, header->slot - next, schema->slot_count);
    header->age =
        stream_bool(stream, header->age == previous.age) ? previous.age : stream_bits(stream, header->age, 6);
}
