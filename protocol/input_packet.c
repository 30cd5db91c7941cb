#include "input_packet.h"

#include "protocol.h"

enum { LONG_AGO_TICKS = 128 };

static int8_t serialize_axis(Stream *stream, int8_t value, int8_t before, int8_t low) {
    if (!stream_bool(stream, value != before)) return before;
    value = (int8_t)stream_u8(stream, (uint8_t)value);
    stream_require(stream, value >= low && value <= AXIS_STEPS);
    return value;
}

// In 16 bits that wrap, so that any two values have a difference.
static uint16_t serialize_change(Stream *stream, uint16_t value, uint16_t before, uint32_t order) {
    if (!stream_bool(stream, value != before)) return before;
    return (uint16_t)(before + (uint16_t)stream_signed(stream, (int16_t)(value - before), order));
}

static int16_t serialize_angle(Stream *stream, int16_t value, int16_t before, int limit_degrees,
                               uint32_t order) {
    value = (int16_t)serialize_change(stream, (uint16_t)value, (uint16_t)before, order);
    stream_require(stream, value >= -limit_degrees * AIM_STEPS && value <= limit_degrees * AIM_STEPS);
    return value;
}

static bool axes_equal(const Input *a, const Input *b) {
    return memcmp(a->move, b->move, sizeof a->move) == 0 &&
           memcmp(a->stick, b->stick, sizeof a->stick) == 0 && a->throttle == b->throttle &&
           a->brake == b->brake;
}

static void serialize_axes(Stream *stream, Input *input, const Input *before) {
    for (size_t i = 0; i < COUNT_OF(input->move); i++)
        input->move[i] = serialize_axis(stream, input->move[i], before->move[i], -AXIS_STEPS);
    for (size_t i = 0; i < COUNT_OF(input->stick); i++)
        input->stick[i] = serialize_axis(stream, input->stick[i], before->stick[i], -AXIS_STEPS);
    input->throttle = serialize_axis(stream, input->throttle, before->throttle, 0);
    input->brake = serialize_axis(stream, input->brake, before->brake, 0);
}

static void serialize_claim(Stream *stream, Claim *claim) {
    claim->made = stream_bool(stream, claim->made);
    if (!claim->made) return;
    claim->body = stream_small(stream, claim->body, 0);
    claim->point.x = stream_signed(stream, claim->point.x, 17);
    claim->point.y = stream_signed(stream, claim->point.y, 17);
    claim->point.z = stream_signed(stream, claim->point.z, 17);
    claim->length = stream_signed(stream, claim->length, 16);
}

void input_serialize(Stream *stream, Input *input, const Input *before) {
    static const Input NEUTRAL;
    // Golomb orders, for whole values or for a tick's change.
    uint32_t yaw = before ? 6 : 14, pitch = before ? 6 : 12, lag = before ? 1 : 8;
    if (!before) before = &NEUTRAL;
    if (!stream->writing) *input = input_repeat(before);
    if (stream_bool(stream, input->held != before->held || input->pressed)) {
        input->held = stream_small(stream, input->held, 0);
        input->pressed = stream_small(stream, input->pressed, 0);
    }
    input->aim.yaw = serialize_angle(stream, input->aim.yaw, before->aim.yaw, 180, yaw);
    input->aim.pitch = serialize_angle(stream, input->aim.pitch, before->aim.pitch, 90, pitch);
    if (stream_bool(stream, !axes_equal(input, before))) serialize_axes(stream, input, before);
    input->view_lag = serialize_change(stream, input->view_lag, before->view_lag, lag);
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (input->pressed & hand_button(hand)) serialize_claim(stream, &input->claims[hand]);
}

// As its distance back from a later tick.
static uint32_t serialize_earlier(Stream *stream, uint32_t tick, uint32_t later) {
    return later - (uint32_t)stream_signed(stream, (int32_t)(later - tick), 4);
}

void input_packet_serialize(Stream *stream, InputPacket *packet) {
    message_type_serialize(stream, MESSAGE_INPUTS);
    uint32_t newest = stream_u16(stream, (uint16_t)packet->newest_tick);
    if (!stream->writing) packet->newest_tick = newest;
    packet->checksum = stream_u32(stream, packet->checksum);
    packet->snapshot_tick = serialize_earlier(stream, packet->snapshot_tick, packet->newest_tick);
    packet->snapshot_mask = stream_bool(stream, packet->snapshot_mask == UINT32_MAX)
                                ? UINT32_MAX
                                : stream_u32(stream, packet->snapshot_mask);
    // A server that had sent exact state since then would have had it taken in by now.
    bool is_long_ago =
        stream_bool(stream, (int32_t)(packet->snapshot_tick - packet->corrected_tick) > LONG_AGO_TICKS);
    if (!is_long_ago)
        packet->corrected_tick = serialize_earlier(stream, packet->corrected_tick, packet->snapshot_tick);
    else if (!stream->writing)
        packet->corrected_tick = packet->snapshot_tick - LONG_AGO_TICKS - 1;
    packet->next_event = stream_u16(stream, packet->next_event);
    packet->count = stream_count(stream, packet->count, PACKET_INPUTS_MAX);
    for (uint32_t i = 0; i < packet->count; i++)
        input_serialize(stream, &packet->inputs[i], i ? &packet->inputs[i - 1] : NULL);
}

static bool claim_equal(const Claim *a, const Claim *b) {
    return a->made == b->made && a->body == b->body && a->length == b->length && a->point.x == b->point.x &&
           a->point.y == b->point.y && a->point.z == b->point.z;
}

bool input_equal(const Input *a, const Input *b) {
    for (uint32_t hand = 0; hand < HANDS; hand++)
        if (!claim_equal(&a->claims[hand], &b->claims[hand])) return false;
    return a->held == b->held && a->pressed == b->pressed && a->aim.yaw == b->aim.yaw &&
           a->aim.pitch == b->aim.pitch && a->view_lag == b->view_lag && axes_equal(a, b);
}
