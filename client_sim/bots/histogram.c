#include "histogram.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { LAST = HISTOGRAM_STEPS * HISTOGRAM_OCTAVES, DROPPED_BITS = 52 - 6, LOWEST_EXPONENT = 1023 - 10 };

// A bucket is a double rounded up to six bits of mantissa, which leaves small whole numbers exact.
static size_t bucket_of(double value) {
    if (!(value > 0x1p-10)) return 0;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t bucket = ((bits - 1) >> DROPPED_BITS) + 1 - (uint64_t)LOWEST_EXPONENT * HISTOGRAM_STEPS;
    return bucket < LAST ? bucket : LAST;
}

static double end_of(size_t bucket) {
    if (bucket == 0) return 0;
    return ldexp(1 + (double)(bucket % HISTOGRAM_STEPS) / HISTOGRAM_STEPS,
                 (int)(bucket / HISTOGRAM_STEPS) - 10);
}

void histogram_add(Histogram *histogram, double value, double weight) {
    histogram->weights[bucket_of(value)] += weight;
    histogram->total += weight;
    if (value > histogram->max) histogram->max = value;
}

void histogram_merge(Histogram *sum, const Histogram *part) {
    for (size_t i = 0; i <= LAST; i++)
        sum->weights[i] += part->weights[i];
    sum->total += part->total;
    sum->max = fmax(sum->max, part->max);
}

double histogram_percentile(const Histogram *histogram, double percent) {
    if (!(histogram->total > 0)) return NAN;
    double below = 0;
    for (size_t i = 0; i < LAST && percent < 100; i++) {
        below += histogram->weights[i];
        if (below * 100 >= histogram->total * percent) return fmin(end_of(i), histogram->max);
    }
    return histogram->max;
}
