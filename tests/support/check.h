// cmocka, with the headers that it needs first and assertions on real numbers.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "math/vec3.h"
#include "support/stock.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                              \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))
#define assert_vec3_near(value, expected, tolerance)                                                         \
    check_vec3_near(value, expected, tolerance, #value, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_between(double value, double low, double high, const char *name, const char *file, int line);
void check_vec3_near(Vec3 value, Vec3 expected, double tolerance, const char *name, const char *file,
                     int line);
void check_contains(const char *text, const char *part, const char *file, int line);
