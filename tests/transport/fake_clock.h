// The clocks of the whole test program, ENet's and libuv's included. They stand still unless a test moves
// them.
#pragma once

#include <stdint.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

extern int64_t fake_monotonic_ns;
// How far the wall clock is ahead of that one.
extern int64_t fake_wall_lead_ns;
