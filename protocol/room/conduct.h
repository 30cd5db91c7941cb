// A player's record of things that an honest client does not do, or does only rarely.
#pragma once

#include "mechanics/rope.h"

typedef enum {
    // A refused hook claim counts under its Reason, up to REASON_BAD_RELEASE.
    VIOLATION_REWRITTEN_INPUT = REASON_BAD_RELEASE + 1,
    VIOLATION_FUTURE_INPUT,
    VIOLATION_FLOOD,
    VIOLATION_REWIND,
    VIOLATION_MALFORMED,
    VIOLATION_COUNT,
} Violation;

// Zeroed, it is clean.
typedef struct {
    uint64_t counts[VIOLATION_COUNT];
    double score; // one for each violation, less one for every five seconds
    uint64_t scored_tick;
    uint64_t quiet_until_tick;
} Conduct;

const char *violation_name(uint32_t violation);

// With what has been forgiven by that tick.
double conduct_score(const Conduct *conduct, uint64_t tick, uint32_t tick_rate);

// Returns whether to log it, which is so at most once in five seconds.
bool conduct_note(Conduct *conduct, uint32_t violation, uint64_t tick, uint32_t tick_rate);
