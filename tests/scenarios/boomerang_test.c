// The boomerang's curve, timing, targets and ways of coming back.
#include "support/check.h"

#include "mechanics/boomerang.h"
#include "support/arena.h"

#define STANDING 0.90625 // on the wire's grid

enum { SAMPLES_MAX = 1024 };

static Arena arena;
static Player *thrower;
static Tuning *tuning;

// Since the throw, one a tick.
static struct {
    Entity samples[SAMPLES_MAX];
    int count, outbound, plans;
} flight;

static void start(void) {
    source_add_floor(&arena.source);
    arena_start(&arena, 60);
    tuning = &arena.world->tuning;
    thrower = arena_add_player(&arena, vec3(0, STANDING, 0));
}

static Player *add_target(double x, double z) {
    return arena_add_player(&arena, vec3(x, STANDING, z));
}

// Until the thrower has it back, or for so many ticks.
static void watch(int ticks) {
    for (; ticks > 0; ticks--) {
        arena_step(&arena, 1);
        const Boomerang *boomerang = arena_boomerang(&arena, thrower);
        if (!boomerang) return;
        flight.samples[flight.count++] =
            boomerang_at(arena.world, &boomerang->entity, world_moment(arena.world, 0));
        flight.outbound += boomerang->phase == BOOMERANG_OUTBOUND;
        flight.plans += boomerang->planned == arena.world->tick;
    }
}

static const Boomerang *throw_ahead(void) {
    flight.count = flight.outbound = flight.plans = 0;
    arena_input(&arena, thrower)->pressed = BUTTON_THROW;
    watch(1);
    return arena_boomerang(&arena, thrower);
}

static double step_speed(int i) {
    return 60 * vec3_distance(flight.samples[i].position, flight.samples[i + 1].position);
}

static double extreme(int from, int to, Vec3 direction) {
    double most = -1e9;
    for (int i = from; i < to; i++)
        most = fmax(most, vec3_dot(flight.samples[i].position, direction));
    return most;
}

// A jump in position or velocity would show as an acceleration that no bend in the curve gives.
static void assert_smooth(int count) {
    for (int i = 1; i + 1 < count; i++) {
        Vec3 middle = vec3_lerp(flight.samples[i - 1].position, flight.samples[i + 1].position, 0.5);
        assert_between(2 * 60 * vec3_distance(middle, flight.samples[i].position), 0, 12);
    }
}

static void finish_caught(uint32_t hits) {
    watch(SAMPLES_MAX - flight.count);
    assert_int_equal(arena_count_events(&arena, &EVENT_BOOMERANG_HIT), hits);
    assert_int_equal(arena_count_events(&arena, &EVENT_BOOMERANG_CAUGHT), 1);
    arena_free(&arena);
}

TEST(it_swings_wide_hits_on_its_way_home_and_is_caught) {
    start();
    Player *target = add_target(0, -20);
    throw_ahead();
    watch(600);
    assert_between(extreme(0, flight.outbound, vec3(1, 0, 0)), 20 / 4.0, 20 / 2.0);
    assert_between(flight.samples[flight.outbound - 1].velocity.z, 3, 30);
    assert_int_equal(target->health, 65);
    assert_int_equal(thrower->health, 100);
    assert_between(flight.plans, 2, 2);
    assert_smooth(flight.outbound);
    finish_caught(1);
}

TEST(its_control_points_are_the_ends_swung_about_the_middle) {
    for (int quadratic = 0; quadratic < 2; quadratic++) {
        start();
        boomerang_tuning(tuning)->range = 20;
        boomerang_tuning(tuning)->launch_angle = 90;
        boomerang_tuning(tuning)->arrival_angle = -60;
        boomerang_tuning(tuning)->reach_factor = 2;
        boomerang_tuning(tuning)->curve = quadratic;
        const Bezier *curve = &throw_ahead()->curve;
        Vec3 first = {20, STANDING, -10}, second = {-10 * sqrt(3), STANDING, -20};
        if (quadratic) {
            assert_vec3_near(bezier_point(curve, 0.25), vec3(0.375 * 20, STANDING, -5), 0.01);
        } else {
            assert_vec3_near(curve->points[1], first, 0.01);
            assert_vec3_near(curve->points[2], second, 0.01);
        }
        assert_vec3_near(curve->points[3], vec3(0, STANDING, -20), 0.01);
        finish_caught(0);
    }
}

