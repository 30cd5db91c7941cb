#include "transport/datagram_check.h"

#include <enet/enet.h>

#include "protocol.h"

enum { RELIABLE_AHEAD_MAX = 128 };

static uint32_t read_u16(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

// The command's size with its payload, or 0 to refuse it.
static size_t command_size(const uint8_t *bytes, size_t left, uint16_t reliable_sequence) {
    uint8_t command = bytes[0] & ENET_PROTOCOL_COMMAND_MASK;
    if (command == ENET_PROTOCOL_COMMAND_NONE || command >= ENET_PROTOCOL_COMMAND_COUNT) return 0;
    size_t size = enet_protocol_command_size(command);
    if (size > left) return 0;
    // ENet keeps early reliable commands in a list that it walks for each one.
    bool early = (int16_t)(read_u16(bytes + 2) - reliable_sequence) > RELIABLE_AHEAD_MAX;
    if (command == ENET_PROTOCOL_COMMAND_SEND_RELIABLE && (bytes[1] != CHANNEL_RELIABLE || early)) return 0;
    switch (command) {
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE: return 0;
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED: {
        size_t payload = read_u16(bytes + size - 2);
        return payload > 0 && payload <= CLIENT_MESSAGE_BYTES_MAX && size + payload <= left ? size + payload
                                                                                            : 0;
    }
    default: return size;
    }
}

uint32_t datagram_peer_id(const uint8_t *bytes, size_t size) {
    return size < 2 ? ENET_PROTOCOL_MAXIMUM_PEER_ID : read_u16(bytes) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

bool datagram_is_acceptable(const uint8_t *bytes, size_t size, uint16_t reliable_sequence) {
    if (size < 2 || (read_u16(bytes) & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED)) return false;
    size_t at = read_u16(bytes) & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? 4 : 2;
    if (at >= size) return false;
    for (int commands = 0; at < size; commands++) {
        size_t taken = command_size(bytes + at, size - at, reliable_sequence);
        if (taken == 0 || commands == ENET_PROTOCOL_MAXIMUM_PACKET_COMMANDS) return false;
        at += taken;
    }
    return true;
}
