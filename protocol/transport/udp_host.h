// ENet, set up for a game and with its sharp edges covered. One thread uses a host.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "protocol.h"

typedef struct UdpHost UdpHost;
typedef struct UdpPeer UdpPeer;

typedef struct {
    uint32_t ip; // in network order
    uint16_t port;
} UdpAddress;

enum { UDP_PEERS_MAX = 4095, UDP_ADDRESS_TEXT_SIZE = 22 };

typedef enum { UDP_CONNECTED, UDP_MESSAGE, UDP_CLOSED } UdpEventType;

typedef struct {
    UdpEventType type;
    UdpPeer *peer;
    const uint8_t *bytes; // valid until the next poll
    size_t size;
    Channel channel;
    uint32_t reason; // a CloseReason
} UdpEvent;

typedef struct {
    uint64_t bytes_in, bytes_out; // UDP payload
    uint64_t malformed;           // datagrams dropped before ENet saw them
} UdpTraffic;

// IPv4 only. It may block on DNS.
bool udp_resolve(const char *name, uint16_t port, UdpAddress *address);
void udp_address_text(UdpAddress address, char text[UDP_ADDRESS_TEXT_SIZE]);

// Each returns NULL with errno set.
UdpHost *udp_listen(UdpAddress address, uint32_t peers);
UdpHost *udp_connect(UdpAddress address, UdpPeer **peer);
void udp_host_destroy(UdpHost *host);

// Call it until it returns false, once a tick: each round reads the socket and visits every peer.
bool udp_poll(UdpHost *host, UdpEvent *event);
void udp_flush(UdpHost *host);

// A peer with over 512 packets waiting for it is disconnected, and a UDP_CLOSED follows.
void udp_send(UdpPeer *peer, Channel channel, const void *bytes, size_t size);

// Tells the other end why, with resends. The peer's data is cleared, and a last UDP_CLOSED follows.
void udp_close(UdpPeer *peer, CloseReason reason);
// Tells it once, and at once.
void udp_close_now(UdpPeer *peer, CloseReason reason);
// Whether any peer has yet to acknowledge udp_close.
bool udp_is_closing(const UdpHost *host);

// The caller's own pointer, NULL for a new peer.
void **udp_peer_data(UdpPeer *peer);
UdpAddress udp_peer_address(const UdpPeer *peer);

UdpAddress udp_host_address(const UdpHost *host);
UdpTraffic udp_traffic(UdpHost *host);
// What the system granted, which may be less than UDP_SERVER_BUFFER_BYTES.
int udp_receive_buffer_bytes(const UdpHost *host);

enum { UDP_SERVER_BUFFER_BYTES = 4 << 20 };
