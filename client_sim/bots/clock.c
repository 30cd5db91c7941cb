#include "clock.h"

#include <math.h>
#include <time.h>

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double swarm_clock(void) {
    return read_clock(CLOCK_MONOTONIC);
}

void swarm_sleep_until(double time) {
    struct timespec until = {(time_t)time, (long)((time - floor(time)) * 1e9)};
    if (time > swarm_clock()) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

double swarm_thread_seconds(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}
