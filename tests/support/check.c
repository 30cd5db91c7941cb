#include "support/check.h"

#include <string.h>

void check_between(double value, double low, double high, const char *name, const char *file, int line) {
    if (value >= low && value <= high) return;
    print_error("%s is %.10g, not within %.10g to %.10g\n", name, value, low, high);
    _fail(file, line);
}

void check_vec3_near(Vec3 value, Vec3 expected, double tolerance, const char *name, const char *file,
                     int line) {
    if (vec3_distance(value, expected) <= tolerance) return;
    print_error("%s is (%.6f, %.6f, %.6f), not within %g of (%.6f, %.6f, %.6f)\n", name, value.x, value.y,
                value.z, tolerance, expected.x, expected.y, expected.z);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part)) return;
    print_error("\"%s\" is missing from: %s\n", part, text);
    _fail(file, line);
}