TEST(it_slows_by_a_third_in_mid_flight_and_spins_faster_there) {
    start();
    throw_ahead();
    watch(600);
    int middle = flight.outbound / 2;
    assert_near(step_speed(0), 30, 0.1);
    assert_near(step_speed(middle), 20, 0.2);
    assert_near(step_speed(flight.outbound - 1), 30, 0.2);
    assert_near(flight.samples[middle].spin.y, 1200, 5);
    for (int i = 0; i + 1 < flight.count; i++) {
        const Entity *sample = &flight.samples[i];
        assert_near(60 * wrap_degrees(sample[1].yaw - sample->yaw), (sample->spin.y + sample[1].spin.y) / 2,
                    1);
    }
    assert_smooth(flight.count);
    finish_caught(0);
}

TEST(without_easing_speed_and_spin_are_constant) {
    start();
    boomerang_tuning(tuning)->easing = 0;
    throw_ahead();
    watch(600);
    for (int i = 0; i + 1 < flight.count; i++) {
        assert_near(step_speed(i), 30, 0.1);
        assert_near(flight.samples[i].spin.y, 900, 0);
    }
    finish_caught(0);
}

TEST(it_picks_the_visible_target_in_range_that_is_nearest_to_the_aim) {
    source_add_box(&arena.source, vec3(-1, 1, -10), vec3(1, 2, 0.2));
    source_place(&arena.source, "crate", vec3(2, 0.5, -20), 0, 1);
    start();
    add_target(0, -26);
    add_target(-1.5, -18);
    Player *wide = add_target(-2, -9);
    EntityId crate = world_next(arena.world, KIND_CRATE, 0)->id;
    assert_int_equal(throw_ahead()->target, crate);
    watch(600);
    assert_int_equal(arena_last_event(&arena, &EVENT_BOOMERANG_HIT)->subject, crate);
    arena_input(&arena, thrower)->aim = aim_from_degrees(20, 0);
    assert_int_equal(throw_ahead()->target, wide->entity.id);
    watch(600);
    arena_input(&arena, thrower)->aim = aim_from_degrees(180, -10);
    const Boomerang *unguided = throw_ahead();
    assert_int_equal(unguided->target, 0);
    assert_vec3_near(unguided->curve.points[3], vec3(0, 0, STANDING / tan(10 * M_PI / 180)), 0.02);
    arena_free(&arena);
}

TEST(it_follows_a_moving_target_without_a_jump_and_with_few_plans) {
    for (int i = 0; i < 16; i++) {
        start();
        Player *target = add_target(0, -18);
        throw_ahead();
        Input *moves = arena_input(&arena, target);
        *moves = (Input){.move = {0, AXIS_STEPS}, .aim = aim_from_degrees(45 * i, 0)};
        watch(25);
        if (i >= 8) *moves = (Input){.move = {0, -AXIS_STEPS}, .aim = moves->aim, .pressed = BUTTON_JUMP};
        while (arena_boomerang(&arena, thrower)->phase == BOOMERANG_OUTBOUND)
            watch(1);
        assert_smooth(flight.outbound);
        assert_between(flight.plans, 3, 2 + flight.outbound / 6.0);
        finish_caught(1);
    }
}

TEST(a_new_plan_keeps_position_velocity_and_spin) {
    start();
    Player *target = add_target(0, -18);
    const Boomerang *boomerang = throw_ahead();
    for (int vanishes = 0; vanishes < 2; vanishes++) {
        watch(20);
        Boomerang old = *boomerang;
        target->entity.position.x -= 4;
        if (vanishes) world_remove(arena.world, &target->entity);
        watch(1);
        assert_int_equal(boomerang->planned, arena.world->tick);
        assert_int_equal(boomerang->phase, vanishes ? BOOMERANG_HOMEBOUND : BOOMERANG_OUTBOUND);
        Entity was = boomerang_at(arena.world, &old.entity, world_moment(arena.world, 0));
        const Entity *is = &flight.samples[flight.count - 1];
        assert_vec3_near(is->position, was.position, 1e-9);
        assert_vec3_near(is->velocity, was.velocity, 1e-9);
        assert_near(is->yaw, was.yaw, 1e-9);
    }
    watch(600);
    assert_smooth(flight.count);
    finish_caught(0);
}

