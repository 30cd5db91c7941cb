// A rope on a fixed anchor with nothing in its way.
#include "support/check.h"

#include "mechanics/rope_wraps.h"
#include "support/arena.h"

static const Vec3 ANCHOR = {0, 100, 0};

static Arena arena;
static Tuning *tuning;

// Under a wide ceiling, and about to hook it.
static Player *hang(Vec3 offset, Vec3 velocity) {
    if (!arena.source.geometry.box_count) arena_free(&arena);
    source_add_box(&arena.source, vec3(0, 100.5, 0), vec3(4000, 1, 40));
    arena_start(&arena, 60);
    tuning = &arena.world->tuning;
    Player *player = arena_add_player(&arena, vec3_add(ANCHOR, offset));
    player->entity.velocity = velocity;
    arena_hook(&arena, player, 0, ANCHOR);
    return player;
}

static LevelSource *new_source(void) {
    arena_free(&arena);
    return &arena.source;
}

static double reach(const Player *player) {
    return vec3_distance(player->entity.position, ANCHOR);
}

static double speed(const Player *player) {
    return vec3_length(player->entity.velocity);
}

TEST(a_hook_attaches_at_once_and_a_slack_rope_does_nothing) {
    source_add_box(new_source(), vec3(0, 88, 0), vec3(30, 1, 30))->rotation.z = 20;
    Player *player = hang(vec3(-9, -12, 0), vec3(6, 5, 0));
    Player *free = arena_add_player(&arena, player->entity.position);
    free->entity.velocity = player->entity.velocity;
    for (int tick = 0; tick < 120; tick++) {
        arena_step(&arena, 1);
        assert_true(ropes_of(player)[0].attached);
        assert_near(ropes_of(player)[0].length, 15, 1e-12);
        assert_vec3_near(player->entity.position, free->entity.position, 0);
        assert_vec3_near(player->entity.velocity, free->entity.velocity, 0);
    }
    assert_true(walker_of(player)->grounded);
}

TEST(a_taut_rope_takes_the_outward_velocity_and_nothing_else) {
    Player *player = hang(vec3(0, -20, 0), vec3(12, -30, 0));
    tuning->gravity = 0;
    for (int tick = 0; tick < 100; tick++) {
        arena_step(&arena, 1);
        assert_near(reach(player), 20, 1e-9);
        assert_near(vec3_dot(player->entity.velocity, vec3_sub(player->entity.position, ANCHOR)), 0, 1e-9);
        assert_near(speed(player), 12, 1e-9);
    }
}

TEST(reeling_keeps_to_its_speed_and_its_limits) {
    Player *player = hang(vec3(0, -20, 0), VEC3_ZERO);
    arena_press(&arena, player, BUTTON_REEL_IN);
    for (int tick = 1; tick <= 200; tick++) {
        arena_step(&arena, 1);
        assert_near(ropes_of(player)[0].length, fmax(20 - 8.0 * tick / 60, 3), 1e-9);
        assert_near(reach(player), ropes_of(player)[0].length, 1e-6); // never thrown at the anchor
    }
    arena_input(&arena, player)->held = BUTTON_HOOK | BUTTON_REEL_OUT;
    for (int tick = 1; tick <= 500; tick++) {
        arena_step(&arena, 1);
        assert_near(ropes_of(player)[0].length, fmin(3 + 8.0 * tick / 60, 60), 1e-9);
        if (tick > 60 && tick < 420) assert_near(speed(player), 8, 1e-9);
    }
    assert_near(reach(player), 60, 1e-6);
}

TEST(reeling_in_neither_damps_nor_whirls) {
    Player *player = hang(vec3(0, -20, 0), vec3(2, 0, 0));
    tuning->gravity = 0;
    arena_press(&arena, player, BUTTON_REEL_IN);
    arena_step(&arena, 75);
    assert_near(reach(player), 10, 1e-6);
    assert_near(speed(player), 2, 1e-9);
}

