// When ticks fall due, on a fake clock.
#include "support/check.h"

#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "fake_clock.h"
#include "worker/ticker.h"

static int64_t due_ns;

// Notes the time that was asked for, and makes the real timer ring at once.
int timerfd_settime(int fd, int flags, const struct itimerspec *utmr, struct itimerspec *otmr) {
    due_ns = (flags & TFD_TIMER_ABSTIME ? 0 : fake_monotonic_ns) + utmr->it_value.tv_sec * NS_PER_SECOND +
             utmr->it_value.tv_nsec;
    return (int)syscall(SYS_timerfd_settime, fd, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = {0, 1}},
                        otmr);
}

typedef struct {
    uv_loop_t loop;
    Ticker ticker;
    int64_t start_ns;
    uint32_t ticks;
} Run;

static void note_tick(void *context) {
    ((Run *)context)->ticks++;
}

static void start(Run *run, uint32_t rate) {
    *run = (Run){.start_ns = fake_monotonic_ns};
    assert_int_equal(uv_loop_init(&run->loop), 0);
    assert_true(ticker_start(&run->ticker, &run->loop, rate, note_tick, run));
}

static void wake_at(Run *run, int64_t time_ns) {
    fake_monotonic_ns = time_ns;
    uv_run(&run->loop, UV_RUN_ONCE);
}

static void stop(Run *run) {
    ticker_stop(&run->ticker);
    uv_run(&run->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&run->loop), 0);
}

TEST(neither_rounding_nor_late_waking_adds_up) {
    enum { SECONDS = 10 };

    static const uint32_t RATES[] = {30, 60, 128, 144};
    for (size_t i = 0; i < sizeof RATES / sizeof *RATES; i++) {
        Run run;
        start(&run, RATES[i]);
        for (uint32_t tick = 1; tick < SECONDS * RATES[i]; tick++)
            wake_at(&run, due_ns + tick % 4 * NS_PER_MS);
        assert_int_equal(run.ticks, SECONDS * RATES[i] - 1);
        assert_int_equal(due_ns - run.start_ns, SECONDS * NS_PER_SECOND);
        stop(&run);
    }
}

TEST(a_stall_is_caught_up_only_so_far) {
    Run run;
    start(&run, 60);
    for (int turn = 0; turn < 100; turn++)
        wake_at(&run, run.start_ns + 10 * NS_PER_SECOND);
    assert_int_equal(run.ticks, 1 + CATCH_UP_TICKS_MAX);
    assert_int_equal(run.ticks + run.ticker.ticks_skipped, 600);
    assert_int_equal(due_ns - run.start_ns, 601 * NS_PER_SECOND / 60);
    stop(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neither_rounding_nor_late_waking_adds_up),
        cmocka_unit_test(a_stall_is_caught_up_only_so_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
