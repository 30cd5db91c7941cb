#include "transport/datagram_check.h"

#include <enet/enet.h>

#include <string.h>

#include "transport/cipher.h"

enum { RELIABLE_AHEAD_MAX = 128, PAYLOAD_BYTES_MAX = CLIENT_MESSAGE_BYTES_MAX + CIPHER_OVERHEAD_MAX };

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
    case ENET_PROTOCOL_COMMAND_CONNECT:
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE: return 0;
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED: {
        size_t payload = read_u16(bytes + size - 2);
        return payload > 0 && payload <= PAYLOAD_BYTES_MAX && size + payload <= left ? size + payload : 0;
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

bool datagram_read_connect(const uint8_t *bytes, size_t size, ConnectRequest *request) {
    ENetProtocolConnect connect;
    if (size != sizeof(ENetProtocolHeader) + sizeof connect ||
        read_u16(bytes) != (ENET_PROTOCOL_MAXIMUM_PEER_ID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME))
        return false;
    memcpy(&connect, bytes + sizeof(ENetProtocolHeader), sizeof connect);
    *request = (ConnectRequest){ENET_NET_TO_HOST_16(connect.outgoingPeerID), connect.connectID,
                                ENET_NET_TO_HOST_32(connect.data)};
    return (connect.header.command & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_CONNECT &&
           request->peer_id < ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

void datagram_write_disconnect(uint8_t bytes[DISCONNECT_DATAGRAM_BYTES], uint16_t peer_id, uint32_t data) {
    enum { NO_CHANNEL = 0xff };

    uint16_t header = ENET_HOST_TO_NET_16(peer_id);
    ENetProtocolDisconnect disconnect = {
        {ENET_PROTOCOL_COMMAND_DISCONNECT | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED, NO_CHANNEL, 0},
        ENET_HOST_TO_NET_32(data)};
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, &disconnect, sizeof disconnect);
}
