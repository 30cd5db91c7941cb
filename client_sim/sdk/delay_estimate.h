// How late a stream of messages usually is, and how much later it sometimes is. In ticks.
#pragma once

#include <stdint.h>

enum { DELAY_WINDOW = 31, DELAY_BINS_PER_TICK = 4, DELAY_BINS = 12 * DELAY_BINS_PER_TICK };

// Zeroed, it has seen nothing.
typedef struct {
    double recent[DELAY_WINDOW], sorted[DELAY_WINDOW];
    uint32_t count, next;
    double usual;              // the median of the recent samples
    double excess[DELAY_BINS]; // how often a sample was that far above it, with the past fading
} DelayEstimate;

void delay_estimate_add(DelayEstimate *estimate, double sample);

// The margin above `usual` that all but `miss_share` of the samples kept within.
double delay_estimate_margin(const DelayEstimate *estimate, double miss_share);