TEST(steering_is_tangential_and_adds_nothing_beyond_its_limit) {
    Player *player = hang(vec3(12, -16, 0), VEC3_ZERO);
    tuning->gravity = 0;
    arena_step(&arena, 1);
    arena_walk(&arena, player, vec3(-1, 0, 0));
    arena_step(&arena, 1);
    assert_vec3_near(player->entity.velocity, vec3_scale(vec3(-0.8, -0.6, 0), 0.8 * 18 / 60), 1e-3);

    const double starts[] = {29, 40};
    for (int i = 0; i < 2; i++) {
        player = hang(vec3(0, -50, 0), vec3(starts[i], 0, 0));
        tuning->gravity = 0;
        rope_tuning(tuning)->steer_max_speed = 30;
        arena_step(&arena, 1);
        arena_walk(&arena, player, vec3(1, 0, 0));
        arena_step(&arena, 30);
        assert_near(speed(player), fmax(starts[i], 30), 1e-6);
    }
}

// The velocity that letting go adds, after a hold of some ticks.
static Vec3 release_gain(double bonus, double start_speed, uint32_t ticks) {
    Player *player = hang(vec3(0, -50, 0), vec3(start_speed, 0, 0));
    tuning->gravity = 0;
    rope_tuning(tuning)->release_bonus = bonus;
    arena_step(&arena, ticks);
    Vec3 before = player->entity.velocity;
    arena_input(&arena, player)->held = 0;
    arena_step(&arena, 1);
    assert_false(ropes_of(player)[0].attached);
    assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_LET_GO);
    Vec3 gain = vec3_sub(player->entity.velocity, before);
    assert_vec3_near(vec3_cross(gain, before), VEC3_ZERO, 1e-9);
    return gain;
}

TEST(release_keeps_the_velocity_but_for_a_bonus_that_is_earned_and_capped) {
    assert_near(ruleset_key(stock_ruleset(), "rope.release_bonus")->initial, 0, 0);
    assert_vec3_near(release_gain(0, 20, 60), VEC3_ZERO, 0);
    assert_vec3_near(release_gain(3, 20, 35), VEC3_ZERO, 0);
    assert_near(vec3_length(release_gain(3, 20, 36)), 3, 1e-9);
    assert_near(vec3_length(release_gain(3, 34, 36)), 1, 1e-9);
    assert_vec3_near(release_gain(3, 40, 36), VEC3_ZERO, 0);
}

typedef struct {
    double lead;        // how far ahead the ceiling is hooked
    double trail;       // a swing lets go this far past the anchor
    uint32_t tap_ticks; // a tap lets go after this long
    bool reels, waits_to_fall;
} Style;

// In 15 s of steering forward, or until the player reaches the street 15 m below the start.
static double distance_travelled(Style style, double bonus) {
    Player *player = hang(vec3(0, -25, 0), vec3(10, 0, 0));
    const Rope *rope = &ropes_of(player)[0];
    *arena_input(&arena, player) = (Input){0};
    rope_tuning(tuning)->release_bonus = bonus;
    for (uint32_t tick = 0; tick < 900 && player->entity.position.y > 60; tick++) {
        double x = player->entity.position.x;
        bool ready = rope->ticks + 1 >= world_ticks(arena.world, rope_tuning(tuning)->cooldown) &&
                     (!style.waits_to_fall || player->entity.velocity.y <= 0);
        bool done = style.tap_ticks ? rope->ticks + 1u >= style.tap_ticks
                                    : rope->ticks >= 15 && x > grid_to_vec3(rope->anchor).x + style.trail;
        arena_walk(&arena, player, vec3(1, 0, 0));
        if (!rope->attached && ready) arena_hook(&arena, player, 0, vec3(x + style.lead, 100, 0));
        if (style.reels) arena_press(&arena, player, BUTTON_REEL_IN);
        if (rope->attached && done) arena_input(&arena, player)->held = 0;
        arena_step(&arena, 1);
    }
    return player->entity.position.x;
}

