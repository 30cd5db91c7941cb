// A rope in `wrap`, judged by mechanics and by the oracle's geometry.
#include "support/check.h"

#include "mechanics/rope.h"
#include "support/arena.h"
#include "support/oracle.h"

static const uint32_t RATES[] = {20, 60, 128};
static const Vec3 ANCHOR = {0, 100, 0};

static Arena arena;
static Oracle oracle;
static Player *player;
static RopePath path;

static LevelSource *new_source(void) {
    arena_free(&arena);
    oracle_free(&oracle);
    oracle = (Oracle){0};
    return &arena.source;
}

static LevelSource *new_ceiling(void) {
    source_add_box(new_source(), vec3(0, 100.5, 0), vec3(2, 1, 2));
    return &arena.source;
}

static void start(uint32_t rate, double gravity, Vec3 position, Vec3 velocity, Vec3 anchor) {
    arena_start(&arena, rate);
    oracle_build(&oracle, &arena.level->source.geometry);
    rope_tuning(&arena.world->tuning)->obstruction = OBSTRUCTION_WRAP;
    arena.world->tuning.gravity = gravity;
    player = arena_add_player(&arena, position);
    player->entity.velocity = velocity;
    arena_hook(&arena, player, 0, anchor);
}

// False once the rope has gone. Until then it crosses nothing, and is not overlong.
static bool step(double stretch_max) {
    arena_step(&arena, 1);
    if (!rope_trace(arena.world, player, 0, &path)) return false;
    double length = 0;
    for (uint32_t i = 1; i < path.count; i++) {
        assert_false(oracle_blocks_squarely(&oracle, path.nodes[i - 1].point, path.nodes[i].point));
        length += vec3_distance(path.nodes[i - 1].contact, path.nodes[i].contact);
    }
    assert_between(length - ropes_of(player)[0].length, -INFINITY, stretch_max);
    return true;
}

static double energy(void) {
    return vec3_length_squared(player->entity.velocity) / 2 +
           arena.world->tuning.gravity * player->entity.position.y;
}

static Reason last_release(void) {
    assert_int_equal(arena_count_events(&arena, &EVENT_HOOK_RELEASED), 1);
    return arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason;
}

// Galileo's pendulum: 20 m long, let go 4 m above the bottom, with a peg halfway down.
TEST(a_wrapped_pendulum_rises_to_the_height_that_it_fell_from_however_thin_the_peg) {
    const double widths[] = {1, 0.1, 0.01, 0.001};
    for (int i = 0; i < 4 * 3; i++) {
        double width = widths[i / 3], highest[2] = {0, 0};
        source_add_box(new_ceiling(), vec3(-width / 2, 90 + width / 2, 0), vec3(width, width, 10));
        start(RATES[i % 3], 20, vec3(12, 84, 0), VEC3_ZERO, ANCHOR);
        for (uint32_t tick = 0; tick < 30 * RATES[i % 3]; tick++) {
            assert_true(step(0.002));
            Vec3 position = player->entity.position;
            bool wrapped = position.x < 0;
            if (fabs(position.x) > 0.02) assert_int_equal(ropes_of(player)[0].wrap_count > 0, wrapped);
            assert_near(vec3_distance(position, wrapped ? vec3(0, 90, 0) : ANCHOR), wrapped ? 10 : 20, 0.02);
            if (tick > 22 * RATES[i % 3]) highest[wrapped] = fmax(highest[wrapped], position.y);
        }
        assert_near(highest[0], 84, 0.1);
        assert_near(highest[1], 84, 0.1);
    }
}

// Unfolded about the edge, the rope is straight. Nothing pushes along the edge but the anchor.
TEST(a_wrap_slides_to_where_the_rope_meets_its_edge_at_equal_angles_across_any_seams) {
    for (int i = 0; i < 3 * 2; i++) {
        new_ceiling();
        int pieces = i < 3 ? 1 : 80;
        for (int k = 0; k < pieces; k++)
            source_add_box(&arena.source, vec3(-0.5, 90.25, 40 * ((k + 0.5) / pieces - 0.5)),
                           vec3(1, 0.5, 40.0 / pieces));
        start(RATES[i % 3], 20, vec3(12, 84, 0), vec3(0, 0, 7), ANCHOR);
        double start_energy = energy(), low = 0, high = 0;
        for (uint32_t tick = 0; tick < 20 * RATES[i % 3]; tick++) {
            assert_true(step(0.002));
            assert_near(energy() - start_energy, 0, 0.02 * 104);
            Vec3 position = player->entity.position, wrap = rope_path_pivot(&path)->contact;
            if (position.x > -0.1) continue;
            assert_vec3_near(wrap, vec3(0, 90, position.z * 10 / (10 + hypot(position.x, position.y - 90))),
                             0.005);
            low = fmin(low, wrap.z);
            high = fmax(high, wrap.z);
        }
        assert_between(high - low, 3, 20);
    }
}

