#include "delay_estimate.h"

#include <string.h>

#include "math/scalar.h"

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

void delay_estimate_add(DelayEstimate *estimate, double sample) {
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

double delay_estimate_margin(const DelayEstimate *estimate, double miss_share) {
    double total = 0, missed = 0;
    for (int bin = 0; bin < DELAY_BINS; bin++)
        total += estimate->excess[bin];
    for (int bin = DELAY_BINS - 1; bin > 0; bin--) {
        missed += estimate->excess[bin];
        if (missed > miss_share * total) return bin / (double)DELAY_BINS_PER_TICK;
    }
    return 0;
}