static double best_distance(bool tapping, bool reels, double bonus) {
    double best = 0;
    for (uint32_t i = 0; i < 10 * 2; i++) {
        for (int lead = -4; lead <= 28; lead += 2) {
            Style style = {lead, 2.0 * (i % 10), tapping ? 1 + i % 10 : 0, reels, i >= 10};
            best = fmax(best, distance_travelled(style, bonus));
        }
    }
    return best;
}

TEST(tapping_the_hook_is_never_the_fastest_way_to_travel) {
    for (int reels = 0; reels < 2; reels++) {
        double tapping = best_distance(true, reels, 0);
        assert_between(tapping, 0, best_distance(false, reels, 0));
        assert_near(best_distance(true, reels, 5), tapping, 0);
    }
}

TEST(assists_are_off_until_asked_for) {
    Tuning defaults = stock_tuning();
    assert_near(rope_tuning(&defaults)->pull_acceleration + rope_tuning(&defaults)->nudge_acceleration +
                    rope_tuning(&defaults)->elastic_stretch,
                0, 0);

    const double slow[] = {0, 7.9}, reached[] = {12 * 0.25, 8};
    for (int i = 0; i < 2; i++) {
        Player *player = hang(vec3(0, -30, 0), VEC3_ZERO);
        tuning->gravity = 0;
        rope_tuning(tuning)->pull_acceleration = 12;
        rope_tuning(tuning)->pull_below_speed = slow[i];
        arena_step(&arena, 60);
        assert_vec3_near(player->entity.velocity, vec3(0, reached[i], 0), 1e-9);
    }

    Player *player = hang(vec3(0, -30, 0), VEC3_ZERO);
    tuning->gravity = 0;
    rope_tuning(tuning)->nudge_acceleration = 6;
    arena_step(&arena, 60);
    // It acts over the 2 cm in which a rope counts as taut.
    assert_near(player->entity.velocity.y, sqrt(2 * 6 * 0.02), 0.06);
}

TEST(an_elastic_rope_is_a_damped_spring_with_a_limit) {
    Player *player = hang(vec3(0, -20, 0), VEC3_ZERO);
    rope_tuning(tuning)->elastic_stretch = 2;
    double k = rope_tuning(tuning)->elastic_stiffness, c = rope_tuning(tuning)->elastic_damping,
           sag = tuning->gravity / k;
    double frequency = sqrt(k - c * c / 4);
    for (int tick = 1; tick <= 600; tick++) {
        arena_step(&arena, 1);
        double t = tick / 60.0;
        double swing = exp(-c * t / 2) * (cos(frequency * t) + c / (2 * frequency) * sin(frequency * t));
        assert_near(reach(player) - 20, sag * (1 - swing), 0.05);
    }
    player->entity.velocity.y = -70;
    double farthest = 0;
    for (int tick = 0; tick < 60; tick++) {
        arena_step(&arena, 1);
        farthest = fmax(farthest, reach(player));
    }
    assert_near(farthest, 22, 1e-6);
}

TEST(speed_is_capped_and_inherited_speed_decays_to_the_cap) {
    Player *player = hang(vec3(60, -1, 0), VEC3_ZERO);
    rope_tuning(tuning)->max_length = 70;
    tuning->max_speed = 25;
    double fastest = 0;
    for (int tick = 0; tick < 300; tick++) {
        arena_step(&arena, 1);
        fastest = fmax(fastest, speed(player));
    }
    assert_near(fastest, 25, 1e-9);

    arena_input(&arena, player)->held = 0;
    player->entity.velocity = vec3(0, -55, 0);
    for (int tick = 1; tick <= 120; tick++) {
        arena_step(&arena, 1);
        assert_near(speed(player), fmax(55 - tuning->overspeed_decay * tick / 60, 25), 1e-9);
    }
}

