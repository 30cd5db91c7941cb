// The chart of tick time against players.
#pragma once

#include <stdio.h>

#include "trial.h"

enum { CHART_POINTS = 5, CHART_SERIES = 2 };

typedef struct {
    const char *title;
    uint32_t players[CHART_POINTS]; // ascending
    Outcome outcomes[CHART_POINTS];
} TickSeries;

void tick_chart_write(const TickSeries series[CHART_SERIES], FILE *out);
