// The wires of a fake match: a transport for each client, and a host for the room.
#pragma once

#include "fake/match.h"

gn_transport fake_transport(Guest *guest);
RoomHost fake_room_host(FakeMatch *match);

// As a lobby would: the member whose resume token the hello has, or else `fresh`.
uint32_t member_for(const Room *room, const Hello *hello, uint32_t fresh);

// Sends a packet of the test's own making, past any filter.
void guest_forge(Guest *guest, InputPacket *packet);

// Hands the room all that has arrived, and times out silent connections.
void fake_network_serve(FakeMatch *match);
void fake_network_free(FakeMatch *match);
