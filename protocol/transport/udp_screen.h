// What stands between a client's socket and ENet. A player may join anyone's server, so it is not trusted.
#pragma once

#include <enet/enet.h>

// Screens all that a host with one peer receives from now on.
void udp_screen_client(ENetHost *enet);
