#include "transport/udp_clock.h"

#ifdef _WIN32
void udp_clock_steady(void) {
}
#else
#include <enet/enet.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

enum { JUMP_MS_MIN = 20 };

// ENet has one clock for the process, and the game may have hosts of its own. So the clock keeps the lead
// that it was first seen to have over the monotonic one. 0 until then.
static _Atomic uint32_t first_lead_ms;

void udp_clock_steady(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint32_t steady_ms = (uint32_t)((uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000);
    uint32_t lead_ms = (enet_time_get() - steady_ms) | 1, first = atomic_load(&first_lead_ms);
    if (first == 0 && atomic_compare_exchange_strong(&first_lead_ms, &first, lead_ms)) return;
    int32_t jump_ms = (int32_t)(lead_ms - first);
    if (jump_ms >= JUMP_MS_MIN || jump_ms <= -JUMP_MS_MIN) enet_time_set(steady_ms + first);
}
#endif
