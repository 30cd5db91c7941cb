// Percentiles of any number of weighted samples, in constant space.
#pragma once

#include <stddef.h>

enum { HISTOGRAM_STEPS = 64, HISTOGRAM_OCTAVES = 32 };

// For values from 1/1024 to four million. Anything less counts as zero.
typedef struct {
    double total, max;
    double weights[HISTOGRAM_STEPS * HISTOGRAM_OCTAVES + 1];
} Histogram;

void histogram_add(Histogram *histogram, double value, double weight);
void histogram_merge(Histogram *sum, const Histogram *part);

// Never too low, and at most 1/64 too high. NaN if it is empty.
double histogram_percentile(const Histogram *histogram, double percent);
