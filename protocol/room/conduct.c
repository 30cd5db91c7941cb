#include "room/conduct.h"

#define FORGIVEN_PER_SECOND 0.2

enum { SECONDS_BETWEEN_LOGS = 5 };

const char *violation_name(uint32_t violation) {
    switch (violation) {
    case VIOLATION_REWRITTEN_INPUT: return "rewritten_input";
    case VIOLATION_FUTURE_INPUT: return "future_input";
    case VIOLATION_FLOOD: return "flood";
    case VIOLATION_REWIND: return "rewind";
    case VIOLATION_MALFORMED: return "malformed";
    default: return violation < REASON_COUNT ? REASON_NAMES[violation] : "unknown";
    }
}

double conduct_score(const Conduct *conduct, uint64_t tick, uint32_t tick_rate) {
    return max_of(conduct->score - FORGIVEN_PER_SECOND * (double)(tick - conduct->scored_tick) / tick_rate,
                  0);
}

bool conduct_note(Conduct *conduct, uint32_t violation, uint64_t tick, uint32_t tick_rate) {
    conduct->score = conduct_score(conduct, tick, tick_rate) + 1;
    conduct->scored_tick = tick;
    conduct->counts[violation]++;
    if (tick < conduct->quiet_until_tick) return false;
    conduct->quiet_until_tick = tick + SECONDS_BETWEEN_LOGS * tick_rate;
    return true;
}
