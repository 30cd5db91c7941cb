// Riding platforms, being pushed by them, and hanging from them.
#include "support/check.h"

#include "support/arena.h"
#include "support/oracle.h"
#include <string.h>

static const uint32_t RATES[] = {20, 60, 128};

static Arena arena;

// Its top is at `top`.
static PlatformSource *new_deck(Vec3 top, Vec3 spin) {
    arena_free(&arena);
    PlatformSource *deck =
        source_add_platform(&arena.source, vec3_add(top, vec3(0, -0.25, 0)), vec3(12, 0.5, 12));
    deck->spin = spin;
    return deck;
}

static Vec3 place_of(const Player *player) {
    return arena_position(&arena, &player->entity);
}

static double facing_of(const Player *player) {
    return entity_yaw(arena.level, &player->entity, world_moment(arena.world, 0));
}

// One step, and the velocity that an onlooker sees in it.
static Vec3 step_and_measure(const Player *player) {
    Vec3 before = place_of(player);
    arena_step(&arena, 1);
    return vec3_scale(vec3_sub(place_of(player), before), arena.world->tick_rate);
}

TEST(a_rider_keeps_their_place_on_a_turntable_and_turns_with_it) {
    for (int i = 0; i < 6; i++) {
        Vec3 centre = i % 2 ? vec3(15000, 15000, -15000) : VEC3_ZERO;
        uint32_t rate = RATES[i / 2];
        new_deck(centre, vec3(0, 90, 0));
        arena_start(&arena, rate);
        arena.world->tick = i % 2 ? UINT64_C(30) * 24 * 3600 * rate : 0;
        Player *player = arena_stand_player(&arena, vec3_add(centre, vec3(5, 0, 0)));
        for (uint32_t tick = 1; tick <= 60 * rate; tick++) {
            arena_step(&arena, 1);
            double radians = M_PI / 2 * tick / rate;
            Vec3 expected = {5 * cos(radians), STANDING_HEIGHT, -5 * sin(radians)};
            assert_vec3_near(vec3_sub(place_of(player), centre), expected, 1e-6);
            assert_near(wrap_degrees(facing_of(player) - 90.0 * tick / rate), 0, 1e-6);
            assert_near(player->aim_yaw, 0, 0);
        }
    }
}

TEST(a_wall_over_a_turntable_holds_a_rider_back_without_shaking_them) {
    for (int i = 0; i < 12; i++) {
        Vec3 centre = vec3_splat(i & 1 ? 15000 : 0), size = {0.1, 3, 7};
        Pose wall = {vec3_add(centre, vec3(-0.45, 1.6, -4.5)), QUAT_IDENTITY};
        new_deck(centre, vec3(0, 90, 0));
        source_add_box(&arena.source, wall.position, size);
        arena_start(&arena, RATES[i / 4]);
        Player *player = arena_stand_player(&arena, vec3_add(centre, vec3(5, 0, 0)));
        for (uint32_t tick = 0; tick < 20 * RATES[i / 4]; tick++) {
            bool held = tick * arena.world->dt > 1.2;
            if (held && (i & 2)) arena_walk(&arena, player, vec3(-1, 0, 0));
            Vec3 velocity = step_and_measure(player);
            assert_between(oracle_player_gap(place_of(player), &wall, size), 0, held ? 0.006 : 10);
            if (held) assert_near(velocity.x * arena.world->dt, 0, 0.002);
            if (vec3_distance(place_of(player), centre) < 1.8) break; // it has slid to the wall's end
        }
        assert_int_equal(arena_count_events(&arena, &EVENT_SQUEEZED), 0);
    }
}

TEST(a_shuttle_carries_a_rider_once) {
    const Vec3 ways[] = {{1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0.6, -0.8, 0}};
    for (int i = 0; i < 12; i++) {
        source_set_path(new_deck(vec3(0, 0.25, 0), VEC3_ZERO), vec3_scale(ways[i % 4], 40), 4);
        arena_start(&arena, RATES[i / 4]);
        Player *player = arena_stand_player(&arena, vec3(0, 0.5, 0));
        Vec3 start = place_of(player);
        for (uint32_t tick = 0; tick < 2 * RATES[i / 4]; tick++) {
            arena_step(&arena, 1);
            assert_true(walker_of(player)->grounded);
        }
        assert_vec3_near(vec3_sub(place_of(player), start), vec3_scale(ways[i % 4], 8), 1e-9);
    }
}

