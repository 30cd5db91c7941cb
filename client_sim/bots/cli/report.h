// What grapnel-bots prints: figures on stdout, and progress and problems on stderr.
#pragma once

#include "verdict.h"

typedef struct {
    SwarmTotals totals;
    Verdict verdict;
    double elapsed;
} Report;

void report_progress(const SwarmTotals *totals, double elapsed, bool terminal);
void report_summary(const Report *report);
void report_json(const Report *report);
void report_problems(const Report *report, const char *address);
