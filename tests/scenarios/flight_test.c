// The flight model against the closed-form solutions of its equations.
#include "support/check.h"

#include "mechanics/aircraft.h"
#include "support/arena.h"

static Arena arena;
static Player *pilot;
static Aircraft *aircraft;
static Input *controls;

static void take_off(Vec3 position, uint32_t tick_rate) {
    arena_start(&arena, tick_rate);
    pilot = arena_add_player(&arena, position);
    aircraft = aircraft_start_flying(arena.world, pilot);
    controls = arena_input(&arena, pilot);
}

static double speed(void) {
    return vec3_length(pilot->entity.velocity);
}

// The solution of v' = rate * (limit - v).
static void check_approach(int seconds, double rate, double limit) {
    double first = speed();
    for (uint32_t tick = 1; tick <= seconds * arena.world->tick_rate; tick++) {
        arena_step(&arena, 1);
        assert_near(speed(), limit + (first - limit) * exp(-rate * tick * arena.world->dt), 1);
    }
}

TEST(speeds_follow_their_equations) {
    const double altitudes[] = {300, 5000}, tops[] = {253, 300};
    const uint32_t rates[] = {30, 60, 128};
    for (int i = 0; i < 6; i++) {
        take_off(vec3(0, altitudes[i % 2], 15000), rates[i / 2]);
        assert_near(speed(), 60, 1e-9);
        controls->throttle = AXIS_STEPS;
        check_approach(60, 0.1, tops[i % 2]);
        assert_near(speed(), tops[i % 2], 1);
        controls->brake = AXIS_STEPS / 2;
        check_approach(3, 0.3, (0.1 * tops[i % 2] + 0.2 * 20) / 0.3);
        controls->throttle = controls->brake = 0;
        check_approach(10, 0.2, 60);
        assert_vec3_near(vec3_normalize(pilot->entity.velocity), vec3(0, 0, -1), 1e-9);
        controls->brake = AXIS_STEPS;
        check_approach(15, 0.4, 20);
        arena_free(&arena);
    }
}

TEST(the_stick_turns_it_about_its_own_axes) {
    const double rates[] = {50, 30, 125};
    const Vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}; // nose up, nose left, right wing down
    for (int i = 0; i < 3; i++) {
        take_off(vec3(0, 1000, 0), 60);
        Quat bank = quat_from_euler(vec3(20, 70, 40));
        aircraft->entity.tilt = bank;
        controls->stick[i] = AXIS_STEPS;
        arena_step(&arena, 60);
        double lag = 1 - 4 / 60.0, left = pow(lag, 60);
        assert_near(vec3_length(aircraft->entity.spin), rates[i] * (1 - left), 1e-9);
        double angle = rates[i] * (1 - lag * (1 - left) / 4);
        Quat expected = quat_multiply(bank, quat_from_axis(axes[i], angle));
        assert_vec3_near(quat_rotate(aircraft->entity.tilt, vec3(1, 2, 3)),
                         quat_rotate(expected, vec3(1, 2, 3)), 1e-9);
        assert_vec3_near(pilot->entity.velocity, quat_rotate(expected, vec3(0, 0, -60)), 1e-6);
        arena_free(&arena);
    }
}

TEST(a_stall_forces_the_nose_down_until_the_speed_is_back) {
    take_off(vec3(0, 1000, 0), 60);
    controls->brake = AXIS_STEPS;
    while (speed() > 25.1)
        arena_step(&arena, 1);
    assert_near(pilot->entity.position.y, 1000, 0);
    arena_step(&arena, 10);
    controls->stick[0] = AXIS_STEPS;
    arena_step(&arena, 120);
    assert_near(vec3_pitch(pilot->entity.velocity), -35, 0.01);
    controls->brake = 0;
    arena_step(&arena, 100);
    assert_between(vec3_pitch(pilot->entity.velocity), 0, 90);
    arena_free(&arena);
}

TEST(the_ceiling_turns_back_even_a_vertical_climb) {
    take_off(vec3(0, 9000, 0), 60);
    aircraft->entity.tilt = quat_from_axis(vec3(1, 0, 0), 90);
    controls->throttle = AXIS_STEPS;
    double highest = 0;
    for (int tick = 0; tick < 30 * 60; tick++) {
        arena_step(&arena, 1);
        highest = fmax(highest, pilot->entity.position.y);
    }
    assert_between(highest, 13000, 13400);
    assert_between(pilot->entity.position.y, 9000, 13000);
    arena_free(&arena);
}

// Returns the farthest that it got, on either horizontal axis.
static double roam(int seconds) {
    double farthest = 0;
    for (int tick = 0; tick < seconds * 60; tick++) {
        arena_step(&arena, 1);
        farthest = fmax(farthest, fmax(fabs(pilot->entity.position.x), fabs(pilot->entity.position.z)));
    }
    assert_int_equal(pilot->health, 100);
    return farthest;
}

TEST(the_edge_turns_it_back_whatever_the_stick_does) {
    for (int stick = -1; stick <= 1; stick++) {
        source_add_floor(&arena.source);
        take_off(vec3(0, 300, -1150), 60);
        arena.world->respawns = true;
        controls->throttle = AXIS_STEPS;
        controls->stick[1] = (int8_t)(stick * AXIS_STEPS);
        // In a corner it may need the whole width of its turn.
        assert_between(roam(120), 1200, 1200 + 2 * 253 / (60 * M_PI / 180));
        assert_near(pilot->entity.position.y, 300, 1e-6);
        arena_free(&arena);
    }
}

TEST(among_a_scenarios_props_only_the_worlds_limit_turns_it) {
    source_add_floor(&arena.source);
    take_off(vec3(0, 5000, 0), 60);
    assert_near(roam(180), 180 * 60, 1e-6);
    controls->throttle = AXIS_STEPS;
    assert_between(roam(60), 15500, WORLD_LIMIT);
    assert_between(pilot->entity.velocity.z, 290, 300);
    arena_free(&arena);
}

TEST(a_thin_pole_destroys_it_at_any_speed_unless_the_wing_clears_it) {
    for (int i = 0; i < 40; i++) {
        double offset = i % 2 ? 3.9 : 4.1;
        Vec3 pole = {offset, 100, -100 - i * 0.37}, size = {0.02, 20, 0.02};
        if (i % 4 < 2)
            source_add_box(&arena.source, pole, size);
        else
            source_add_platform(&arena.source, pole, size)->spin.y = 900;
        take_off(vec3(0, 100, 0), 60);
        aircraft->entity.velocity.z = -60 - 24 * i;
        arena_step(&arena, 180);
        assert_int_equal(arena_count_events(&arena, &EVENT_AIRCRAFT_DESTROYED), i % 2);
        assert_int_equal(pilot->health, i % 2 ? 0 : 100);
        if (i % 2)
            assert_near(arena_last_event(&arena, &EVENT_AIRCRAFT_DESTROYED)->point.z, pole.z + 4.5, 1.2);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speeds_follow_their_equations),
        cmocka_unit_test(the_stick_turns_it_about_its_own_axes),
        cmocka_unit_test(a_stall_forces_the_nose_down_until_the_speed_is_back),
        cmocka_unit_test(the_ceiling_turns_back_even_a_vertical_climb),
        cmocka_unit_test(the_edge_turns_it_back_whatever_the_stick_does),
        cmocka_unit_test(among_a_scenarios_props_only_the_worlds_limit_turns_it),
        cmocka_unit_test(a_thin_pole_destroys_it_at_any_speed_unless_the_wing_clears_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