TEST(rolling_back_on_every_tick_carries_a_rider_no_farther) {
    const uint32_t depths[] = {1, 5, 20};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        source_set_path(new_deck(vec3(0, 0.25, 0), VEC3_ZERO), vec3(40, 0, 0), 4);
        arena_start(&arena, 60);
        Player *player = arena_stand_player(&arena, vec3(0, 0.5, 0));
        Vec3 start = place_of(player);
        size_t size = world_size_of(arena.world, &player->entity);
        static AnyEntity before[120];
        for (uint32_t tick = 0; tick < COUNT_OF(before); tick++) {
            memcpy(&before[tick], player, size);
            arena_step(&arena, 1);
            if (tick + 1 < depths[i]) continue;
            memcpy(player, &before[tick + 1 - depths[i]], size);
            arena.world->tick -= depths[i];
            arena_step(&arena, depths[i]);
        }
        assert_vec3_near(vec3_sub(place_of(player), start), vec3(8, 0, 0), 1e-9);
    }
}

TEST(a_straight_jump_lands_on_the_same_spot) {
    for (int i = 0; i < 6; i++) {
        PlatformSource *deck = new_deck(VEC3_ZERO, vec3(0, i % 2 ? 360 : 90, 0));
        if (i % 2) source_set_path(deck, vec3(3, 1, 0), 4);
        arena_start(&arena, RATES[i / 2]);
        Player *player = arena_stand_player(&arena, vec3(5, 0, 0));
        Vec3 spot = player->entity.position;
        arena_press(&arena, player, BUTTON_JUMP);
        arena_step(&arena, RATES[i / 2] / 3);
        assert_between(player->entity.position.y - spot.y, 1, 2);
        arena_step(&arena, RATES[i / 2]);
        assert_true(walker_of(player)->grounded);
        assert_vec3_near(player->entity.position, spot, MOVER_SKIN);
        assert_vec3_near(vec3_flat(player->entity.position), vec3_flat(spot), 1e-9);
    }
}

TEST(a_hook_or_a_long_fall_hands_over_to_the_world_without_a_jolt) {
    for (int hook = 0; hook < 2; hook++) {
        new_deck(VEC3_ZERO, vec3(0, 90, 0));
        source_add_box(&arena.source, vec3(0, 50.5, 0), vec3(100, 1, 100));
        arena_start(&arena, 60);
        walk_tuning(&arena.world->tuning)->jump_speed = 30;
        Player *player = arena_stand_player(&arena, vec3(5, 0, 0));
        arena_press(&arena, player, BUTTON_JUMP);
        Vec3 velocity = step_and_measure(player);
        int carried = 0;
        for (int tick = 1; tick < 130; tick++) {
            if (hook && tick == 20) arena_hook(&arena, player, 0, vec3(0, 50, 0));
            Vec3 next = step_and_measure(player), change = vec3_scale(vec3_sub(next, velocity), 60);
            assert_near(change.y, -arena.world->tuning.gravity, 1e-6);
            assert_between(vec3_length(vec3_flat(change)), 0, 5 * M_PI * M_PI / 4); // only the circling
            assert_near(vec3_length(vec3_flat(next)), 5 * M_PI / 2, 0.001);
            velocity = next;
            carried += player->entity.frame != 0;
        }
        assert_int_equal(carried, hook ? 19 : 119);
    }
}

TEST(no_spin_is_left_after_stepping_off) {
    new_deck(vec3(0, 0.2, 0), vec3(0, 45, 0));
    source_add_floor(&arena.source);
    arena_start(&arena, 60);
    Player *player = arena_stand_player(&arena, vec3(7.5, 0, 7.5));
    arena_walk(&arena, player, vec3(-0.7, 0, -0.7));
    bool rode = false;
    for (int tick = 0; tick < 300; tick++) {
        arena_step(&arena, 1);
        assert_true(walker_of(player)->grounded);
        rode |= player->entity.frame != 0;
    }
    assert_true(rode);
    arena_walk(&arena, player, VEC3_ZERO);
    arena_step(&arena, 30);
    double facing = facing_of(player);
    assert_vec3_near(step_and_measure(player), VEC3_ZERO, 1e-9);
    assert_near(facing_of(player), facing, 0);
}