TEST(a_wrap_slips_off_the_end_of_its_edge_but_not_through_a_wall) {
    for (int i = 0; i < 3 * 2; i++) {
        bool walled = i >= 3;
        source_add_box(new_ceiling(), vec3(-0.1, 90.1, -4), vec3(0.2, 0.2, 10));
        if (walled) source_add_box(&arena.source, vec3(-1.5, 90, 1.1), vec3(4, 2, 0.2));
        start(RATES[i % 3], 20, vec3(3, 80, -2), vec3(-12, 0, 6), ANCHOR);
        bool wrapped = false;
        for (uint32_t tick = 0; tick < RATES[i % 3] * 5 / 4; tick++) {
            assert_true(step(0.002));
            wrapped |= rope_path_is_wrapped(&path);
            if (rope_path_is_wrapped(&path)) assert_between(path.nodes[1].contact.z, -9, 1.005);
        }
        assert_true(wrapped && player->entity.position.z > 2.5 && player->entity.position.x < -1);
        assert_int_equal(rope_path_is_wrapped(&path), walled);
    }
}

typedef struct {
    uint32_t sides, rings;
    double radius, taper;
    Vec3 rotation;
    bool of_boxes;
} Pipe;

// Along y before it is turned, and 60 m long.
static void add_pipe(const Pipe *pipe) {
    Quat turn = quat_from_euler(pipe->rotation);
    for (uint32_t side = 0; pipe->of_boxes && side < pipe->sides / 2; side++) {
        double half = M_PI / pipe->sides;
        source_add_box(&arena.source, VEC3_ZERO,
                       vec3(2 * pipe->radius * cos(half), 60, 2 * pipe->radius * sin(half)))
            ->rotation.y = 360.0 * (side + 0.5) / pipe->sides;
    }
    for (uint32_t i = 0; !pipe->of_boxes && i < pipe->sides * pipe->rings; i++) {
        Vec3 corners[4];
        for (uint32_t k = 0; k < 4; k++) {
            uint32_t ring = i / pipe->sides + k / 2, side = (i + ((k + 1) >> 1 & 1)) % pipe->sides;
            double height = (double)ring / pipe->rings - 0.5,
                   radius = pipe->radius * (1 + pipe->taper * height);
            Vec3 corner = vec3_turn(vec3(radius, 60 * height, 0), sincos_degrees(360.0 * side / pipe->sides));
            corners[k] = quat_rotate(turn, corner);
        }
        source_add_face(&arena.source, corners[0], corners[1], corners[2]);
        source_add_face(&arena.source, corners[0], corners[2], corners[3]);
    }
}

// Without gravity the speed never changes, and turning the velocity round retraces the way.
TEST(a_rope_holds_for_two_turns_round_any_pipe_and_unwinds) {
    const Pipe pipes[] = {
        {32, 1, 0.5},  {32, 30, 0.5, 0, {20, 35, 70}}, {8, 1, 0.3},   {64, 1, 1, 0, {90}},
        {24, 1, 0.05}, {16, 8, 0.6, 0.5, {0, 10, 15}}, {256, 1, 0.6}, {16, .radius = 0.5, .of_boxes = true},
    };
    for (size_t i = 0; i < 3 * COUNT_OF(pipes); i++) {
        const Pipe *pipe = &pipes[i / 3];
        Quat turn = quat_from_euler(pipe->rotation);
        new_source();
        add_pipe(pipe);
        Vec3 from = quat_rotate(turn, vec3(22, 0, 0)),
             velocity = quat_rotate(turn, vec3(0, (double)(i % 2), 60));
        start(RATES[i % 3], 0, from, velocity, quat_rotate(turn, vec3(pipe->radius, 0, 0)));
        rope_tuning(&arena.world->tuning)->max_wraps = 1;
        uint32_t ticks = 0;
        for (double turned = 0, bearing = 0; turned < 2.25 * 2 * M_PI; ticks++) {
            assert_true(step(0.005));
            Vec3 seen = quat_unrotate(turn, player->entity.position);
            turned += remainder(atan2(seen.z, seen.x) - bearing, 2 * M_PI);
            bearing = atan2(seen.z, seen.x);
        }
        assert_near(rope_path_wrapped_length(&path) / (2 * 2 * M_PI * pipe->radius), 1.05, 0.12);
        player->entity.velocity = vec3_negate(player->entity.velocity);
        for (; ticks > 0; ticks--)
            assert_true(step(0.005));
        assert_near(vec3_length(player->entity.velocity) / vec3_length(velocity), 0.995, 0.00501);
        assert_vec3_near(player->entity.position, from, 2);
        assert_int_equal(ropes_of(player)[0].wrap_count, 0);
    }
}

