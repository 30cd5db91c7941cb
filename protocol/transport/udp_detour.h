// A bad link below ENet, so that its handshake, acknowledgements and resends meet it too.
//
// ENet's socket calls cannot be replaced in a library. So the detour takes over the socket that the server
// knows, and ENet gets a new one on loopback, whose other end is the detour.
#pragma once

#include <enet/enet.h>

#include "bad_link.h"

// Zeroed, there is none.
typedef struct {
    bool is_open;
    ENetSocket outer;
    ENetAddress server, enet;
} UdpDetour;

// For a host with one peer. False without a socket to spare, and then nothing has changed.
bool udp_detour_open(UdpDetour *detour, ENetHost *host);
void udp_detour_close(UdpDetour *detour);

// Puts what either end has sent on its link, and passes on what has arrived by `now`.
void udp_detour_carry(const UdpDetour *detour, BadLink *up, BadLink *down, double now);