TEST(it_comes_back_to_a_thrower_who_runs_and_jumps) {
    for (int i = 0; i < 8; i++) {
        start();
        throw_ahead();
        Input *moves = arena_input(&arena, thrower);
        while (arena_boomerang(&arena, thrower)) {
            *moves = (Input){.move = {0, AXIS_STEPS},
                             .aim = aim_from_degrees(45 * i + flight.count, 0),
                             .pressed = i % 2 ? BUTTON_JUMP : 0};
            watch(1);
        }
        assert_vec3_near(flight.samples[flight.count - 1].position, thrower->entity.position, 1.7);
        finish_caught(0);
    }
}

TEST(it_bends_its_way_home_toward_a_thrower_who_sets_off_late) {
    int ticks[2];
    for (int runs = 0; runs < 2; runs++) {
        start();
        const Boomerang *boomerang = throw_ahead();
        while (boomerang->phase == BOOMERANG_OUTBOUND)
            watch(1);
        arena_walk(&arena, thrower, vec3(runs, 0, 0));
        watch(SAMPLES_MAX / 2);
        ticks[runs] = flight.count;
        // Flying to where they stood, and turning there, would bring it within reach of that spot.
        for (int i = flight.outbound; runs && i < flight.count; i++)
            assert_between(vec3_length(vec3_flat(flight.samples[i].position)), 3, 50);
        finish_caught(0);
    }
    assert_near(ticks[1], ticks[0], 0.1 * ticks[0]);
}

TEST(a_hunting_one_sticks_in_its_target_and_is_replaced_later) {
    start();
    boomerang_tuning(tuning)->style = BOOMERANG_HUNTING;
    Player *target = add_target(0, -15);
    throw_ahead();
    watch(90);
    assert_int_equal(target->health, 65);
    arena_input(&arena, target)->move[0] = AXIS_STEPS;
    arena_input(&arena, thrower)->pressed = BUTTON_THROW;
    watch(600);
    assert_int_equal(flight.count - flight.outbound, 120);
    assert_vec3_near(flight.samples[flight.count - 1].position, target->entity.position, 0.9);
    assert_int_equal(arena_count_events(&arena, &EVENT_BOOMERANG_THROWN), 1);
    assert_int_equal(arena_count_events(&arena, &EVENT_BOOMERANG_REPLACED), 1);
    assert_non_null(throw_ahead());
    arena_free(&arena);
}

TEST(a_hunting_one_turns_with_the_platform_that_it_is_stuck_in) {
    source_add_platform(&arena.source, vec3(0, 2, -15), vec3_splat(4))->spin.y = 90;
    start();
    boomerang_tuning(tuning)->style = BOOMERANG_HUNTING;
    throw_ahead();
    watch(600);
    Vec3 arm = vec3_sub(flight.samples[flight.outbound].position, vec3(0, 0, -15));
    assert_vec3_near(flight.samples[flight.outbound + 60].position, vec3(arm.z, arm.y, -15 - arm.x), 1e-6);
    arena_free(&arena);
}

TEST(more_blades_fly_less_far_and_return_more_tightly) {
    double far[3], wide[3];
    for (int i = 0; i < 6; i++) {
        start();
        boomerang_tuning(tuning)->blades = 2 + i % 3;
        if (i >= 3) add_target(0, -15);
        throw_ahead();
        watch(600);
        if (i < 3) far[i] = extreme(0, flight.count, vec3(0, 0, -1));
        wide[i % 3] = extreme(flight.outbound, flight.count, vec3(-1, 0, 0));
        finish_caught(i >= 3);
    }
    assert_true(far[0] > far[1] + 4 && far[1] > far[2] + 4);
    assert_true(wide[0] > wide[1] * 1.1 && wide[1] > wide[2] * 1.1);
}

TEST(a_thin_wall_sends_it_home_at_any_speed) {
    for (int speed = 10; speed <= 500; speed += 35) {
        source_add_box(&arena.source, vec3(4, 5, 0), vec3(0.01, 10, 100));
        start();
        boomerang_tuning(tuning)->speed = speed;
        throw_ahead();
        watch(600);
        assert_near(extreme(0, flight.count, vec3(1, 0, 0)), 4 - 0.005 - 0.25, 1e-3);
        assert_int_equal(arena_count_events(&arena, &EVENT_BOOMERANG_BOUNCED), 1);
        finish_caught(0);
    }
}