// Posts stand in a ring of 3 m, and the rope winds round the outside of it.
TEST(a_rope_wraps_on_eight_obstacles_or_as_tuned_and_lets_go_at_the_next) {
    for (int i = 0; i < 2 * (ROPE_WRAPS_MAX + 1); i++) {
        int most = i / 2;
        new_source();
        for (int post = 0; post < 12; post++)
            source_add_box(&arena.source, vec3_turn(vec3(3, 0, 0), sincos_degrees(-30.0 * post)),
                           vec3(0.2, 20, 0.2))
                ->rotation.y = -30.0 * post;
        start(RATES[i % 3], 0, vec3(28, 0, 0), vec3(0, 0, i % 2 ? 15 : 60), vec3(3.1, 0, 0));
        rope_tuning(&arena.world->tuning)->max_wraps = most;
        // The anchor's own post is the first.
        int posts = 0;
        while (step(0.002) && arena.world->tick < 5000) {
            Vec3 pivot = rope_path_pivot(&path)->contact;
            double degrees = fmod(atan2(pivot.z, pivot.x) * 180 / M_PI + 375, 360);
            if (rope_path_is_wrapped(&path)) posts = 1 + (int)(degrees / 30);
        }
        assert_int_equal(posts, most);
        assert_int_equal(last_release(), REASON_TOO_MANY_WRAPS);
    }
}

TEST(a_rope_goes_twice_round_a_square_pillar) {
    for (int i = 0; i < 8; i++) {
        double width = i & 1 ? 2 : 0.3, speed = i & 2 ? 15 : 70;
        source_add_box(new_source(), VEC3_ZERO, vec3(width, 20, width));
        start(i & 4 ? 60 : 20, 0, vec3(width / 2 + 25, 0, 0), vec3(0, 0, speed), vec3(width / 2, 0, 0));
        uint32_t wraps = 0;
        while (step(0.002) && arena.world->tick < 3000) {
            for (uint32_t k = 1; k + 1 < path.count; k++)
                assert_vec3_near(vec3_abs(path.nodes[k].contact), vec3(width / 2, 0, width / 2), 0.002);
            assert_between(path.count - 2.0 - wraps, 0, 1);
            wraps = path.count - 2;
        }
        assert_in_range(wraps, 8, 9);
        assert_int_equal(last_release(), REASON_TOO_MANY_WRAPS);
        assert_near(vec3_length(player->entity.velocity), speed, 0.02 * speed);
    }
}

// RATTLE's own error comes and goes, so the yardstick is the energy with which the rope first wrapped.
TEST(no_clutter_of_bars_adds_energy_or_gets_inside_the_rope) {
    uint32_t wrapped_ticks = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        Random random = {seed};
        new_ceiling();
        for (int bar = 0; bar < 6; bar++) {
            double width = bar % 2 ? 0.02 : random_between(&random, 0.1, 1);
            Vec3 centre = vec3_add(vec3(-2, 91, 0), random_vec3(&random, 3));
            source_add_box(&arena.source, centre, vec3(width, width, 7))->rotation = random_vec3(&random, 35);
        }
        start(RATES[seed % 3], 20, vec3(18, 92, 0), random_vec3(&random, 4), ANCHOR);
        double before = energy();
        for (uint32_t tick = 0; tick < 10 * RATES[seed % 3] && step(0.3); tick++) {
            assert_between(energy() - before, -INFINITY, seed % 3 ? 0.5 : 3);
            wrapped_ticks += rope_path_is_wrapped(&path);
        }
        assert_int_equal(arena_count_events(&arena, &EVENT_HOOK_ATTACHED), 1);
    }
    assert_between(wrapped_ticks, 10000, INFINITY);
}

