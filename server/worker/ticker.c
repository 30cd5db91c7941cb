#include "worker/ticker.h"

#include <sys/timerfd.h>
#include <unistd.h>

#define NS_PER_SECOND UINT64_C(1000000000)

// The timer's own clock: uv_hrtime need not be.
static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static uint64_t next_due_ns(const Ticker *ticker) {
    uint64_t next = ticker->ticks_since_start + 1;
    return ticker->start_ns + next / ticker->rate * NS_PER_SECOND +
           next % ticker->rate * NS_PER_SECOND / ticker->rate;
}

// Arming it also clears its last expiry, so it is never read.
static bool arm(const Ticker *ticker) {
    uint64_t due = next_due_ns(ticker);
    struct itimerspec when = {.it_value = {(time_t)(due / NS_PER_SECOND), (long)(due % NS_PER_SECOND)}};
    return timerfd_settime(ticker->timer, TFD_TIMER_ABSTIME, &when, NULL) == 0;
}

// One tick for each turn of the loop, so that signals are heard while it catches up.
static void on_timer(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    Ticker *ticker = poll->data;
    uint64_t now = now_ns(), due = next_due_ns(ticker);
    if (now >= due) {
        uint64_t behind = (now - due) / (NS_PER_SECOND / ticker->rate);
        uint64_t skipped = behind > CATCH_UP_TICKS_MAX ? behind - CATCH_UP_TICKS_MAX : 0;
        ticker->ticks_skipped += skipped;
        ticker->ticks_since_start += skipped + 1;
        ticker->tick(ticker->context);
    }
    arm(ticker);
}

bool ticker_start(Ticker *ticker, uv_loop_t *loop, uint32_t rate, void (*tick)(void *context),
                  void *context) {
    *ticker = (Ticker){.rate = rate, .start_ns = now_ns(), .tick = tick, .context = context};
    ticker->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (ticker->timer < 0 || !arm(ticker) || uv_poll_init(loop, &ticker->poll, ticker->timer) != 0)
        return false;
    ticker->poll.data = ticker;
    return uv_poll_start(&ticker->poll, UV_READABLE, on_timer) == 0;
}

static void close_timer(uv_handle_t *handle) {
    close(((Ticker *)handle->data)->timer);
}

void ticker_stop(Ticker *ticker) {
    uv_close((uv_handle_t *)&ticker->poll, close_timer);
}
