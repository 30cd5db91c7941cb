#include "fake_clock.h"

#include <sys/time.h>
#include <time.h>

int64_t fake_monotonic_ns = 1000 * NS_PER_SECOND;
int64_t fake_wall_lead_ns = 1700000000 * NS_PER_SECOND;

int clock_gettime(clockid_t clock, struct timespec *time) {
    int64_t now = fake_monotonic_ns + (clock == CLOCK_REALTIME ? fake_wall_lead_ns : 0);
    *time = (struct timespec){now / NS_PER_SECOND, now % NS_PER_SECOND};
    return 0;
}

int gettimeofday(struct timeval *time, void *zone) {
    (void)zone;
    int64_t now = fake_monotonic_ns + fake_wall_lead_ns;
    *time = (struct timeval){now / NS_PER_SECOND, now % NS_PER_SECOND / 1000};
    return 0;
}
