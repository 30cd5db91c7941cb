// What each end lets through to ENet.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    DATAGRAM_REFUSED,
    DATAGRAM_ORDINARY,
    DATAGRAM_DISCONNECTS, // which anyone who sees the connection can forge
} DatagramSort;

// Whether a client's datagram is whole ENet commands, of the sorts that our clients send. A fragment, for
// one, can make ENet reserve megabytes. `reliable_sequence` is the last delivered from that peer.
DatagramSort datagram_from_client(const uint8_t *bytes, size_t size, uint16_t reliable_sequence);
// The same for a server's, which may hold reliable fragments: as many as its largest message needs.
DatagramSort datagram_from_server(const uint8_t *bytes, size_t size, uint16_t reliable_sequence);

// The peer that it claims to be from.
uint32_t datagram_peer_id(const uint8_t *bytes, size_t size);

typedef struct {
    uint16_t peer_id;    // by which the caller knows itself
    uint32_t connect_id; // as ENet stores it
    uint32_t data;
} ConnectRequest;

// False unless the datagram is ENet's request to connect, and nothing else.
bool datagram_read_connect(const uint8_t *bytes, size_t size, ConnectRequest *request);

enum { DISCONNECT_DATAGRAM_BYTES = 10 };

void datagram_write_disconnect(uint8_t bytes[DISCONNECT_DATAGRAM_BYTES], uint16_t peer_id, uint32_t data);
// False unless the datagram is such a one.
bool datagram_read_disconnect(const uint8_t *bytes, size_t size, uint32_t *data);
