#include "fake_clock.h"

#include <sys/time.h>
#include <time.h>

int64_t fake_monotonic_ns = 1000 * NS_PER_SECOND;
int64_t fake_wall_lead_ns = 1700000000 * NS_PER_SECOND;

int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    int64_t now = fake_monotonic_ns + (clock_id == CLOCK_REALTIME ? fake_wall_lead_ns : 0);
    *tp = (struct timespec){now / NS_PER_SECOND, now % NS_PER_SECOND};
    return 0;
}

int gettimeofday(struct timeval *tv, void *tz) {
    (void)tz;
    int64_t now = fake_monotonic_ns + fake_wall_lead_ns;
    *tv = (struct timeval){now / NS_PER_SECOND, now % NS_PER_SECOND / 1000};
    return 0;
}
