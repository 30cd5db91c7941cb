// What a client sends every tick: its unacknowledged inputs, its own acknowledgements, and a checksum.
#pragma once

#include "stream.h"
#include "world/input.h"

enum { PACKET_INPUTS_MAX = 32 };

// A reader's ticks are short.
typedef struct {
    uint32_t snapshot_tick;  // the newest that it has
    uint32_t snapshot_mask;  // bit n: it also has the one n + 1 ticks before that
    uint16_t next_event;     // the first that it has not seen
    uint32_t corrected_tick; // of the newest exact state that it has taken in
    uint32_t newest_tick;    // of the last input
    uint32_t checksum;       // of its prediction after that tick
    uint32_t count;
    Input inputs[PACKET_INPUTS_MAX]; // consecutive, oldest first
} InputPacket;

// Against the input of the tick before, which may be NULL. Reading fails on a control that is out of range.
void input_serialize(Stream *stream, Input *input, const Input *before);
void input_packet_serialize(Stream *stream, InputPacket *packet);

// In all that a client sends.
bool input_equal(const Input *a, const Input *b);
