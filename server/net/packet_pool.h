// ENet allocates three blocks for each packet, each way. This keeps them for the next tick.
#pragma once

// For the whole process, before any host exists.
void packet_pool_install(void);
// Frees this thread's spare blocks, before it ends.
void packet_pool_release(void);
