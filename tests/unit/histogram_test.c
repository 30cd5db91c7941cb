// The bots' percentiles, against a sorted list.
#include "support/check.h"

#include "histogram.h"
#include "math/hash.h"

TEST(percentiles_are_never_low_and_barely_high) {
    enum { COUNT = 1000 };

    static Histogram halves[2], whole;
    double sorted[COUNT], value = 0.01;
    Random random = {1};
    for (int i = 0; i < COUNT; i++) {
        sorted[i] = value *= 1 + random_below(&random, 1000) / 30000.0;
        histogram_add(&halves[random_below(&random, 2)], value, 1);
    }
    histogram_merge(&whole, &halves[0]);
    histogram_merge(&whole, &halves[1]);
    for (int percent = 1; percent < 100; percent++) {
        double exact = sorted[percent * COUNT / 100 - 1];
        assert_between(histogram_percentile(&whole, percent), exact, exact * 65 / 64);
    }
    assert_near(histogram_percentile(&whole, 100), value, 0);
}

TEST(weights_zeros_and_extremes) {
    static Histogram histogram;
    assert_true(isnan(histogram_percentile(&histogram, 50)));
    histogram_add(&histogram, 0, 60);
    histogram_add(&histogram, 3, 35);
    histogram_add(&histogram, 1e12, 5);
    assert_near(histogram_percentile(&histogram, 50), 0, 0);
    assert_near(histogram_percentile(&histogram, 90), 3, 0);
    assert_near(histogram_percentile(&histogram, 99), 1e12, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_never_low_and_barely_high),
        cmocka_unit_test(weights_zeros_and_extremes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