TEST(a_correction_is_capped_and_never_becomes_velocity) {
    Player *player = hang(vec3(0, -30, 0), VEC3_ZERO);
    rope_tuning(tuning)->max_correction = 0.5;
    arena_step(&arena, 1);
    ropes_of(player)[0].length = 10;
    arena_press(&arena, player, BUTTON_REEL_IN);
    for (int tick = 0; tick < 90; tick++) {
        double before = reach(player);
        arena_step(&arena, 1);
        assert_between(before - reach(player), 0, 0.5);
        assert_near(speed(player), 0, 1e-6);
    }
    assert_near(reach(player), 3, 1e-6);
}

TEST(a_hook_that_grazed_past_a_bar_does_not_wrap_it_from_afar) {
    source_add_box(new_source(), vec3(0, 88, 0), vec3(1, 1, 20));
    Player *player = hang(vec3(2, -20, 0), VEC3_ZERO);
    tuning->gravity = 0;
    rope_tuning(tuning)->obstruction = OBSTRUCTION_WRAP;
    arena_step(&arena, 1);
    // As if the claim had been checked from where they were a moment before.
    Rope *rope = &ropes_of(player)[0];
    player->entity.position.x = 0;
    rope_wraps_start(arena.world, rope, ANCHOR, player->entity.position);
    const Vec3 stops[] = {{2, 84, 0}, {2, 92, 0}, {0.2, 95, 0}};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        player->entity.velocity = vec3_sub(stops[i], player->entity.position);
        arena_step(&arena, 60);
        assert_vec3_near(player->entity.position, stops[i], 1e-6);
        assert_true(rope->attached && rope->wrap_count == 0);
    }
}

TEST(walls_win_and_an_overstretched_rope_breaks) {
    // The rope runs through a slot that the player cannot.
    source_add_box(new_source(), vec3(5.1, 90, 0), vec3(10, 1, 10));
    source_add_box(&arena.source, vec3(-5.1, 90, 0), vec3(10, 1, 10));
    Player *player = hang(vec3(0, -15, 0), VEC3_ZERO);
    arena_press(&arena, player, BUTTON_REEL_IN);
    double held_at = 10.5 + 0.5 + sqrt(0.404 * 0.404 - 0.1 * 0.1);
    for (int tick = 0; tick < 120 && !arena_count_events(&arena, &EVENT_HOOK_RELEASED); tick++) {
        arena_step(&arena, 1);
        assert_between(reach(player), held_at - MOVER_SKIN, 15);
    }
    assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_BROKEN);
    assert_between(held_at - ropes_of(player)[0].length, rope_tuning(tuning)->break_stretch,
                   rope_tuning(tuning)->break_stretch + 0.14);
}

TEST(a_taut_rope_leaves_no_velocity_into_a_wall) {
    for (int speed = 2; speed <= 32; speed *= 2) {
        // The rope passes over the wall's top. It turns a fall along the wall into a swing toward it.
        source_add_box(new_source(), vec3(9, 74, 0), vec3(1, 19, 40));
        Player *player = hang(vec3(9.904, -17, 0), vec3(0, -speed, 0));
        arena_step(&arena, 1);
        assert_true(ropes_of(player)[0].attached);
        assert_near(player->entity.position.x, 9.904, MOVER_SKIN);
        assert_near(player->entity.velocity.x, 0, 1e-9);
    }
}

TEST(a_rope_tethers_a_walker_and_reeling_lifts_them_off) {
    source_add_box(new_source(), vec3(0, 94.5, 0), vec3(100, 1, 100));
    Player *player = hang(vec3(15, STANDING_HEIGHT - 5, 0), VEC3_ZERO);
    arena_step(&arena, 2);
    arena_walk(&arena, player, vec3(1, 0, 0));
    for (int tick = 0; tick < 120; tick++) {
        arena_step(&arena, 1);
        assert_true(walker_of(player)->grounded);
        assert_vec3_near(player->entity.position, vec3(15, 95 + STANDING_HEIGHT, 0), 0.01);
    }
    arena_walk(&arena, player, VEC3_ZERO);
    arena_press(&arena, player, BUTTON_REEL_IN);
    arena_step(&arena, 180);
    assert_false(walker_of(player)->grounded);
    assert_between(reach(player), 0, 3 + 1e-6);
}

