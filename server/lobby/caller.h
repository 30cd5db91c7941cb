// Someone who has said hello, and waits to be let in.
#pragma once

#include "handshake.h"
#include "transport/key_exchange.h"
#include "transport/udp_host.h"

// Names a connection across threads. Its serial tells it from the slot's earlier and later ones.
typedef struct {
    bool relayed; // by the front thread, which holds its socket
    uint32_t worker, slot, serial;
} LinkId;

typedef struct {
    LinkId link;
    UdpAddress address;
    bool exempt; // from the limits on an address
    Credentials credentials;
    Hello hello;
} Caller;