TEST(landing_on_a_lift_does_not_bounce) {
    for (int i = 0; i < 3 * 2 * 10; i++) {
        source_set_path(new_deck(vec3(0, 0.25, 0), VEC3_ZERO), vec3(0, i % 2 ? 50 : -50, 0), 5);
        arena_start(&arena, RATES[i / 20]);
        Player *player = arena_add_player(&arena, vec3(0, 2 + 0.037 * (i % 20), 0));
        bool touched = false;
        for (uint32_t tick = 0; tick < 2 * RATES[i / 20]; tick++) {
            arena_step(&arena, 1);
            double gap = arena_platform_gap(&arena, player, 0);
            assert_between(gap, 0, touched ? MOVER_SKIN + 1e-6 : 3);
            touched |= gap <= MOVER_SKIN;
        }
        assert_true(walker_of(player)->grounded);
    }
}

TEST(a_tilting_platform_carries_a_rider_upright_until_it_is_too_steep) {
    for (int i = 0; i < 6; i++) {
        uint32_t rate = RATES[i / 2];
        new_deck(VEC3_ZERO, vec3(0, 0, i % 2 ? 20 : -20));
        arena_start(&arena, rate);
        Player *player = arena_stand_player(&arena, vec3(3, 0.1, 0));
        double from_axle = hypot(place_of(player).x, place_of(player).y - 0.25); // of the foot's centre
        for (uint32_t tick = (uint32_t)arena.world->tick + 1; tick < 5 * rate; tick++) {
            arena_step(&arena, 1);
            double degrees = 20.0 * tick / rate;
            assert_between(arena_platform_gap(&arena, player, 0), 0, degrees < 56 ? 0.0041 : 100);
            if (degrees < 56 || degrees > 58) assert_int_equal(walker_of(player)->grounded, degrees < 56);
            if (degrees < 56)
                assert_near(hypot(place_of(player).x, place_of(player).y - 0.25), from_axle, 0.002);
            if (degrees > 58) assert_int_equal(player->entity.frame, 0);
            assert_near(facing_of(player), 0, 0);
        }
    }
}

// The blade lies along x at first, and turns toward -z.
TEST(a_thin_fast_blade_misses_nobody_and_touches_nobody_early) {
    Random random = {1};
    for (int i = 0; i < 300; i++) {
        double spin = i % 4 ? 900 : 3600, radius = random_between(&random, 1.5, 9.5);
        double bearing = random_between(&random, 30, 150);
        uint32_t rate = RATES[i % 3];
        arena_free(&arena);
        source_add_platform(&arena.source, vec3(0, 1, 0), vec3(20, 1.8, 0.02))->spin.y = spin;
        source_add_floor(&arena.source);
        arena_start(&arena, rate);
        Vec3 start = vec3_turn(vec3(radius, STANDING_HEIGHT, 0), sincos_degrees(bearing));
        Player *player = arena_add_player(&arena, start);
        double touch = bearing - asin(0.41 / radius) * 180 / M_PI;
        for (uint32_t tick = 1; tick <= rate / 2; tick++) {
            arena_step(&arena, 1);
            double turned = spin * tick / rate;
            Vec3 seen = vec3_unturn(place_of(player), sincos_degrees(turned));
            assert_between(arena_platform_gap(&arena, player, 0), 0, INFINITY);
            if (turned < touch - 0.05) assert_vec3_near(place_of(player), start, MOVER_SKIN);
            // Once met, it stays ahead of the blade or is thrown beyond its tip.
            if (turned > touch && vec3_length(vec3_flat(seen)) < 10) assert_true(seen.x > 0 && seen.z < 0);
        }
        assert_between(vec3_length(vec3_flat(place_of(player))), 10, INFINITY);
        assert_int_equal(player->entity.teleports, 1);
    }
}

