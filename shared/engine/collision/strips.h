// Finds which of 64 things may be near a box, for a few loads. The ground plan is cut into strips along each
// axis, and a strip has a bit for each thing that reaches into it. The strips repeat every kilometre.
#pragma once

#include "math/aabb.h"

#define STRIP_WIDTH 8.0
#define STRIP_REACH 32768.0 // all that lies farther from the origin shares the last strip

enum { STRIPS = 128, STRIP_BITS = 64 };

typedef struct {
    uint64_t x[STRIPS], z[STRIPS];
} Strips;

// Before wrapping round.
typedef struct {
    uint32_t first, end;
} StripRun;

typedef struct {
    StripRun x, z;
} Footprint;

static inline uint32_t strip_at(double coordinate) {
    return (uint32_t)(int32_t)(clamp(coordinate + STRIP_REACH, 0, 2 * STRIP_REACH) / STRIP_WIDTH);
}

static inline StripRun strip_run(double low, double high) {
    uint32_t first = strip_at(low), end = strip_at(high) + 1;
    return (StripRun){first, end < first + STRIPS ? end : first + STRIPS};
}

static inline Footprint footprint_of(const Aabb *box, double margin) {
    return (Footprint){strip_run(box->min.x - margin, box->max.x + margin),
                       strip_run(box->min.z - margin, box->max.z + margin)};
}

static inline void strips_add(Strips *strips, Footprint footprint, uint32_t bit) {
    for (uint32_t i = footprint.x.first; i < footprint.x.end; i++)
        strips->x[i % STRIPS] |= UINT64_C(1) << bit;
    for (uint32_t i = footprint.z.first; i < footprint.z.end; i++)
        strips->z[i % STRIPS] |= UINT64_C(1) << bit;
}

// The ends are taken apart from the loop, which most boxes then skip.
static inline uint64_t strip_run_bits(const uint64_t bits[STRIPS], StripRun run) {
    uint64_t all = bits[run.first % STRIPS] | bits[(run.end - 1) % STRIPS];
    for (uint32_t i = run.first + 1; i + 1 < run.end; i++)
        all |= bits[i % STRIPS];
    return all;
}

static inline uint64_t strips_find(const Strips *strips, Footprint footprint) {
    return strip_run_bits(strips->x, footprint.x) & strip_run_bits(strips->z, footprint.z);
}
