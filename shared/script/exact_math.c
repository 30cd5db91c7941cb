// Beside + - * / and sqrt, these use fmod, frexp and ldexp, which never round.
#include "script/exact_math.h"

// In two parts, of which the first has few enough bits that a multiple of it is exact.
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33
#define SQUARED_POWER_MAX 64

SinCos exact_sincos(double radians) {
    return sincos_degrees(fmod(radians / RADIANS_PER_DEGREE, 360));
}

double exact_atan2(double y, double x) {
    return atan2_degrees(y, x) * RADIANS_PER_DEGREE;
}

// e^x is 2^k e^r, where r is small enough for Taylor's series.
double exact_exp(double x) {
    if (isnan(x)) return x;
    x = clamp(x, -800, 800);
    int32_t k = round_to_int(x / LN2_HIGH);
    double r = x - k * LN2_HIGH - k * LN2_LOW, sum = 1;
    for (int term = 14; term > 0; term--)
        sum = 1 + sum * r / term;
    return ldexp(sum, k);
}

// x is 2^k m with m near 1, and ln m is 2 atanh((m - 1) / (m + 1)).
double exact_log(double x) {
    if (!(x > 0) || isinf(x)) return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int k;
    double m = frexp(x, &k);
    if (m * m < 0.5) {
        m *= 2;
        k--;
    }
    double s = (m - 1) / (m + 1), sum = 0;
    for (int odd = 23; odd > 0; odd -= 2)
        sum = 1.0 / odd + sum * s * s;
    return k * LN2_HIGH + (2 * s * sum + k * LN2_LOW);
}

double exact_log_in_base(double x, double base) {
    double power = exact_log(x) / exact_log(base), whole = floor(power + 0.5);
    return fabs(power - whole) < 1e-12 && exact_pow(base, whole) == x ? whole : power;
}

double exact_pow(double base, double power) {
    bool whole = power == floor(power);
    if (whole && fabs(power) <= SQUARED_POWER_MAX) {
        double product = 1;
        for (uint32_t bits = (uint32_t)fabs(power); bits; bits >>= 1) {
            if (bits & 1) product *= base;
            base *= base;
        }
        return power < 0 ? 1 / product : product;
    }
    if (power == 0.5 || base == 1) return sqrt(base);
    double size = exact_exp(power * exact_log(whole ? fabs(base) : base));
    return base < 0 && whole && fabs(fmod(power, 2)) == 1 ? -size : size;
}