TEST(a_slow_wall_pushes_evenly) {
    for (int i = 0; i < 6; i++) {
        arena_free(&arena);
        source_set_path(source_add_platform(&arena.source, vec3(-1, 2, 0), vec3(0.1, 4, 8)), vec3(50, 2, 0),
                        2);
        source_add_floor(&arena.source);
        arena_start(&arena, RATES[i / 2]);
        Player *player = arena_stand_player(&arena, VEC3_ZERO);
        if (i % 2) arena_walk(&arena, player, vec3(-1, 0, 0));
        arena_step(&arena, RATES[i / 2]);
        for (int tick = 0; tick < 100; tick++)
            assert_near(step_and_measure(player).x * arena.world->dt, 2 * arena.world->dt, 0.0021);
    }
}

// The press goes all the way through what the player is pressed against, which may be a platform too.
TEST(a_squeezed_player_comes_out_on_their_own_side_of_the_wall) {
    const double speeds[] = {0.5, 4, 40, 400};
    for (int i = 0; i < 4 * 3 * 2 * 2; i++) {
        double speed = speeds[i / 4 % 4];
        Vec3 way = i & 1 ? vec3(0, -1, 0) : vec3(1, 0, 0);
        Vec3 wall_size = i & 1 ? vec3(90, 0.02, 90) : vec3(0.02, 90, 90);
        Pose wall = {vec3_scale(way, i & 1 ? 0.01 : 1), QUAT_IDENTITY};
        arena_free(&arena);
        Vec3 from = vec3_add_scaled(vec3(0, 1, 0), way, -4);
        source_set_path(source_add_platform(&arena.source, from, vec3(3, 3, 3)),
                        vec3_add_scaled(from, way, 30), speed);
        if (i & 2)
            source_add_platform(&arena.source, wall.position, wall_size);
        else
            source_add_box(&arena.source, wall.position, wall_size);
        if (!(i & 1)) source_add_floor(&arena.source);
        arena_start(&arena, RATES[i / 16]);
        Player *player = arena_add_player(&arena, vec3(0, STANDING_HEIGHT, 0));
        for (uint32_t tick = 0; tick * arena.world->dt <= 6 / speed; tick++) {
            arena_step(&arena, 1);
            assert_between(arena_platform_gap(&arena, player, 0), 0, INFINITY);
            assert_between(oracle_player_gap(place_of(player), &wall, wall_size), 0, INFINITY);
            assert_between(vec3_dot(vec3_sub(place_of(player), wall.position), way), -10, 0);
        }
        assert_int_equal(arena_count_events(&arena, &EVENT_SQUEEZED), 1);
        assert_int_equal(player->health, 100 - arena.world->tuning.health.squeeze_damage);
    }
}

// Hanging from an anchor in steady motion is hanging from a fixed one, seen from a moving frame.
TEST(a_swing_under_a_shuttle_is_a_swing_under_a_beam) {
    const Vec3 drift = {120, 0, 50};
    source_set_path(new_deck(vec3(0, 0.25, 0), VEC3_ZERO), vec3_scale(drift, 20), 130);
    source_add_box(&arena.source, vec3(0, 0, -100), vec3(12, 0.5, 12));
    arena_start(&arena, 60);
    Player *towed = arena_add_player(&arena, vec3(12, -16.25, 0));
    Player *fixed = arena_add_player(&arena, vec3(12, -16.25, -100));
    towed->entity.velocity = drift;
    arena_hook(&arena, towed, 0, vec3(0, -0.25, 0));
    arena_hook(&arena, fixed, 0, vec3(0, -0.25, -100));
    rope_tuning(&arena.world->tuning)->length_tolerance = 5;
    for (int tick = 1; tick <= 600; tick++) {
        arena_step(&arena, 1);
        assert_vec3_near(vec3_add_scaled(place_of(towed), drift, -tick / 60.0),
                         vec3_add(place_of(fixed), vec3(0, 0, 100)), 1e-6);
    }
}

