// ENet, set up for a game and with its sharp edges covered. One thread uses a host.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "bad_link.h"
#include "transport/cipher.h"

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
    uint8_t *bytes; // valid until the next poll
    size_t size;
    Channel channel;
    uint32_t reason; // a CloseReason, or a redirect
} UdpEvent;

typedef struct {
    uint64_t bytes_in, bytes_out; // UDP payload
    uint64_t malformed;           // datagrams dropped before ENet saw them
    uint64_t cookies;             // given out
    uint64_t evicted;             // callers who had not logged in when their slot was needed
} UdpTraffic;

// A server's say in who reaches ENet. These are called while it polls.
typedef struct {
    void *context;
    // Asked once the caller has proved its address.
    bool (*may_connect)(void *context, UdpAddress address);
    // The peer is about to vanish, with no event.
    void (*evicted)(void *context, UdpPeer *peer);
    // Gets each datagram that is not ENet's, and returns whether it understood it.
    bool (*query)(void *context, UdpAddress address, const uint8_t *bytes, size_t size);
    // Optional. The datagram in hand is about to take that slot.
    void (*connecting)(void *context, UdpPeer *peer);
} UdpGuard;

// In place of a reason for closing: connect again, at the port that is the low 16 bits further on.
#define UDP_REDIRECT UINT32_C(0x40000000)

// IPv4 only. It may block on DNS.
bool udp_resolve(const char *name, uint16_t port, UdpAddress *address);
void udp_address_text(UdpAddress address, char text[UDP_ADDRESS_TEXT_SIZE]);

// Each returns NULL with errno set. A client answers the server's cookie by itself, and its one peer stays
// the same.
UdpHost *udp_listen(UdpAddress address, uint32_t peers, const UdpGuard *guard);
UdpHost *udp_connect(UdpAddress address, UdpPeer **peer);
void udp_host_destroy(UdpHost *host);

// Call it until it returns false, once a tick: each round reads the socket and visits every peer.
bool udp_poll(UdpHost *host, UdpEvent *event);
void udp_flush(UdpHost *host);
// The slots of the peers whose events come next, for prefetching. Returns how many.
uint32_t udp_next_senders(const UdpHost *host, uint32_t *slots, uint32_t count_max);

// Seals the message, unless `cipher` is NULL. False, with nothing sent, if it is reliable and 512 are
// waiting.
bool udp_send(UdpPeer *peer, Cipher *cipher, Channel channel, const void *bytes, size_t size);
// A bare datagram, to answer a query.
void udp_reply(UdpHost *host, UdpAddress address, const void *bytes, size_t size);

// Puts a client's datagrams through these links, from now on. Call it before each poll and after each flush.
void udp_impair(UdpHost *host, BadLink *up, BadLink *down, double now);

// The connection has keys. From now on nothing of ENet's ends it, neither its disconnect nor its timeouts.
void udp_seal(UdpHost *host, UdpPeer *peer);
// Whether a server's peer keeps its slot when a newcomer needs one.
void udp_trust(UdpPeer *peer, bool trusted);

// Before sealing: tells the other end why, with resends. A last UDP_CLOSED follows, unless it is evicted.
void udp_close(UdpPeer *peer, uint32_t reason);
// Tells it once, and at once.
void udp_close_now(UdpPeer *peer, CloseReason reason);
// Frees its slot, with no word and no event.
void udp_forget(UdpPeer *peer);

// Under the host's count of peers.
uint32_t udp_peer_slot(const UdpPeer *peer);
// No peer has a slot from this one on.
uint32_t udp_slots_in_use(const UdpHost *host);
UdpAddress udp_peer_address(const UdpPeer *peer);

UdpAddress udp_host_address(const UdpHost *host);
UdpTraffic udp_traffic(UdpHost *host);
// What the system granted, which may be less than UDP_SERVER_BUFFER_BYTES.
int udp_receive_buffer_bytes(const UdpHost *host);

enum { UDP_SERVER_BUFFER_BYTES = 4 << 20 };
