// The yardstick for the server's CPU: stock ENet with no game, taking 48 bytes from each client and sending
// it 400, sixty times a second.
#pragma once

#include <stdint.h>

// The echo server's CPU seconds per client per tick, or NaN if under 99% of the packets arrived either way.
// The server runs on core 0, and up to 1,000 clients in this process, which is left on core 1.
double enet_echo_cost(uint32_t clients, double seconds);
