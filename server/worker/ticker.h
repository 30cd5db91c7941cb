// A tick that does not drift. libuv's own timers count whole milliseconds from now, so this one is a timerfd
// armed for the absolute time start + n / rate.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

typedef struct {
    uv_poll_t poll;
    int timer;
    uint32_t rate;
    uint64_t start_ns, ticks_since_start;
    uint64_t ticks_skipped; // given up after a stall
    void (*tick)(void *context);
    void *context;
} Ticker;

// After a stall it catches up this many ticks, and lets the rest of the time go.
enum { CATCH_UP_TICKS_MAX = 16 };

// False with errno set.
bool ticker_start(Ticker *ticker, uv_loop_t *loop, uint32_t rate, void (*tick)(void *context), void *context);
// The loop must run on to finish this.
void ticker_stop(Ticker *ticker);