TEST(a_thrower_who_is_walled_off_or_out_of_reach_gets_another) {
    for (int walled = 0; walled < 2; walled++) {
        source_add_box(&arena.source, vec3(0, 0, 10), vec3(400, walled ? 100 : 0.1, 0.01));
        start();
        throw_ahead();
        watch(10);
        thrower->entity.position.z = walled ? 15 : -5000;
        watch(600);
        assert_between(extreme(0, flight.count, vec3(0, 0, 1)), 0, 10);
        assert_int_equal(arena_count_events(&arena, &EVENT_BOOMERANG_REPLACED), 1);
        assert_non_null(throw_ahead());
        arena_free(&arena);
    }
}

TEST(a_bomb_scatters_a_stack_of_crates_which_comes_to_rest) {
    for (int i = 0; i < 4; i++)
        source_place(&arena.source, "crate", vec3(0, 0.5 + i, -15), 0, 1);
    start();
    boomerang_tuning(tuning)->payload = PAYLOAD_BOMB;
    arena_step(&arena, 60);
    throw_ahead();
    watch(600);
    arena_step(&arena, 300);
    FOR_EACH_ENTITY (crate, arena.world, KIND_CRATE) {
        assert_true(crate->asleep);
        assert_int_equal(crate->owner, thrower->entity.id);
        assert_between(vec3_distance(vec3_flat(crate->position), vec3(0, 0, -15)), 1, 40);
        assert_near(crate->position.y, round(crate->position.y - 0.5) + 0.5, 0.01);
    }
    assert_int_equal(arena_count_events(&arena, &EVENT_BOMB_EXPLODED), 1);
    finish_caught(1);
}

TEST(a_bomb_throws_back_all_who_are_near_and_not_behind_a_wall) {
    source_add_box(&arena.source, vec3(0, 2, -5), vec3(2, 4, 0.2));
    start();
    boomerang_tuning(tuning)->payload = PAYLOAD_BOMB;
    boomerang_tuning(tuning)->range = 3;
    Player *near = add_target(-3, -3), *sheltered = add_target(0, -6), *far = add_target(7, -3);
    throw_ahead();
    while (!arena_count_events(&arena, &EVENT_BOMB_EXPLODED))
        watch(1);
    assert_vec3_near(arena_last_event(&arena, &EVENT_BOMB_EXPLODED)->point, vec3(0, STANDING, -3), 0.5);
    assert_near(vec3_length(near->entity.velocity), 9, 1.5);
    assert_near(near->health, 75, 5);
    arena_step(&arena, 20);
    assert_between(near->entity.position.x, -6, -4.5);
    assert_between(near->entity.position.y, 1.2, 3);
    assert_true(thrower->entity.position.z > 1.5 && thrower->health == 100);
    assert_true(sheltered->health == 100 && sheltered->entity.position.z == -6);
    assert_true(far->health == 100 && far->entity.position.x == 7);
    finish_caught(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_swings_wide_hits_on_its_way_home_and_is_caught),
        cmocka_unit_test(its_control_points_are_the_ends_swung_about_the_middle),
        cmocka_unit_test(it_slows_by_a_third_in_mid_flight_and_spins_faster_there),
        cmocka_unit_test(without_easing_speed_and_spin_are_constant),
        cmocka_unit_test(it_picks_the_visible_target_in_range_that_is_nearest_to_the_aim),
        cmocka_unit_test(it_follows_a_moving_target_without_a_jump_and_with_few_plans),
        cmocka_unit_test(a_new_plan_keeps_position_velocity_and_spin),
        cmocka_unit_test(it_comes_back_to_a_thrower_who_runs_and_jumps),
        cmocka_unit_test(it_bends_its_way_home_toward_a_thrower_who_sets_off_late),
        cmocka_unit_test(a_hunting_one_sticks_in_its_target_and_is_replaced_later),
        cmocka_unit_test(a_hunting_one_turns_with_the_platform_that_it_is_stuck_in),
        cmocka_unit_test(more_blades_fly_less_far_and_return_more_tightly),
        cmocka_unit_test(a_thin_wall_sends_it_home_at_any_speed),
        cmocka_unit_test(a_thrower_who_is_walled_off_or_out_of_reach_gets_another),
        cmocka_unit_test(a_bomb_scatters_a_stack_of_crates_which_comes_to_rest),
        cmocka_unit_test(a_bomb_throws_back_all_who_are_near_and_not_behind_a_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
