// Arithmetic that gives the same bits everywhere. Of libm, only sqrt, floor and fabs do.
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || FLT_EVAL_METHOD == 2
#error                                                                                                       \
    "Fast math and x87 arithmetic give other bits than the server's. On 32-bit x86, use -msse2 -mfpmath=sse."
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define RADIANS_PER_DEGREE 0.017453292519943295

static inline double min_of(double a, double b) {
    return a < b ? a : b;
}

static inline double max_of(double a, double b) {
    return a > b ? a : b;
}

// A NaN becomes `low`.
static inline double clamp(double value, double low, double high) {
    return min_of(max_of(value, low), high);
}

static inline double lerp(double a, double b, double t) {
    return a + (b - a) * t;
}

static inline double move_toward(double value, double target, double step) {
    return clamp(target, value - step, value + step);
}

// Halves round away from zero. Saturates, because an out-of-range cast differs between machines.
static inline int32_t round_to_int(double value) {
    return (int32_t)clamp(value < 0 ? value - 0.5 : value + 0.5, -2147483647.0, 2147483647.0);
}

// Into [-180, 180).
static inline double wrap_degrees(double degrees) {
    if (degrees >= -180 && degrees < 180) return degrees;
    return degrees - 360 * floor((degrees + 180) / 360);
}

typedef struct {
    double sin, cos;
} SinCos;

// Exact at multiples of 90 degrees.
SinCos sincos_degrees(double degrees);
double atan2_degrees(double y, double x);
