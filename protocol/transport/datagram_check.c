#include "transport/datagram_check.h"

#include <enet/enet.h>

#include <string.h>

#include "transport/cipher.h"

// What an honest sender keeps to.
typedef struct {
    // ENet keeps early reliable commands in a list that it walks for each one.
    int reliable_ahead_max;
    size_t payload_bytes_max;
    // ENet reserves a bit for each that is announced, and counts those against no limit.
    uint32_t fragments_max;
} Limits;

enum {
    SERVER_PAYLOAD_BYTES_MAX = SERVER_MESSAGE_BYTES_MAX + CIPHER_OVERHEAD_MAX,
    FRAGMENT_BYTES_MIN =
        ENET_PROTOCOL_MINIMUM_MTU - sizeof(ENetProtocolHeader) - sizeof(ENetProtocolSendFragment),
};

static const Limits FROM_CLIENT = {128, CLIENT_MESSAGE_BYTES_MAX + CIPHER_OVERHEAD_MAX, 0};
static const Limits FROM_SERVER = {1024, SERVER_PAYLOAD_BYTES_MAX,
                                   SERVER_PAYLOAD_BYTES_MAX / FRAGMENT_BYTES_MIN + 1};

static uint32_t read_u16(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static bool is_in_turn(const Limits *limits, uint8_t channel, uint32_t sequence, uint16_t delivered) {
    return channel == CHANNEL_RELIABLE && (int16_t)(sequence - delivered) <= limits->reliable_ahead_max;
}

// The command's size with its payload, or 0 to refuse it.
static size_t command_size(const Limits *limits, const uint8_t *bytes, size_t left, uint16_t delivered) {
    uint8_t command = bytes[0] & ENET_PROTOCOL_COMMAND_MASK;
    if (command == ENET_PROTOCOL_COMMAND_NONE || command >= ENET_PROTOCOL_COMMAND_COUNT) return 0;
    size_t size = enet_protocol_command_size(command), payload;
    if (size > left) return 0;
    switch (command) {
    case ENET_PROTOCOL_COMMAND_CONNECT:
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE: return 0;
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT: {
        ENetProtocolSendFragment fragment;
        memcpy(&fragment, bytes, sizeof fragment);
        uint32_t count = ENET_NET_TO_HOST_32(fragment.fragmentCount);
        if (count == 0 || count > limits->fragments_max ||
            !is_in_turn(limits, bytes[1], ENET_NET_TO_HOST_16(fragment.startSequenceNumber), delivered))
            return 0;
        payload = ENET_NET_TO_HOST_16(fragment.dataLength);
        break;
    }
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        if (!is_in_turn(limits, bytes[1], read_u16(bytes + 2), delivered)) return 0;
        payload = read_u16(bytes + size - 2);
        break;
    default: return size;
    }
    return payload > 0 && payload <= limits->payload_bytes_max && size + payload <= left ? size + payload : 0;
}

static DatagramSort sort_of(const Limits *limits, const uint8_t *bytes, size_t size, uint16_t delivered) {
    if (size < 2 || (read_u16(bytes) & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED)) return DATAGRAM_REFUSED;
    size_t at = read_u16(bytes) & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? 4 : 2;
    DatagramSort sort = at < size ? DATAGRAM_ORDINARY : DATAGRAM_REFUSED;
    for (int commands = 0; at < size; commands++) {
        size_t taken = command_size(limits, bytes + at, size - at, delivered);
        if (taken == 0 || commands == ENET_PROTOCOL_MAXIMUM_PACKET_COMMANDS) return DATAGRAM_REFUSED;
        if ((bytes[at] & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_DISCONNECT)
            sort = DATAGRAM_DISCONNECTS;
        at += taken;
    }
    return sort;
}

DatagramSort datagram_from_client(const uint8_t *bytes, size_t size, uint16_t reliable_sequence) {
    return sort_of(&FROM_CLIENT, bytes, size, reliable_sequence);
}

DatagramSort datagram_from_server(const uint8_t *bytes, size_t size, uint16_t reliable_sequence) {
    return sort_of(&FROM_SERVER, bytes, size, reliable_sequence);
}

uint32_t datagram_peer_id(const uint8_t *bytes, size_t size) {
    return size < 2 ? ENET_PROTOCOL_MAXIMUM_PEER_ID : read_u16(bytes) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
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

bool datagram_read_disconnect(const uint8_t *bytes, size_t size, uint32_t *data) {
    if (size != DISCONNECT_DATAGRAM_BYTES || (read_u16(bytes) & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) ||
        (bytes[2] & ENET_PROTOCOL_COMMAND_MASK) != ENET_PROTOCOL_COMMAND_DISCONNECT)
        return false;
    *data = read_u16(bytes + size - 4) << 16 | read_u16(bytes + size - 2);
    return true;
}
