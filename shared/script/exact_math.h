// What a script needs of libm, with the same bits everywhere. Each is good to about 14 digits.
#pragma once

#include "math/scalar.h"

SinCos exact_sincos(double radians);
double exact_atan2(double y, double x);
double exact_exp(double x);
double exact_log(double x);
// Exact for a whole power of the base.
double exact_log_in_base(double x, double base);
double exact_pow(double base, double power);