TEST(a_turntable_is_hooked_from_another) {
    new_deck(VEC3_ZERO, vec3(0, 60, 0));
    source_add_platform(&arena.source, vec3(15, 25.25, 0), vec3(12, 0.5, 12))->spin.y = -45;
    arena_start(&arena, 60);
    Player *player = arena_stand_player(&arena, vec3(4, 0, 0));
    double hooked_at = (double)arena.world->tick;
    arena_hook(&arena, player, 0, vec3(10, 25, 0));
    Vec3 velocity = step_and_measure(player);
    for (int tick = 0; tick < 900; tick++) {
        if (tick == 90) arena_press(&arena, player, BUTTON_REEL_IN);
        if (tick == 150) arena_input(&arena, player)->held = BUTTON_HOOK;
        Vec3 next = step_and_measure(player);
        double radians = -M_PI / 4 * ((double)arena.world->tick - hooked_at) / 60;
        Vec3 anchor = {15 - 5 * cos(radians), 25, 5 * sin(radians)};
        assert_true(ropes_of(player)[0].attached);
        assert_between(vec3_distance(place_of(player), anchor) - ropes_of(player)[0].length, -20, 0.002);
        assert_between(arena_platform_gap(&arena, player, 0), 0, INFINITY);
        assert_between(vec3_distance(next, velocity), 0, tick > 160 ? 1 : 12);
        velocity = next;
    }
    assert_int_equal(player->entity.frame, 0);
}

TEST(a_fall_is_ballistic_once_the_platform_is_no_longer_beneath) {
    for (int i = 0; i < 3 * 2 * 2; i++) {
        PlatformSource *deck = new_deck(VEC3_ZERO, vec3(0, i % 2 ? 60 : 0, 0));
        if (i % 2 == 0) source_set_path(deck, vec3(0, 3, 9), 10);
        arena_start(&arena, RATES[i / 4]);
        Player *player = arena_stand_player(&arena, vec3(5.5, 0.1, 0));
        arena_walk(&arena, player, vec3(1, 0, 0));
        arena_step(&arena, RATES[i / 4] / 10);
        if (i & 2) arena_press(&arena, player, BUTTON_JUMP);
        while (player->entity.frame && arena.world->tick < 1000)
            arena_step(&arena, 1);
        Pose pose = platform_pose(arena.level->platforms, world_moment(arena.world, 0));
        assert_between(pose_to_local(&pose, place_of(player)).x, 6, 6.4 + 7 * arena.world->dt);
        arena_walk(&arena, player, VEC3_ZERO);
        Vec3 thrown = vec3_flat(step_and_measure(player));
        for (uint32_t tick = 0; tick < 2 * RATES[i / 4]; tick++)
            assert_vec3_near(vec3_flat(step_and_measure(player)), thrown, 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rider_keeps_their_place_on_a_turntable_and_turns_with_it),
        cmocka_unit_test(a_wall_over_a_turntable_holds_a_rider_back_without_shaking_them),
        cmocka_unit_test(a_shuttle_carries_a_rider_once),
        cmocka_unit_test(rolling_back_on_every_tick_carries_a_rider_no_farther),
        cmocka_unit_test(a_straight_jump_lands_on_the_same_spot),
        cmocka_unit_test(a_hook_or_a_long_fall_hands_over_to_the_world_without_a_jolt),
        cmocka_unit_test(no_spin_is_left_after_stepping_off),
        cmocka_unit_test(landing_on_a_lift_does_not_bounce),
        cmocka_unit_test(a_tilting_platform_carries_a_rider_upright_until_it_is_too_steep),
        cmocka_unit_test(a_thin_fast_blade_misses_nobody_and_touches_nobody_early),
        cmocka_unit_test(a_slow_wall_pushes_evenly),
        cmocka_unit_test(a_squeezed_player_comes_out_on_their_own_side_of_the_wall),
        cmocka_unit_test(a_swing_under_a_shuttle_is_a_swing_under_a_beam),
        cmocka_unit_test(a_turntable_is_hooked_from_another),
        cmocka_unit_test(a_fall_is_ballistic_once_the_platform_is_no_longer_beneath),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
