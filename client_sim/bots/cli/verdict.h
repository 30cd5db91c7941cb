// Whether a run passed, and whether its figures can be trusted.
#pragma once

#include "swarm.h"

enum { FINDINGS_MAX = MEASURE_COUNT + 2 };

// Each is negative if it is not set.
typedef struct {
    double p99[MEASURE_COUNT]; // in milliseconds
    double corrections;        // percent of ticks
} Thresholds;

typedef struct {
    const char *name; // a failed threshold's flag, or the kind of warning
    double limit, value;
    char message[300];
} Finding;

typedef struct {
    uint32_t count;
    Finding items[FINDINGS_MAX];
} Findings;

typedef struct {
    bool passed;
    Findings failed, warnings;
} Verdict;

typedef struct {
    const char *key, *title;
    const char *flag; // of its threshold, or NULL
} MeasureNames;

extern const MeasureNames MEASURE_NAMES[MEASURE_COUNT];

void verdict_reach(Verdict *verdict, const SwarmTotals *totals, const Thresholds *thresholds, double elapsed);
