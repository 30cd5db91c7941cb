// What stands between a client's socket and ENet. A player may join anyone's server, so it is not trusted.
#pragma once

#include <enet/enet.h>
#include <stdbool.h>
#include <stdint.h>

#include "transport/udp_bare.h"

typedef struct {
    uint32_t cookie, cookie_ms; // of the attempt under way, and when it came
    bool is_sealed;             // ENet's disconnect is no longer believed
    BareQueue *bare;
} UdpScreen;

// Screens all that a host with one peer receives from now on. The screen must stay where it is.
void udp_screen_client(ENetHost *enet, UdpScreen *screen);
