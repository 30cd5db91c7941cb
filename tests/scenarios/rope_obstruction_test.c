// Something comes between a player and the anchor.
#include "support/check.h"

#include "support/arena.h"

static const Vec3 ANCHOR = {0, 100, 0};

static Arena arena;

// Galileo's pendulum: 20 m long, let go 4 m above the bottom, with a peg halfway down.
static Player *swing_at_peg(Obstruction mode, uint32_t rate, bool peg_is_platform) {
    arena_free(&arena);
    source_add_box(&arena.source, vec3(0, 100.5, 0), vec3(2, 1, 2));
    if (peg_is_platform)
        source_add_platform(&arena.source, vec3(-0.5, 90.25, 0), vec3(1, 0.5, 10));
    else
        source_add_box(&arena.source, vec3(-0.5, 90.25, 0), vec3(1, 0.5, 10));
    arena_start(&arena, rate);
    rope_tuning(&arena.world->tuning)->obstruction = (int32_t)mode;
    Player *player = arena_add_player(&arena, vec3(12, 84, 0));
    arena_hook(&arena, player, 0, ANCHOR);
    return player;
}

TEST(release_lets_go_after_the_grace_and_so_does_wrap_on_what_can_move) {
    for (int platform = 0; platform < 2; platform++) {
        Player *player = swing_at_peg(platform ? OBSTRUCTION_WRAP : OBSTRUCTION_RELEASE, 60, platform);
        rope_tuning(&arena.world->tuning)->obstruction_grace = 0.05;
        int blocked = 0;
        for (int tick = 0; tick < 200 && !arena_count_events(&arena, &EVENT_HOOK_RELEASED); tick++) {
            arena_step(&arena, 1);
            blocked += player->entity.position.x < 0;
        }
        assert_int_equal(blocked, 4);
        assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_OBSTRUCTED);
    }
}

TEST(ignore_swings_through_and_so_does_release_within_its_grace) {
    for (int ignore = 0; ignore < 2; ignore++) {
        Player *player = swing_at_peg(ignore ? OBSTRUCTION_IGNORE : OBSTRUCTION_RELEASE, 60, false);
        rope_tuning(&arena.world->tuning)->obstruction_grace = ignore ? 0 : 0.25;
        double farthest = 0;
        for (int tick = 0; tick < 900; tick++) {
            arena_step(&arena, 1);
            farthest = fmin(farthest, player->entity.position.x);
        }
        assert_true(ropes_of(player)[0].attached);
        assert_near(farthest, -12, 0.01);
    }
}

// The rope is on one side of the bar at one tick, and on the other at the next.
TEST(a_thin_bar_that_crosses_the_rope_between_ticks_counts) {
    const uint32_t rates[] = {20, 60, 128};
    for (int i = 0; i < 3 * 4 * 5; i++) {
        int kind = i / 3 % 4;
        Vec3 place = {-0.013 * i, 90, 0}, size = {0.002, 0.002, 10};
        arena_free(&arena);
        source_add_box(&arena.source, vec3(0, 100.5, 0), vec3(2, 1, 2));
        if (kind == 0) source_add_box(&arena.source, place, size)->rotation.y = i;
        if (kind == 1) source_add_platform(&arena.source, place, size);
        if (kind == 2)
            source_set_path(source_add_platform(&arena.source, vec3(place.x - 20, 90, 0), size),
                            vec3(90, 90, 0), 47);
        // This one misses, by a centimetre.
        if (kind == 3) source_add_box(&arena.source, vec3(place.x, 90, 5.01), size);
        arena_start(&arena, rates[i % 3]);
        rope_tuning(&arena.world->tuning)->obstruction_grace = 0;
        Player *player = arena_add_player(&arena, kind == 2 ? vec3(0, 80, 0) : vec3(12, 84, 0));
        arena_hook(&arena, player, 0, ANCHOR);
        arena_step(&arena, rates[i % 3] / 4);
        assert_true(ropes_of(player)[0].attached);
        arena_step(&arena, 2 * rates[i % 3]);
        assert_int_equal(ropes_of(player)[0].attached, kind == 3);
        if (kind != 3)
            assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_OBSTRUCTED);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(release_lets_go_after_the_grace_and_so_does_wrap_on_what_can_move),
        cmocka_unit_test(ignore_swings_through_and_so_does_release_within_its_grace),
        cmocka_unit_test(a_thin_bar_that_crosses_the_rope_between_ticks_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
