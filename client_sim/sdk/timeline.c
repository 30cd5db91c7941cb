#include "timeline.h"

#include "math/scalar.h"
#include <string.h>

// A late input costs a correction, and a late snapshot only a moment's extrapolation.
#define INPUT_MISS_SHARE 0.003
#define SNAPSHOT_MISS_SHARE 0.02
#define INPUT_MARGIN_MIN 1.0
#define FIRST_MARGIN 5.0

// A clock closes this share of its error in a tick, but stretches too little to be seen.
#define STEERING 0.04
#define STRETCH_MAX 0.05
#define DEAD_BAND 0.3
// Past this error, being right matters more than being smooth.
#define ERROR_MAX 8.0

// ---- Delays

// A sample's weight halves in about 600 more.
#define FADE 0.99885
// A median that jumps this far is a new route, whose samples were no outliers.
#define ROUTE_CHANGE_TICKS 1.5

static void slide_window(DelayEstimate *estimate, double sample) {
    double *sorted = estimate->sorted;
    uint32_t at = 0;
    if (estimate->count < DELAY_WINDOW)
        at = estimate->count++;
    else
        while (at < DELAY_WINDOW - 1 && sorted[at] != estimate->recent[estimate->next])
            at++;
    for (; at > 0 && sorted[at - 1] > sample; at--)
        sorted[at] = sorted[at - 1];
    for (; at + 1 < estimate->count && sorted[at + 1] < sample; at++)
        sorted[at] = sorted[at + 1];
    sorted[at] = estimate->recent[estimate->next] = sample;
    estimate->next = (estimate->next + 1) % DELAY_WINDOW;
}

static void delay_estimate_add(DelayEstimate *estimate, double sample) {
    slide_window(estimate, sample);
    double before = estimate->usual;
    estimate->usual = estimate->sorted[(estimate->count - 1) / 2];
    if (fabs(estimate->usual - before) > ROUTE_CHANGE_TICKS)
        memset(estimate->excess, 0, sizeof estimate->excess);

    // No margin worth its delay would cover a stall, so a stall must not widen it.
    int32_t bin = round_to_int(max_of(sample - estimate->usual, 0) * DELAY_BINS_PER_TICK);
    if (bin >= DELAY_BINS) return;
    for (int i = 0; i < DELAY_BINS; i++)
        estimate->excess[i] = estimate->excess[i] > 1e-6 ? estimate->excess[i] * FADE : 0;
    estimate->excess[bin]++;
}

// The margin above `usual` that all but `miss_share` of the samples kept within.
static double delay_estimate_margin(const DelayEstimate *estimate, double miss_share) {
    double total = 0, missed = 0;
    for (int bin = 0; bin < DELAY_BINS; bin++)
        total += estimate->excess[bin];
    for (int bin = DELAY_BINS - 1; bin > 0; bin--) {
        missed += estimate->excess[bin];
        if (missed > miss_share * total) return bin / (double)DELAY_BINS_PER_TICK;
    }
    return 0;
}

// ---- The clocks

void timeline_start(Timeline *timeline, double local, uint64_t snapshot, double round_trip,
                    double view_delay_max) {
    *timeline = (Timeline){
        .present = (double)snapshot + min_of(round_trip + FIRST_MARGIN, LEAD_TICKS_MAX / 2.0),
        .view = (double)snapshot - 2,
        .steady = (double)snapshot - 2,
        .lag_max = INFINITY,
        .local = local,
        .view_delay_max = view_delay_max,
        .first_snapshot = snapshot,
        .newest_snapshot = snapshot,
    };
    timeline->jumped_to = timeline->present;
}

void timeline_note_snapshot(Timeline *timeline, double local, uint64_t tick) {
    if (tick <= timeline->newest_snapshot) return;
    delay_estimate_add(&timeline->snapshots, local - (double)timeline->newest_snapshot);
    timeline->newest_snapshot = tick;
}

void timeline_note_input(Timeline *timeline, uint64_t tick) {
    timeline->offset_at[tick % TICKS_REMEMBERED] = timeline->present - timeline->local;
}

// The sample does not depend on where the clock has been steered, so there is no loop to oscillate.
void timeline_note_arrival(Timeline *timeline, uint64_t tick, int32_t spare_ticks) {
    if ((double)tick < timeline->jumped_to) return;
    delay_estimate_add(&timeline->inputs,
                       timeline->offset_at[tick % TICKS_REMEMBERED] - clamp(spare_ticks, -1000, 1000));
}

static double steer(double clock, double elapsed, double target) {
    double error = target - (clock + elapsed);
    if (error > ERROR_MAX) return target;
    if (error < -ERROR_MAX) return max_of(clock + elapsed / 2, target);
    double beyond = error - clamp(error, -DEAD_BAND, DEAD_BAND);
    return clock + elapsed +
           clamp(clamp(beyond * STEERING, -STRETCH_MAX, STRETCH_MAX) * elapsed, -fabs(error), fabs(error));
}

static void advance_view(Timeline *timeline, double elapsed, double limit) {
    double view = timeline->steady + elapsed;
    if (timeline->snapshots.count > 0) {
        double margin = min_of(delay_estimate_margin(&timeline->snapshots, SNAPSHOT_MISS_SHARE) + DEAD_BAND,
                               0.6 * timeline->view_delay_max);
        view = steer(timeline->steady, elapsed, timeline->local - timeline->snapshots.usual - margin);
    }
    // The server rewinds no further than this.
    double oldest = (double)timeline->newest_snapshot - timeline->view_delay_max;
    timeline->view = timeline->steady = max_of(min_of(max_of(view, oldest), limit), timeline->steady);
}

void timeline_watch(Timeline *timeline, double local) {
    double elapsed = max_of(local - timeline->local, 0), newest = (double)timeline->newest_snapshot;
    timeline->local = local;
    advance_view(timeline, elapsed, newest + timeline->view_delay_max);
    // There is nothing to see before the first snapshot.
    timeline->present = max_of(timeline->view, (double)timeline->first_snapshot);
    timeline->view = timeline->steady = timeline->present;
}

void timeline_advance(Timeline *timeline, double local) {
    double elapsed = max_of(local - timeline->local, 0), newest = (double)timeline->newest_snapshot;
    timeline->local = local;

    // The first few reports may all have been lucky.
    double present = timeline->present + elapsed;
    if (timeline->inputs.count > 0) {
        // Arrivals are reported in whole ticks, which alone makes most of a tick of spread.
        double margin =
            max_of(delay_estimate_margin(&timeline->inputs, INPUT_MISS_SHARE) + DEAD_BAND, INPUT_MARGIN_MIN);
        double wanted = local + timeline->inputs.usual + margin;
        present = steer(timeline->present, elapsed,
                        timeline->inputs.count < DELAY_WINDOW ? max_of(wanted, present) : wanted);
    }
    // A clock that the snapshots have overtaken would make no inputs, and so never get a report to steer by.
    if (present < newest) present = newest + FIRST_MARGIN;
    // A clock that is held at this limit has not jumped, and needs the reports that will bring it back.
    present = min_of(present, newest + LEAD_TICKS_MAX - 1);
    if (present > timeline->present + elapsed + ERROR_MAX / 2) timeline->jumped_to = present;
    timeline->present = max_of(present, timeline->present);
    advance_view(timeline, elapsed, timeline->present);
    timeline->view = max_of(timeline->view, timeline->present - timeline->lag_max);
    assert(timeline->view <= timeline->present);
}
