#include "net/enet_overrides.h"

#include <enet/enet.h>
#include <errno.h>
#include <string.h>
#include <time.h>

enum { BATCH = 64 };

// Of one socket: a thread serves one host.
typedef struct {
    int socket;
    unsigned count, next;
    struct mmsghdr headers[BATCH];
    struct iovec parts[BATCH];
    struct sockaddr_in addresses[BATCH];
    _Alignas(struct cmsghdr) char sources[BATCH][CMSG_SPACE(sizeof(struct in_pktinfo))];
    // Not a power of two apart, or their first bytes would all compete for one cache set.
    uint8_t bytes[BATCH][ENET_PROTOCOL_MAXIMUM_MTU + 64];
} Batch;

static _Thread_local Batch outgoing, incoming;
static _Thread_local bool active;

static _Thread_local struct {
    uint32_t of_datagram;
    const ENetHost *host;
    uint32_t of_peers[UDP_PEERS_MAX];
} called;

static void describe(Batch *batch, unsigned index, size_t size) {
    batch->parts[index] = (struct iovec){batch->bytes[index], size};
    batch->headers[index].msg_hdr = (struct msghdr){
        .msg_name = &batch->addresses[index],
        .msg_namelen = sizeof batch->addresses[index],
        .msg_iov = &batch->parts[index],
        .msg_iovlen = 1,
        .msg_control = batch->sources[index],
        .msg_controllen = sizeof batch->sources[index],
    };
}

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

static void write_source(struct msghdr *message, uint32_t ip) {
    if (!ip) {
        message->msg_controllen = 0;
        return;
    }
    struct cmsghdr *part = CMSG_FIRSTHDR(message);
    *part = (struct cmsghdr){CMSG_LEN(sizeof(struct in_pktinfo)), IPPROTO_IP, IP_PKTINFO};
    memcpy(CMSG_DATA(part), &(struct in_pktinfo){.ipi_spec_dst = {ip}}, sizeof(struct in_pktinfo));
}

static uint32_t read_destination(const struct msghdr *message) {
    const struct cmsghdr *part = CMSG_FIRSTHDR(message);
    struct in_pktinfo info = {0};
    if (part && part->cmsg_type == IP_PKTINFO) memcpy(&info, CMSG_DATA(part), sizeof info);
    return info.ipi_spec_dst.s_addr;
}

enet_uint32 enet_time_get(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    active = true;
    return (enet_uint32)((uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000);
}

// A datagram that cannot be sent is lost, as on the network, and the rest still go.
void enet_overrides_flush(void) {
    for (unsigned done = 0; done < outgoing.count;) {
        int sent = sendmmsg(outgoing.socket, outgoing.headers + done, outgoing.count - done, MSG_NOSIGNAL);
        done += sent > 0 ? (unsigned)sent : errno != EINTR;
    }
    outgoing.count = 0;
}

int enet_socket_send(ENetSocket socket, const ENetAddress *address, const ENetBuffer *buffers, size_t count) {
    if (outgoing.count == BATCH || socket != outgoing.socket) enet_overrides_flush();
    size_t size = 0;
    for (size_t i = 0; i < count; i++) { // ENet reuses these buffers at once
        if (buffers[i].dataLength > ENET_PROTOCOL_MAXIMUM_MTU - size) return 0;
        memcpy(outgoing.bytes[outgoing.count] + size, buffers[i].data, buffers[i].dataLength);
        size += buffers[i].dataLength;
    }
    outgoing.socket = socket;
    outgoing.addresses[outgoing.count] = (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(address->port), .sin_addr = {address->host}};
    describe(&outgoing, outgoing.count, size);
    write_source(&outgoing.headers[outgoing.count++].msg_hdr, source_for(address));
    return (int)size;
}

static bool refill(ENetSocket socket) {
    // The kernel changed only those that it filled.
    unsigned stale = incoming.parts[0].iov_base ? incoming.count : BATCH;
    for (unsigned i = 0; i < stale; i++)
        describe(&incoming, i, ENET_PROTOCOL_MAXIMUM_MTU);
    int received = recvmmsg(socket, incoming.headers, BATCH, MSG_DONTWAIT, NULL);
    incoming.count = received > 0 ? (unsigned)received : 0;
    incoming.next = 0;
    return received > 0;
}

int enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers, size_t count) {
    if (count == 0 || (incoming.next == incoming.count && !refill(socket))) return 0;
    unsigned index = incoming.next++;
    size_t size = incoming.headers[index].msg_len;
    // An empty or oversized datagram would end ENet's pass. As one byte, it is refused and counted like any
    // junk.
    if (size == 0 || size > buffers->dataLength || (incoming.headers[index].msg_hdr.msg_flags & MSG_TRUNC))
        size = 1;
    called.of_datagram = read_destination(&incoming.headers[index].msg_hdr);
    memcpy(buffers->data, incoming.bytes[index], size);
    *address =
        (ENetAddress){incoming.addresses[index].sin_addr.s_addr, ntohs(incoming.addresses[index].sin_port)};
    return (int)size;
}
