#include "net/enet_overrides.h"

#include <enet/enet.h>
#include <string.h>
#include <time.h>

#include "net/datagram_batch.h"

// A thread serves one host.
static _Thread_local DatagramBatch outgoing, incoming;
static _Thread_local bool active;

static _Thread_local struct {
    uint32_t of_datagram;
    const ENetHost *host;
    uint32_t of_peers[UDP_PEERS_MAX];
} called;

bool enet_overrides_are_active(void) {
    return active;
}

uint32_t enet_overrides_called_ip(void) {
    return called.of_datagram;
}

void enet_overrides_send_to_peer_from(UdpPeer *peer, uint32_t ip) {
    called.host = ((const ENetPeer *)peer)->host;
    called.of_peers[udp_peer_slot(peer)] = ip;
}

void enet_overrides_reply_from(uint32_t ip) {
    called.of_datagram = ip;
}

// For a peer, ENet passes the address that is inside it.
static uint32_t source_for(const ENetAddress *to) {
    uintptr_t slot =
        called.host ? ((uintptr_t)to - (uintptr_t)called.host->peers) / sizeof(ENetPeer) : UINTPTR_MAX;
    return called.host && slot < called.host->peerCount ? called.of_peers[slot] : called.of_datagram;
}

enet_uint32 enet_time_get(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    active = true;
    return (enet_uint32)((uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000);
}

void enet_overrides_flush(void) {
    batch_send(&outgoing);
}

int enet_socket_send(ENetSocket socket, const ENetAddress *address, const ENetBuffer *buffers, size_t count) {
    uint8_t *bytes = batch_space(&outgoing, socket);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) { // ENet reuses these buffers at once
        if (buffers[i].dataLength > BATCH_DATAGRAM_BYTES - size) return 0;
        memcpy(bytes + size, buffers[i].data, buffers[i].dataLength);
        size += buffers[i].dataLength;
    }
    batch_add(&outgoing, (Route){{address->host, address->port}, source_for(address)}, size);
    return (int)size;
}

int enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers, size_t count) {
    Datagram datagram;
    if (count == 0 || !batch_receive(&incoming, socket, &datagram)) return 0;
    // An empty or oversized datagram would end ENet's pass. As one byte, it is refused and counted like any
    // junk.
    if (datagram.size == 0 || datagram.size > buffers->dataLength) datagram.size = 1;
    called.of_datagram = datagram.route.local_ip;
    memcpy(buffers->data, datagram.bytes, datagram.size);
    *address = (ENetAddress){datagram.route.remote.ip, datagram.route.remote.port};
    return (int)datagram.size;
}
