// Unreliable messages go round ENet, each in a bare datagram on its socket. They need none of its queues or
// numbering, which would cost eight more bytes and three allocations.
//
// Such a datagram is ENet's first two bytes, which name the peer, and then the message. Its flag for
// compression, which we never use, tells it from ENet's own.
#pragma once

#include <enet/enet.h>

#include "transport/udp_host.h"

enum { BARE_HEADER_BYTES = 2, BARE_DATAGRAM_BYTES_MAX = 1200 };

// Those that ENet's latest pass over the socket has met.
typedef struct {
    uint8_t *bytes;
    size_t used, taken;
} BareQueue;

// False when out of memory.
bool bare_queue_init(BareQueue *queue);
void bare_queue_free(const BareQueue *queue);

// From an intercept. Whether the datagram in hand was a bare one, from that peer's address.
bool bare_intercept(BareQueue *queue, const ENetHost *enet);

static inline bool bare_is_waiting(const BareQueue *queue) {
    return queue->taken < queue->used;
}

// False when there are no more. The bytes last until ENet's next pass.
bool bare_take(BareQueue *queue, const ENetHost *enet, UdpEvent *event);
// The slots of the peers that sent the next few. Returns how many.
uint32_t bare_next_senders(const BareQueue *queue, uint32_t *slots, uint32_t count_max);

// Seals it, unless `cipher` is NULL.
void bare_send(ENetPeer *peer, Cipher *cipher, const void *bytes, size_t size);
