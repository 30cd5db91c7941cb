#include "transport/udp_detour.h"

#define LOOPBACK ENET_HOST_TO_NET_32(0x7f000001)

enum { DATAGRAMS_PER_CARRY_MAX = 1024 };

bool udp_detour_open(UdpDetour *detour, ENetHost *host) {
    ENetSocket inner = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    if (inner == ENET_SOCKET_NULL) return false;
    ENetAddress outer = {0}, enet = {LOOPBACK};
    // A socket that has sent nothing has no port yet.
    if (enet_socket_get_address(host->socket, &outer) != 0 || outer.port == 0)
        enet_socket_bind(host->socket, NULL);
    if (enet_socket_get_address(host->socket, &outer) != 0 || enet_socket_bind(inner, &enet) != 0 ||
        enet_socket_get_address(inner, &enet) != 0) {
        enet_socket_destroy(inner);
        return false;
    }
    enet_socket_set_option(inner, ENET_SOCKOPT_NONBLOCK, 1);
    enet_socket_set_option(inner, ENET_SOCKOPT_RCVBUF, ENET_HOST_RECEIVE_BUFFER_SIZE);
    *detour = (UdpDetour){true, host->socket, host->peers->address, enet};
    host->socket = inner;
    host->peers->address = (ENetAddress){LOOPBACK, outer.port};
    return true;
}

void udp_detour_close(UdpDetour *detour) {
    if (detour->is_open) enet_socket_destroy(detour->outer);
}

static bool is_same(ENetAddress a, ENetAddress b) {
    return a.host == b.host && a.port == b.port;
}

static void deliver(const UdpDetour *detour, BadLink *link, const ENetAddress *to, double now) {
    for (const LinkMessage *message; (message = bad_link_receive(link, now));)
        enet_socket_send(detour->outer, to,
                         &(ENetBuffer){.data = (void *)message->bytes, .dataLength = message->size}, 1);
}

void udp_detour_carry(const UdpDetour *detour, BadLink *up, BadLink *down, double now) {
    uint8_t bytes[ENET_PROTOCOL_MAXIMUM_MTU];
    for (int i = 0; i < DATAGRAMS_PER_CARRY_MAX; i++) {
        ENetAddress from;
        int size = enet_socket_receive(detour->outer, &from,
                                       &(ENetBuffer){.data = bytes, .dataLength = sizeof bytes}, 1);
        if (size == 0) break;
        BadLink *link = size < 0                        ? NULL
                        : is_same(from, detour->enet)   ? up
                        : is_same(from, detour->server) ? down
                                                        : NULL;
        if (link) bad_link_send(link, now, CHANNEL_UNRELIABLE, bytes, (size_t)size);
    }
    deliver(detour, up, &detour->server, now);
    deliver(detour, down, &detour->enet, now);
}
