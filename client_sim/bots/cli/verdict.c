#include "verdict.h"

#include <math.h>

#include "base/text.h"

// Over half a tick at 60 Hz: beyond it, inputs go out late and snapshots are read in bunches.
#define LAG_MS_MAX 10.0
#define BUSY_SHARE 0.8

const MeasureNames MEASURE_NAMES[MEASURE_COUNT] = {
    [MEASURE_JOIN] = {"join_ms", "Time to join, ms", "max-join-time"},
    [MEASURE_ROUND_TRIP] = {"round_trip_ms", "Round trip, ms", "max-round-trip"},
    [MEASURE_SNAPSHOT_GAP] = {"snapshot_gap_ms", "Snapshot gap, ms", "max-snapshot-gap"},
    [MEASURE_CORRECTIONS] = {"corrections_per_second", "Corrections a second", NULL},
    [MEASURE_LAG] = {"swarm_lag_ms", "Swarm's own lag, ms", "max-swarm-lag"},
};

static Finding *add_finding(Findings *findings, const char *name, double limit, double value) {
    Finding *finding = &findings->items[findings->count++];
    *finding = (Finding){name, limit, value};
    return finding;
}

// What was never measured has not passed.
static void hold_to(Verdict *verdict, const char *flag, double limit, double value, const char *unit) {
    if (limit < 0 || value <= limit) return;
    Finding *failure = add_finding(&verdict->failed, flag, limit, value);
    text_append(failure->message, sizeof failure->message, "--%s %g failed: ", flag, limit);
    if (isnan(value))
        text_append(failure->message, sizeof failure->message, "no bot played long enough to measure it");
    else
        text_append(failure->message, sizeof failure->message, "it was %.*f%s", value < 10 ? 3 : 1, value,
                    unit);
}

static void check_swarm(Verdict *verdict, const SwarmTotals *totals, double elapsed) {
    double lag = histogram_percentile(&totals->measures[MEASURE_LAG], 99),
           busy = totals->cpu_seconds / elapsed;
    if (!(lag > LAG_MS_MAX)) return;
    Finding *warning = add_finding(&verdict->warnings, "swarm_is_bottleneck", LAG_MS_MAX, lag);
    text_append(
        warning->message, sizeof warning->message,
        "the swarm itself is the bottleneck, so these figures do not show the server alone: bots ran up "
        "to %.0f ms late (p99), and the busiest thread got %.0f%% of a core. %s",
        lag, busy * 100,
        busy > BUSY_SHARE ? "Use more --threads, --light bots or another machine"
                          : "Give it cores of its own, or use --ramp or --light");
}

void verdict_reach(Verdict *verdict, const SwarmTotals *totals, const Thresholds *thresholds,
                   double elapsed) {
    *verdict = (Verdict){0};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (MEASURE_NAMES[measure].flag)
            hold_to(verdict, MEASURE_NAMES[measure].flag, thresholds->p99[measure],
                    histogram_percentile(&totals->measures[measure], 99), " ms at the 99th percentile");
    const gn_stats *sums = &totals->sums;
    hold_to(verdict, "max-corrections", thresholds->corrections,
            sums->ticks ? 100.0 * (double)sums->corrections / (double)sums->ticks : NAN, "% of ticks");
    check_swarm(verdict, totals, elapsed);
    verdict->passed = totals->connected == totals->bots && !totals->disconnects && !verdict->failed.count;
}
