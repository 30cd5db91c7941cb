// Something comes between a player and the anchor.
#include "support/check.h"

#include "movement/rope.h"
#include "support/arena.h"
#include "support/oracle.h"

static const Vec3 ANCHOR = {0, 100, 0}, PEG_EDGE = {0, 90, 0};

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
    arena.world->tuning.rope.obstruction = (int32_t)mode;
    Player *player = arena_add_player(&arena, vec3(12, 84, 0));
    arena_hook(&arena, player, 0, ANCHOR);
    return player;
}

TEST(release_lets_go_after_the_grace_and_so_does_wrap_on_what_can_move) {
    for (int platform = 0; platform < 2; platform++) {
        Player *player = swing_at_peg(platform ? OBSTRUCTION_WRAP : OBSTRUCTION_RELEASE, 60, platform);
        arena.world->tuning.rope.obstruction_grace = 0.05;
        int blocked = 0;
        for (int tick = 0; tick < 200 && !arena_count_events(&arena, EVENT_HOOK_RELEASED); tick++) {
            arena_step(&arena, 1);
            blocked += player->entity.position.x < 0;
        }
        assert_int_equal(blocked, 4);
        assert_int_equal(arena_last_event(&arena, EVENT_HOOK_RELEASED)->reason, REASON_OBSTRUCTED);
    }
}

TEST(ignore_swings_through_and_so_does_release_within_its_grace) {
    for (int ignore = 0; ignore < 2; ignore++) {
        Player *player = swing_at_peg(ignore ? OBSTRUCTION_IGNORE : OBSTRUCTION_RELEASE, 60, false);
        arena.world->tuning.rope.obstruction_grace = ignore ? 0 : 0.25;
        double farthest = 0;
        for (int tick = 0; tick < 900; tick++) {
            arena_step(&arena, 1);
            farthest = fmin(farthest, player->entity.position.x);
        }
        assert_true(player->ropes[0].attached);
        assert_near(farthest, -12, 0.01);
    }
}

TEST(a_wrapped_pendulum_rises_to_the_height_that_it_fell_from) {
    const uint32_t rates[] = {20, 60, 128};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        Player *player = swing_at_peg(OBSTRUCTION_WRAP, rates[i], false);
        double highest[2] = {0, 0};
        for (uint32_t tick = 0; tick < 30 * rates[i]; tick++) {
            arena_step(&arena, 1);
            Vec3 position = player->entity.position;
            bool wrapped = position.x < 0;
            assert_int_equal(player->ropes[0].wrap_count > 0, wrapped);
            assert_near(vec3_distance(position, wrapped ? PEG_EDGE : ANCHOR), wrapped ? 10 : 20, 0.02);
            if (tick > 22 * rates[i]) highest[wrapped] = fmax(highest[wrapped], position.y);
        }
        assert_near(highest[0], 84, 0.1);
        assert_near(highest[1], 84, 0.1);
    }
}

// Without gravity, circling a square pillar from an anchor on its side.
static Player *circle_pillar(double width, double speed, uint32_t rate) {
    arena_free(&arena);
    source_add_box(&arena.source, VEC3_ZERO, vec3(width, 20, width));
    arena_start(&arena, rate);
    arena.world->tuning.rope.obstruction = OBSTRUCTION_WRAP;
    arena.world->tuning.gravity = 0;
    Player *player = arena_add_player(&arena, vec3(width / 2 + 25, 0, 0));
    player->entity.velocity = vec3(0, 0, speed);
    arena_hook(&arena, player, 0, vec3(width / 2, 0, 0));
    return player;
}

static void check_rope_is_clear(const Player *player, const Oracle *oracle, double width) {
    RopeLine line;
    rope_line(arena.world, &player->ropes[0], &line);
    for (uint32_t i = 1; i < line.count; i++)
        assert_vec3_near(vec3_abs(line.points[i]), vec3(width / 2, 0, width / 2), 0.002);
    Vec3 pivot = line.points[line.count - 1], position = player->entity.position;
    assert_near(line.wrapped_length + vec3_distance(pivot, position), 25, 0.2);
    assert_false(oracle_blocks(oracle, vec3_lerp(pivot, position, 0.02), position));
}

TEST(a_rope_wraps_on_eight_edges_and_lets_go_at_the_ninth) {
    for (int i = 0; i < 8; i++) {
        double width = i & 1 ? 2 : 0.3, speed = i & 2 ? 15 : 70;
        Player *player = circle_pillar(width, speed, i & 4 ? 60 : 20);
        Oracle oracle;
        oracle_build(&oracle, &arena.level->source.geometry);
        uint32_t wraps = 0;
        arena_step(&arena, 1);
        for (int tick = 0; tick < 3000 && player->ropes[0].attached; tick++) {
            check_rope_is_clear(player, &oracle, width);
            assert_between(player->ropes[0].wrap_count - wraps, 0, 1);
            wraps = player->ropes[0].wrap_count;
            arena_step(&arena, 1);
        }
        assert_int_equal(wraps, ROPE_WRAPS_MAX);
        assert_int_equal(arena_last_event(&arena, EVENT_HOOK_RELEASED)->reason, REASON_TOO_MANY_WRAPS);
        assert_near(vec3_length(player->entity.velocity), speed, 0.02 * speed);
        oracle_free(&oracle);
    }
}

TEST(tuning_lowers_the_count_of_wraps) {
    for (int32_t most = 0; most < 4; most++) {
        Player *player = circle_pillar(2, 15, 60);
        arena.world->tuning.rope.max_wraps = most;
        uint32_t wraps = 0;
        arena_step(&arena, 1);
        for (int tick = 0; tick < 3000 && player->ropes[0].attached; tick++) {
            wraps = player->ropes[0].wrap_count;
            arena_step(&arena, 1);
        }
        assert_int_equal(wraps, most);
        assert_int_equal(arena_last_event(&arena, EVENT_HOOK_RELEASED)->reason, REASON_TOO_MANY_WRAPS);
    }
}

TEST(a_rope_unwraps_on_the_way_back) {
    Player *player = circle_pillar(2, 20, 60);
    Oracle oracle;
    oracle_build(&oracle, &arena.level->source.geometry);
    uint32_t ticks = 0;
    for (; ticks < 3000 && player->ropes[0].wrap_count < 7; ticks++)
        arena_step(&arena, 1);
    player->entity.velocity = vec3_negate(player->entity.velocity);
    for (; ticks > 0; ticks--) {
        arena_step(&arena, 1);
        check_rope_is_clear(player, &oracle, 2);
    }
    assert_int_equal(player->ropes[0].wrap_count, 0);
    assert_vec3_near(player->entity.position, vec3(26, 0, 0), 0.2);
    oracle_free(&oracle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(release_lets_go_after_the_grace_and_so_does_wrap_on_what_can_move),
        cmocka_unit_test(ignore_swings_through_and_so_does_release_within_its_grace),
        cmocka_unit_test(a_wrapped_pendulum_rises_to_the_height_that_it_fell_from),
        cmocka_unit_test(a_rope_wraps_on_eight_edges_and_lets_go_at_the_ninth),
        cmocka_unit_test(tuning_lowers_the_count_of_wraps),
        cmocka_unit_test(a_rope_unwraps_on_the_way_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
