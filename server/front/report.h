// What the server tells its operator in the log.
#pragma once

#include "common/log.h"
#include "common/messages.h"
#include "lobby/roster.h"

// Zeroed, it is ready.
typedef struct {
    uint64_t refusals_quiet_until_ns;
    // Since the last status line.
    uint64_t since_ns, longest_tick_ns;
    Counters counters;
} Report;

void report_notice(Log *log, const Member *member, const SeatNotice *notice);
// With the level's warnings.
void report_setup(Log *log, const MatchSetup *setup, const char *what);

void report_longest_tick(Report *report, uint64_t ns);
// Never, for 0 seconds.
bool report_is_due(Report *report, uint32_t seconds);
// One line on the time since the last.
void report_status(Log *log, Report *report, const Counters *counters);
// At the end.
void report_totals(Log *log, const Counters *counters);
