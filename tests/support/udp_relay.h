// A process that forwards UDP on loopback over a bad link.
#pragma once

#include <sys/types.h>

#include "bad_link.h"

typedef struct {
    pid_t pid;
    uint16_t port;
} UdpRelay;

// SIGUSR1 makes it forward from new ports, with 250 ms more of round trip, as on a change of network.
UdpRelay udp_relay_start(uint16_t server_port, LinkConditions link);
// All that the server sends shares an uplink of that speed, which drops what would wait over 200 ms.
UdpRelay udp_relay_start_narrow(uint16_t server_port, LinkConditions link, double bits_per_second);
// Everything is lost from one call to the next.
void udp_relay_toggle_outage(UdpRelay relay);
void udp_relay_stop(UdpRelay relay);

// Bound to a free loopback port, and not blocking.
int loopback_socket(uint16_t *port);
void loopback_send(int socket, uint16_t port, const void *bytes, size_t size);
