// ENet reads the wall clock, except on Windows. A jump ahead would time a connection out, and a jump back
// would put off its resends.
#pragma once

#include <stdint.h>

// ENet has one clock for the process, and the game may have hosts of its own. So it is not replaced, but held
// at the lead that it had over the monotonic clock.
typedef struct {
    uint32_t lead_ms;
} UdpClock;

UdpClock udp_clock_start(void);
// Takes any jump since the start back out. Call it before ENet reads the time.
void udp_clock_steady(UdpClock clock);
