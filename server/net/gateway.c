#include "net/gateway.h"

#include <errno.h>
#include <stdlib.h>
#include <uv.h>

#include "net/enet_overrides.h"

// Connections beyond the seats: those still greeting, being refused, or coming back from a new address.
enum { SPARE_PEERS = 32, HELLO_SECONDS = 5, FAREWELL_MS = 1000, FAREWELL_POLL_MS = 5 };

// A connection that has not said hello yet.
typedef struct {
    UdpPeer *peer;
    uint64_t deadline_tick;
} Caller;

struct Gateway {
    UdpHost *socket;
    Room *room;
    GatewayLog log;
    Caller *callers;
    uint32_t caller_count, members;
};

static void send_to_peer(void *context, void *peer, Channel channel, const void *bytes, size_t size) {
    (void)context;
    udp_send(peer, channel, bytes, size);
}

static void close_peer(void *context, void *peer, CloseReason reason) {
    (void)context;
    udp_close(peer, reason);
}

static void pass_notice(void *context, const Notice *notice) {
    const Gateway *gateway = context;
    gateway->log.notice(gateway->log.context, notice);
}

static void fill_random(void *context, void *bytes, size_t size) {
    (void)context;
    if (uv_random(NULL, NULL, bytes, size, 0, NULL) != 0)
        abort(); // a guessable token would give a player away
}

Gateway *gateway_create(UdpAddress address, const RoomOptions *room, GatewayLog log) {
    uint32_t peers = (uint32_t)min_of(2.0 * room->size + SPARE_PEERS, UDP_PEERS_MAX);
    UdpHost *socket = udp_listen(address, peers);
    if (!socket) return NULL;
    Gateway *gateway = malloc(sizeof *gateway);
    Caller *callers = calloc(peers, sizeof(Caller));
    RoomOptions options = *room;
    options.host = (RoomHost){gateway, send_to_peer, close_peer, pass_notice, fill_random};
    Room *created = gateway && callers ? room_create(&options) : NULL;
    if (created) {
        *gateway = (Gateway){socket, created, log, callers};
        return gateway;
    }
    free(gateway);
    free(callers);
    udp_host_destroy(socket);
    errno = ENOMEM;
    return NULL;
}

void gateway_destroy(Gateway *gateway) {
    if (!gateway) return;
    room_destroy(gateway->room);
    for (uint32_t i = 0; i < gateway->caller_count; i++)
        udp_close(gateway->callers[i].peer, CLOSE_SHUTDOWN);
    for (int waited = 0; udp_is_closing(gateway->socket) && waited < FAREWELL_MS;
         waited += FAREWELL_POLL_MS) {
        for (UdpEvent event; udp_poll(gateway->socket, &event);)
            if (event.type == UDP_CONNECTED) udp_close(event.peer, CLOSE_SHUTDOWN);
        enet_overrides_flush();
        uv_sleep(FAREWELL_POLL_MS);
    }
    enet_overrides_flush();
    udp_host_destroy(gateway->socket);
    free(gateway->callers);
    free(gateway);
}

static bool forget_caller(Gateway *gateway, const UdpPeer *peer) {
    for (uint32_t i = 0; i < gateway->caller_count; i++) {
        if (gateway->callers[i].peer != peer) continue;
        gateway->callers[i] = gateway->callers[--gateway->caller_count];
        return true;
    }
    return false;
}

static void refuse(Gateway *gateway, UdpPeer *peer, CloseReason reason) {
    gateway->log.refused(gateway->log.context, udp_peer_address(peer), reason);
    udp_close(peer, reason);
}

static void handle(Gateway *gateway, const UdpEvent *event) {
    Seat *seat = *udp_peer_data(event->peer);
    if (seat && event->type == UDP_MESSAGE) {
        room_receive(gateway->room, seat, event->bytes, event->size);
        return;
    }
    bool was_calling = forget_caller(gateway, event->peer);
    if (event->type == UDP_CONNECTED) {
        const World *world = room_world(gateway->room);
        gateway->callers[gateway->caller_count++] =
            (Caller){event->peer, world->tick + HELLO_SECONDS * world->tick_rate};
    } else if (event->type == UDP_CLOSED) {
        *udp_peer_data(event->peer) = NULL;
        if (seat) room_disconnected(gateway->room, seat, event->reason);
    } else if (was_calling) {
        CloseReason refusal;
        Hello hello;
        if (hello_read(&hello, event->bytes, event->size, &refusal))
            *udp_peer_data(event->peer) = seat =
                room_admit(gateway->room, event->peer, &hello, gateway->members++, &refusal);
        if (!seat) refuse(gateway, event->peer, refusal);
    }
}

void gateway_tick(Gateway *gateway) {
    for (UdpEvent event; udp_poll(gateway->socket, &event);)
        handle(gateway, &event);
    for (uint32_t i = gateway->caller_count; i-- > 0;) {
        Caller caller = gateway->callers[i];
        if (room_world(gateway->room)->tick >= caller.deadline_tick && forget_caller(gateway, caller.peer))
            refuse(gateway, caller.peer, CLOSE_TOO_SLOW);
    }
    room_tick(gateway->room);
    udp_flush(gateway->socket);
    enet_overrides_flush();
}

Room *gateway_room(const Gateway *gateway) {
    return gateway->room;
}

UdpHost *gateway_socket(const Gateway *gateway) {
    return gateway->socket;
}
