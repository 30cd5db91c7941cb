// A passive swing against the exact pendulum.
#include "support/check.h"

#include "support/arena.h"

// From the arithmetic-geometric mean, which gives the elliptic integral.
static double exact_period(double length, double gravity, double amplitude) {
    double a = 1, b = cos(amplitude / 2);
    for (int i = 0; i < 20; i++) {
        double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return 2 * M_PI * sqrt(length / gravity) / a;
}

// Returns the largest error in the energy, as a share of it.
static double check_swing(Vec3 anchor, double length, uint32_t tick_rate, double gravity, double degrees) {
    static Arena arena;
    source_add_box(&arena.source, vec3_add(anchor, vec3(0, 0.5, 0)), vec3(2, 1, 2));
    arena_start(&arena, tick_rate);
    arena.world->tuning.gravity = gravity;
    double amplitude = degrees * M_PI / 180;
    Player *player =
        arena_add_player(&arena, vec3_add_scaled(anchor, vec3(sin(amplitude), -cos(amplitude), 0), length));
    arena_hook(&arena, player, 0, anchor);

    double energy = gravity * length * (1 - cos(amplitude)), first = 0, last = 0, x = 1, worst = 0;
    int crossings = 0;
    for (uint32_t tick = 0; tick < 60 * tick_rate; tick++) {
        arena_step(&arena, 1);
        Vec3 offset = vec3_sub(player->entity.position, anchor);
        assert_near(vec3_length(offset), length, 1e-6);
        double now = gravity * (offset.y + length) + vec3_length_squared(player->entity.velocity) / 2;
        assert_near(now, energy, 0.01 * energy);
        worst = max_of(worst, fabs(now / energy - 1));
        if (x > 0 && offset.x <= 0) {
            last = (tick + x / (x - offset.x)) / tick_rate;
            if (crossings++ == 0) first = last;
        }
        x = offset.x;
    }
    double period = exact_period(length, gravity, amplitude);
    assert_near((last - first) / (crossings - 1), period, 0.005 * period);
    arena_free(&arena);
    return worst;
}

TEST(a_passive_swing_keeps_its_period_and_energy) {
    const double lengths[] = {5, 10, 20, 50}, gravities[] = {9.81, 20}, amplitudes[] = {20, 60};
    const uint32_t rates[] = {50, 60, 128};
    const Vec3 anchors[] = {{0, 40, 0}, {15000, 15000, -15000}};
    for (int i = 0; i < 4 * 3 * 2 * 2 * 2; i++)
        check_swing(anchors[i / 12 % 2], lengths[i % 4], rates[i / 4 % 3], gravities[i / 24 % 2],
                    amplitudes[i / 48]);
}

TEST(a_wide_swing_on_20_m_keeps_its_energy_to_three_parts_in_a_thousand) {
    assert_between(check_swing(vec3(0, 40, 0), 20, 60, 9.81, 60), 0, 0.003);
    assert_between(check_swing(vec3(0, 40, 0), 20, 60, 20, 60), 0, 0.003);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_passive_swing_keeps_its_period_and_energy),
        cmocka_unit_test(a_wide_swing_on_20_m_keeps_its_energy_to_three_parts_in_a_thousand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
