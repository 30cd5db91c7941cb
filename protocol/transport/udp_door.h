// What stands between a server's socket and ENet: nothing takes a slot until its sender has shown, with a
// cookie, that it receives at its address. Only udp_host.c includes this.
#pragma once

#include <enet/enet.h>

#include "transport/udp_bare.h"
#include "transport/udp_host.h"

typedef struct UdpDoor UdpDoor;

// Screens all that the host receives from now on. NULL when out of memory.
UdpDoor *udp_door_create(ENetHost *enet, const UdpGuard *guard, BareQueue *bare, UdpTraffic *traffic);
void udp_door_destroy(UdpDoor *door);

// ENet visits every slot several times a tick, so it is told only of those up to the last that is taken.
void udp_door_hide_free_slots(UdpDoor *door);

// Counts a reply to someone who is not connected, and says whether it may go.
bool udp_door_may_reply(UdpDoor *door);

// Whether the peer's slot may be given to a newcomer when none is free.
void udp_door_set_evictable(ENetPeer *peer, bool evictable);
// ENet's disconnect from that peer is no longer believed.
void udp_door_seal(ENetPeer *peer);
