#include "transport/udp_clock.h"

#include <enet/enet.h>
#include <time.h>

enum { JUMP_MS_MIN = 20 };

static uint32_t steady_ms(void) {
#ifdef _WIN32
    return enet_time_get();
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)((uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000);
#endif
}

// A pause between the two readings would pass for a jump, so they are taken again.
UdpClock udp_clock_start(void) {
    for (;;) {
        uint32_t before = steady_ms(), enet = enet_time_get();
        if (steady_ms() - before <= 1) return (UdpClock){enet - before};
    }
}

void udp_clock_steady(UdpClock clock) {
    int32_t jump_ms = (int32_t)(udp_clock_start().lead_ms - clock.lead_ms);
    if (jump_ms >= JUMP_MS_MIN || jump_ms <= -JUMP_MS_MIN) enet_time_set(steady_ms() + clock.lead_ms);
}
