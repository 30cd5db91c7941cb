// A limit on how often something may happen: a burst at once, and then a steady rate.
#pragma once

#include "math/scalar.h"

// Zeroed, it allows a whole burst.
typedef struct {
    double owed, counted_at;
} Pace;

// Whether one more is within the limit. If so, it is counted.
static inline bool pace_allows(Pace *pace, double now, double seconds_each, uint32_t burst) {
    if (pace->owed > 0) pace->owed = max_of(pace->owed - (now - pace->counted_at) / seconds_each, 0);
    pace->counted_at = now;
    if (pace->owed + 1 > burst) return false;
    pace->owed++;
    return true;
}