// The player never moves, so it is the stretch beside the anchor that meets the post.
TEST(a_rope_wraps_where_its_anchor_sweeps_it) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        source_add_box(new_source(), vec3(4, 0, -7), vec3(0.02, 20, 0.02));
        source_set_path(source_add_platform(&arena.source, vec3(0, 0, -10.5), vec3(1, 1, 1)),
                        vec3(40, 0, -10.5), 20);
        start(RATES[i], 0, VEC3_ZERO, VEC3_ZERO, vec3(0, 0, -10));
        arena_step(&arena, 1);
        ropes_of(player)[0].length = 50;
        for (uint32_t tick = 1; tick < RATES[i]; tick++)
            assert_true(step(0));
        assert_true(rope_path_is_wrapped(&path));
        assert_vec3_near(path.nodes[1].contact, vec3(4, 0, -7), 0.015);
    }
}

// The player starts on top, walks off backward, hangs, and reels in.
TEST(reeling_brings_a_player_up_and_over_any_ledge) {
    const double thicknesses[] = {30, 2, 0.3, 0.02}, speeds[] = {8, 1.5, 20};
    for (int i = 0; i < 4 * 3 * 3 * 3; i++) {
        double thickness = thicknesses[i % 4], yaw = 37 * i;
        uint32_t rate = RATES[i / 4 % 3];
        int kind = i / 12 % 3;
        SinCos turn = sincos_degrees(yaw);
        source_add_box(new_source(), vec3_turn(vec3(0, -thickness / 2, -10), turn), vec3(40, thickness, 20))
            ->rotation.y = yaw;
        source_add_box(&arena.source, vec3_turn(vec3(0, 2, -10), turn), vec3(20, 4, 1))->rotation.y = yaw;
        // On a wall, on the roof itself, or off to one side.
        Vec3 anchor = vec3_turn((const Vec3[]){{0, 2, -9.5}, {0, 0, -8}, {6, 1, -9.5}}[kind], turn);
        start(rate, 20, vec3_turn(vec3(0, 0.904, -0.1), turn), VEC3_ZERO, anchor);
        rope_tuning(&arena.world->tuning)->reel_speed = speeds[i / 36];
        arena_step(&arena, 1);
        ropes_of(player)[0].length += 6;
        player->entity.velocity = vec3_turn(vec3(0, 2, 3), turn);
        for (uint32_t tick = 0; tick < 2 * rate; tick++)
            assert_true(step(0.5));
        assert_between(player->entity.position.y, -8, -2);
        arena_press(&arena, player, BUTTON_REEL_IN);
        for (uint32_t tick = 0;
             tick < 14 * rate && !(walker_of(player)->grounded && ropes_of(player)[0].length <= 3); tick++)
            if (!step(rope_tuning(&arena.world->tuning)->break_stretch + 1))
                fail_msg("ledge %d: %s", i, REASON_NAMES[last_release()]);
        if (!walker_of(player)->grounded || player->entity.position.y < 0.9)
            fail_msg("ledge %d was not climbed", i);
    }
}

TEST(a_player_who_scrapes_past_the_beam_that_the_rope_wraps_gains_no_energy) {
    for (int i = 0; i < 3 * 30; i++) {
        source_add_box(new_ceiling(), vec3(0, 84, 0), vec3(0.7, 0.7, 4))->rotation = vec3(10, 45, i);
        start(RATES[i % 3], 20, vec3(17.32, 98, 0), VEC3_ZERO, ANCHOR);
        for (uint32_t tick = 0; tick < 2 * RATES[i % 3]; tick++) {
            double before = energy();
            assert_true(step(1));
            assert_between(energy() - before, -INFINITY, 2);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrapped_pendulum_rises_to_the_height_that_it_fell_from_however_thin_the_peg),
        cmocka_unit_test(a_wrap_slides_to_where_the_rope_meets_its_edge_at_equal_angles_across_any_seams),
        cmocka_unit_test(a_wrap_slips_off_the_end_of_its_edge_but_not_through_a_wall),
        cmocka_unit_test(a_rope_holds_for_two_turns_round_any_pipe_and_unwinds),
        cmocka_unit_test(a_rope_wraps_on_eight_obstacles_or_as_tuned_and_lets_go_at_the_next),
        cmocka_unit_test(a_rope_goes_twice_round_a_square_pillar),
        cmocka_unit_test(no_clutter_of_bars_adds_energy_or_gets_inside_the_rope),
        cmocka_unit_test(a_rope_wraps_where_its_anchor_sweeps_it),
        cmocka_unit_test(reeling_brings_a_player_up_and_over_any_ledge),
        cmocka_unit_test(a_player_who_scrapes_past_the_beam_that_the_rope_wraps_gains_no_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
