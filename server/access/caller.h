// Someone who has logged in, and waits to be let in.
#pragma once

#include "handshake.h"
#include "transport/key_exchange.h"
#include "transport/udp_host.h"

// The front thread holds the sockets of all but UDP, and relays their messages.
typedef enum { TRANSPORT_UDP, TRANSPORT_WEBSOCKET, TRANSPORT_WEBTRANSPORT } Transport;

// Names a connection across threads. Its serial tells it from the slot's earlier and later ones.
typedef struct {
    Transport transport;
    uint32_t worker, slot, serial;
} LinkId;

static inline bool link_is_relayed(LinkId link) {
    return link.transport != TRANSPORT_UDP;
}

typedef struct {
    LinkId link;
    UdpAddress address;
    bool exempt; // from the limits on an address
    // Its address is the word of a proxy that the operator has not named, which may only be passing on its
    // own.
    bool is_hearsay;
    Credentials credentials; // with `wants_proof`, the hello is still to come
    Hello hello;
} Caller;