TEST(two_ropes_hold_a_player_on_the_circle_where_both_are_taut) {
    const Vec3 other = {30, 100, 0};
    Player *player = hang(vec3(15, -16, 12), VEC3_ZERO);
    rope_tuning(tuning)->aim_cone = 180;
    arena_hook(&arena, player, 1, other);
    for (int tick = 0; tick < 1200; tick++) {
        arena_step(&arena, 1);
        assert_near(reach(player), 25, 0.001);
        assert_near(vec3_distance(player->entity.position, other), 25, 0.001);
        double energy =
            tuning->gravity * (player->entity.position.y - 80) + speed(player) * speed(player) / 2;
        assert_near(energy / (tuning->gravity * 4), 1, 0.01);
    }
    arena_input(&arena, player)->held = BUTTON_HOOK2;
    arena_step(&arena, 120);
    assert_false(ropes_of(player)[0].attached);
    assert_true(ropes_of(player)[1].attached);
    assert_between(reach(player), 30, 55);
}

TEST(two_ropes_reeled_against_each_other_never_throw_the_player) {
    Player *player = hang(vec3(15, -20, 0), VEC3_ZERO);
    rope_tuning(tuning)->aim_cone = 180;
    arena_hook(&arena, player, 1, vec3(30, 100, 0));
    arena_press(&arena, player, BUTTON_REEL_IN);
    for (int tick = 0; tick < 300 && !arena_count_events(&arena, &EVENT_HOOK_RELEASED); tick++) {
        arena_step(&arena, 1);
        assert_between(speed(player), 0, 1);
        assert_between(reach(player) - ropes_of(player)[0].length, -0.2,
                       rope_tuning(tuning)->break_stretch + 0.5);
    }
    assert_int_equal(arena_count_events(&arena, &EVENT_HOOK_RELEASED), 1);
    assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_BROKEN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hook_attaches_at_once_and_a_slack_rope_does_nothing),
        cmocka_unit_test(a_taut_rope_takes_the_outward_velocity_and_nothing_else),
        cmocka_unit_test(reeling_keeps_to_its_speed_and_its_limits),
        cmocka_unit_test(reeling_in_neither_damps_nor_whirls),
        cmocka_unit_test(steering_is_tangential_and_adds_nothing_beyond_its_limit),
        cmocka_unit_test(release_keeps_the_velocity_but_for_a_bonus_that_is_earned_and_capped),
        cmocka_unit_test(tapping_the_hook_is_never_the_fastest_way_to_travel),
        cmocka_unit_test(assists_are_off_until_asked_for),
        cmocka_unit_test(an_elastic_rope_is_a_damped_spring_with_a_limit),
        cmocka_unit_test(speed_is_capped_and_inherited_speed_decays_to_the_cap),
        cmocka_unit_test(a_correction_is_capped_and_never_becomes_velocity),
        cmocka_unit_test(a_hook_that_grazed_past_a_bar_does_not_wrap_it_from_afar),
        cmocka_unit_test(walls_win_and_an_overstretched_rope_breaks),
        cmocka_unit_test(a_taut_rope_leaves_no_velocity_into_a_wall),
        cmocka_unit_test(a_rope_tethers_a_walker_and_reeling_lifts_them_off),
        cmocka_unit_test(two_ropes_hold_a_player_on_the_circle_where_both_are_taut),
        cmocka_unit_test(two_ropes_reeled_against_each_other_never_throw_the_player),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
