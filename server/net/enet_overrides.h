// The server defines three of ENet's own functions, and the dynamic linker prefers ours: a monotonic clock,
// since ENet drops peers when the wall clock jumps, and sends and receives in batches. Where the linker does
// not, ENet's own work as before.
#pragma once

#include <stdbool.h>

// Sends what ENet has queued on this thread. Call it after polling or flushing a host.
void enet_overrides_flush(void);

// Whether ENet has called them on this thread.
bool enet_overrides_are_active(void);
