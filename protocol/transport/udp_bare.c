#include "transport/udp_bare.h"

#include <stdlib.h>

#include "transport/datagram_check.h"

// The message follows, unaligned.
typedef struct {
    uint32_t connect_id; // since its slot may change hands before it is taken
    uint16_t slot, size;
} Entry;

// A pass reads at most 256 datagrams. Pages that no burst reaches take no memory.
enum { QUEUE_BYTES = 256 * (sizeof(Entry) + BARE_DATAGRAM_BYTES_MAX) };

bool bare_queue_init(BareQueue *queue) {
    *queue = (BareQueue){malloc(QUEUE_BYTES)};
    return queue->bytes != NULL;
}

void bare_queue_free(const BareQueue *queue) {
    free(queue->bytes);
}

bool bare_intercept(BareQueue *queue, const ENetHost *enet) {
    const uint8_t *bytes = enet->receivedData;
    size_t size = enet->receivedDataLength;
    uint32_t slot = datagram_peer_id(bytes, size);
    if (size <= BARE_HEADER_BYTES || size > BARE_DATAGRAM_BYTES_MAX || slot >= enet->peerCount ||
        !(bytes[0] << 8 & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED))
        return false;
    const ENetPeer *peer = &enet->peers[slot];
    if (peer->address.host != enet->receivedAddress.host || peer->address.port != enet->receivedAddress.port)
        return false;
    if (peer->state != ENET_PEER_STATE_CONNECTED) return true; // it crossed a goodbye, which is no fault
    if (!bare_is_waiting(queue)) queue->used = queue->taken = 0;
    Entry entry = {peer->connectID, (uint16_t)slot, (uint16_t)(size - BARE_HEADER_BYTES)};
    if (queue->used + sizeof entry + entry.size > QUEUE_BYTES) return true;
    memcpy(queue->bytes + queue->used, &entry, sizeof entry);
    memcpy(queue->bytes + queue->used + sizeof entry, bytes + BARE_HEADER_BYTES, entry.size);
    queue->used += sizeof entry + entry.size;
    return true;
}

static Entry read_entry(const BareQueue *queue, size_t *at) {
    Entry entry;
    memcpy(&entry, queue->bytes + *at, sizeof entry);
    *at += sizeof entry + entry.size;
    return entry;
}

bool bare_take(BareQueue *queue, const ENetHost *enet, UdpEvent *event) {
    while (bare_is_waiting(queue)) {
        Entry entry = read_entry(queue, &queue->taken);
        ENetPeer *peer = &enet->peers[entry.slot];
        if (peer->state != ENET_PEER_STATE_CONNECTED || peer->connectID != entry.connect_id) continue;
        *event = (UdpEvent){UDP_MESSAGE, (UdpPeer *)peer, queue->bytes + queue->taken - entry.size,
                            entry.size, CHANNEL_UNRELIABLE};
        return true;
    }
    return false;
}

uint32_t bare_next_senders(const BareQueue *queue, uint32_t *slots, uint32_t count_max) {
    uint32_t count = 0;
    for (size_t at = queue->taken; at < queue->used && count < count_max;)
        slots[count++] = read_entry(queue, &at).slot;
    return count;
}

void bare_send(ENetPeer *peer, Cipher *cipher, const void *bytes, size_t size) {
    uint8_t datagram[BARE_DATAGRAM_BYTES_MAX];
    assert(BARE_HEADER_BYTES + size + CIPHER_OVERHEAD_MAX <= sizeof datagram);
    datagram[0] = (uint8_t)((peer->outgoingPeerID | ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) >> 8);
    datagram[1] = (uint8_t)peer->outgoingPeerID;
    if (cipher)
        cipher_seal(cipher, CHANNEL_UNRELIABLE, bytes, size, datagram + BARE_HEADER_BYTES);
    else
        memcpy(datagram + BARE_HEADER_BYTES, bytes, size);
    ENetBuffer buffer = {.data = datagram,
                         .dataLength =
                             BARE_HEADER_BYTES + size + (cipher ? cipher_overhead(CHANNEL_UNRELIABLE) : 0)};
    int sent = enet_socket_send(peer->host->socket, &peer->address, &buffer, 1);
    if (sent > 0) peer->host->totalSentData += (uint32_t)sent;
}
