// Driven platforms, and what they do to players.
#include "support/check.h"

#include "math/hash.h"
#include "mechanics/drive.h"
#include "mechanics/rope.h"
#include "mechanics/walk.h"
#include "simulation/command.h"
#include "support/arena.h"

static Arena arena;

static void start(Vec3 from, Vec3 to, Vec3 size) {
    source_add_floor(&arena.source);
    PlatformSource *platform = source_add_platform(&arena.source, from, size);
    source_set_path(platform, to, 0);
    platform->driven = true;
    arena_start(&arena, 60);
}

static void finish(void) {
    arena_free(&arena);
    arena = (Arena){0};
}

static bool drive(double share, double seconds, uint32_t warning) {
    Command command = command_order(arena.world->ruleset, &DRIVE_MECHANIC, 0,
                                    drive_order(arena.level->platforms, share, seconds, warning));
    return command_apply(arena.world, &command);
}

static Vec3 place(void) {
    return platform_pose(arena.level->platforms, world_moment(arena.world, 0)).position;
}

TEST(it_rests_until_its_announced_tick_and_then_carries_its_rider_evenly) {
    start(vec3(0, 1, 0), vec3(8, 7, 0), vec3(4, 0.4, 4));
    Player *rider = arena_stand_player(&arena, vec3(0, 1.2, 0));
    assert_true(drive(0.5, 1, 12));
    for (int tick = 1; tick < 100; tick++) {
        assert_false(drive(0.5, 1, 12));
        arena_step(&arena, 1);
        Vec3 expected = vec3_lerp(vec3(0, 1, 0), vec3(4, 4, 0), clamp((tick - 12) / 60.0, 0, 1));
        assert_vec3_near(place(), expected, 1e-9);
        assert_vec3_near(arena_position(&arena, &rider->entity),
                         vec3_add(expected, vec3(0, 0.2 + STANDING_HEIGHT, 0)), 1e-3);
    }
    finish();
}

TEST(it_never_jumps_however_often_it_is_sent_elsewhere) {
    start(vec3(0, 1, 0), vec3(0, 11, 0), vec3(4, 0.4, 4));
    Random random = {3};
    for (int tick = 0; tick < 5000; tick++) {
        Vec3 before = place();
        for (uint32_t orders = random_below(&random, tick / 500 % 2 ? 3 : 40); orders > 0 && orders < 3;
             orders--)
            drive(random_between(&random, 0, 1), random_between(&random, 1, 2), random_below(&random, 30));
        arena_step(&arena, 1);
        assert_between(vec3_distance(before, place()), 0, 10.0 / 60 + 1e-4);
    }
    drive(1, 0, 0);
    arena_step(&arena, 32);
    assert_near(place().y, 11, 0);
    finish();
}

TEST(a_door_pushes_and_then_squeezes) {
    source_add_box(&arena.source, vec3(4.5, 2, 0), vec3(1, 4, 4));
    start(vec3(-3, 2, 0), vec3(3, 2, 0), vec3(2, 4, 4));
    Player *player = arena_stand_player(&arena, VEC3_ZERO);
    drive(1, 2, 0);
    arena_step(&arena, 80);
    assert_near(arena_position(&arena, &player->entity).x, place().x + 1.4, 0.03);
    arena_step(&arena, 60);
    assert_int_equal(arena_count_events(&arena, &EVENT_SQUEEZED), 1);
    assert_string_equal(arena_last_event(&arena, &EVENT_HURT)->name, "squeeze");
    finish();
}

TEST(it_hoists_one_who_hangs_from_it) {
    start(vec3(0, 8, 0), vec3(0, 18, 0), vec3(2, 0.4, 2));
    Player *player = arena_stand_player(&arena, VEC3_ZERO);
    arena_hook(&arena, player, 0, vec3(0, 7.8, 0));
    drive(1, 5, 0);
    arena_step(&arena, 420);
    assert_near(arena_position(&arena, &player->entity).y, STANDING_HEIGHT + 10, 0.05);
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_rests_until_its_announced_tick_and_then_carries_its_rider_evenly),
        cmocka_unit_test(it_never_jumps_however_often_it_is_sent_elsewhere),
        cmocka_unit_test(a_door_pushes_and_then_squeezes),
        cmocka_unit_test(it_hoists_one_who_hangs_from_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
