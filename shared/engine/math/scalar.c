#include "math/scalar.h"

// Taylor series in nested form, good to the last few bits within 45 degrees of zero.
static SinCos sincos_small(double radians) {
    static const double SIN_RATIOS[] = {1 / 210., 1 / 156., 1 / 110., 1 / 72., 1 / 42., 1 / 20., 1 / 6.};
    static const double COS_RATIOS[] = {1 / 182., 1 / 132., 1 / 90., 1 / 56., 1 / 30., 1 / 12., 1 / 2.};
    double square = radians * radians, sine = 1, cosine = 1;
    for (size_t i = 0; i < COUNT_OF(SIN_RATIOS); i++) {
        sine = 1 - square * SIN_RATIOS[i] * sine;
        cosine = 1 - square * COS_RATIOS[i] * cosine;
    }
    return (SinCos){radians * sine, cosine};
}

SinCos sincos_degrees(double degrees) {
    if (degrees == 0) return (SinCos){degrees, 1}; // most bodies
    degrees = wrap_degrees(degrees);
    int32_t quarter = round_to_int(degrees / 90);
    SinCos rest = sincos_small((degrees - 90.0 * quarter) * RADIANS_PER_DEGREE);
    switch ((uint32_t)quarter % 4) {
    case 0: return rest;
    case 1: return (SinCos){rest.cos, -rest.sin};
    case 2: return (SinCos){-rest.sin, -rest.cos};
    default: return (SinCos){-rest.cos, rest.sin};
    }
}

// For a slope from 0 to 1. Halving the angle twice lets a short series converge.
static double atan_degrees(double slope) {
    static const double ODD_INVERSES[] = {1 / 17., 1 / 15., 1 / 13., 1 / 11., 1 / 9.,
                                          1 / 7.,  1 / 5.,  1 / 3.,  1};
    for (int i = 0; i < 2; i++)
        slope /= 1 + sqrt(1 + slope * slope);
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(ODD_INVERSES); i++)
        sum = ODD_INVERSES[i] - slope * slope * sum;
    return slope * sum * (4 / RADIANS_PER_DEGREE);
}

double atan2_degrees(double y, double x) {
    double rise = fabs(y), run = fabs(x);
    if (rise == 0 && run == 0) return 0;
    double angle = rise <= run ? atan_degrees(rise / run) : 90 - atan_degrees(run / rise);
    if (x < 0) angle = 180 - angle;
    return y < 0 ? -angle : angle;
}
