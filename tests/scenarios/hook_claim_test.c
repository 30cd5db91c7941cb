// What the server makes of hook claims, and what aim assist offers.
#include <string.h>

#include "support/check.h"

#include "mechanics/crate.h"
#include "mechanics/rope.h"
#include "support/arena.h"
#include "support/oracle.h"
#include "world/history.h"

static const Vec3 ON_WALL = {0, 20, -30};

static Arena arena;
static History history;

// A long wall to the north with an unhookable panel and a screen before it, and a shuttle to the south.
static Player *start(Vec3 velocity) {
    arena_free(&arena);
    history_free(&history);
    source_add_box(&arena.source, vec3(0, 20, -30.5), vec3(400, 40, 1));
    source_add_box(&arena.source, vec3(-20, 20, -29.5), vec3(6, 6, 1))->surface = SURFACE_UNHOOKABLE;
    source_add_box(&arena.source, vec3(15, 20, -15), vec3(10, 40, 0.01));
    source_set_path(source_add_platform(&arena.source, vec3(0, 20, 31), vec3(2, 2, 2)), vec3(100, 20, 31),
                    20);
    arena_start(&arena, 60);
    arena.world->tuning.gravity = 0;
    Player *player = arena_add_player(&arena, vec3(0, 20, 0));
    player->entity.velocity = velocity;
    assert_true(history_init(&history, arena.world, 64));
    return player;
}

static void step(uint32_t ticks) {
    for (; ticks > 0; ticks--) {
        arena_step(&arena, 1);
        history_record(&history);
    }
}

// Steps the press that is waiting. A refused one must leave the player as if it had never been made.
static Reason verdict(Player *player) {
    Player *twin = arena_add_player(&arena, VEC3_ZERO);
    EntityId id = twin->entity.id;
    memcpy(twin, player, world_size_of(arena.world, &player->entity));
    twin->entity.id = id;
    *arena_input(&arena, twin) = input_repeat(arena_input(&arena, player));
    arena.event_count = 0;
    step(1);
    world_remove(arena.world, &twin->entity);
    const Event *refusal = arena_last_event(&arena, &EVENT_HOOK_REFUSED);
    if (!refusal) {
        assert_int_equal(arena_count_events(&arena, &EVENT_HOOK_ATTACHED), 1);
        return REASON_NONE;
    }
    assert_int_equal(arena.event_count, 1);
    ropes_of(twin)[0].presses++; // it numbers the event
    assert_null(layout_first_difference(arena.world->pools[KIND_PLAYER].layout, player, twin));
    return refusal->reason;
}

static Reason verdict_on(Vec3 point) {
    Player *player = start(vec3(1, 2, 3));
    arena_hook(&arena, player, 0, point);
    return verdict(player);
}

TEST(a_false_point_is_refused_with_its_own_reason) {
    assert_int_equal(verdict_on(ON_WALL), REASON_NONE);
    assert_int_equal(verdict_on(vec3(-51.9, 20, -30)), REASON_NONE);
    assert_int_equal(verdict_on(vec3(-52, 20, -30)), REASON_OUT_OF_RANGE);
    assert_int_equal(verdict_on(vec3(0, 20, -29.96)), REASON_NONE);
    assert_int_equal(verdict_on(vec3(0, 20, -30.04)), REASON_NONE);
    assert_int_equal(verdict_on(vec3(0, 20, -29.94)), REASON_NO_SURFACE);
    assert_int_equal(verdict_on(vec3(0, 20, -30.5)), REASON_NO_SURFACE);
    assert_int_equal(verdict_on(vec3(-20, 20, -29)), REASON_NOT_HOOKABLE);
    assert_int_equal(verdict_on(vec3(30, 20, -30)), REASON_OBSTRUCTED);
    assert_int_equal(verdict_on(vec3(0, 20, -31)), REASON_OBSTRUCTED);
}

TEST(a_false_aim_length_or_body_is_refused_with_its_own_reason) {
    const struct {
        double aim, length;
        EntityId body;
        Reason reason;
    } cases[] = {
        {14.9, 30, 0, REASON_NONE},
        {15.1, 30, 0, REASON_OUTSIDE_AIM},
        {180, 30, 0, REASON_OUTSIDE_AIM},
        {0, 29.6, 0, REASON_NONE},
        {0, 29.4, 0, REASON_BAD_LENGTH},
        {0, 30.6, 0, REASON_BAD_LENGTH},
        {0, -2e6, 0, REASON_BAD_LENGTH},
        {0, 30, platform_id(7), REASON_NO_SURFACE},
        {0, 30, entity_id(KIND_PLAYER, 0, 1), REASON_NO_SURFACE},
        {0, 30, UINT32_MAX, REASON_NO_SURFACE},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Player *player = start(VEC3_ZERO);
        arena_hook(&arena, player, 0, ON_WALL);
        Input *input = arena_input(&arena, player);
        input->aim = aim_from_degrees(cases[i].aim, 0);
        input->claims[0].length = round_to_int(cases[i].length * GRID_STEPS);
        input->claims[0].body = cases[i].body;
        assert_int_equal(verdict(player), cases[i].reason);
        if (!cases[i].reason) assert_near(ropes_of(player)[0].length, 30, 0); // never the claimed length
    }
}

TEST(a_hand_waits_out_its_cooldown_and_a_refusal_keeps_the_rope_that_it_holds) {
    Player *player = start(VEC3_ZERO);
    arena_hook(&arena, player, 0, ON_WALL);
    step(30);
    arena_hook(&arena, player, 0, ON_WALL);
    assert_int_equal(verdict(player), REASON_COOLDOWN);
    assert_true(ropes_of(player)[0].attached);
    arena_input(&arena, player)->held = 0;
    step(1);
    for (int tick = 1; tick <= 18; tick++) {
        arena_hook(&arena, player, 0, ON_WALL);
        assert_int_equal(verdict(player), tick < 18 ? REASON_COOLDOWN : REASON_NONE);
    }
}

// The press as a client makes it, inside the tick. The step fills in the claim, but is not given the press.
static Input press_in_next_tick(const Player *player, Vec3 point, uint16_t view_lag) {
    Input inputs[ARENA_PLAYERS_MAX] = {0}, *input = &inputs[id_index(player->entity.id)];
    *input = (Input){.aim = aim_toward(vec3_sub(point, arena_position(&arena, &player->entity))),
                     .view_lag = view_lag,
                     .claims = {{.request = CLAIM_AT_POINT, .point = grid_from_vec3(point)}}};
    world_step(arena.world, inputs);
    history_record(&history);
    assert_true(input->claims[0].made);
    input->held = input->pressed = BUTTON_HOOK;
    return *input;
}

static void deliver(const Player *player, Input input, uint16_t late_ticks) {
    input.claims[0].late_ticks = late_ticks;
    input.claims[0].late_aim = input.aim;
    input.claims[0].late_view_lag = input.view_lag;
    input.aim = aim_from_degrees(90, -80);
    input.view_lag = 0;
    *arena_input(&arena, player) = input;
}

TEST(a_late_claim_is_judged_at_its_own_tick_and_attaches_at_the_current_distance) {
    for (uint16_t stamp = 20; stamp <= 30; stamp += 10) {
        Player *player = start(vec3(0, 0, 6));
        rope_tuning(&arena.world->tuning)->max_length = 32;
        rope_tuning(&arena.world->tuning)->obstruction = OBSTRUCTION_IGNORE;
        step(10);
        Input input = press_in_next_tick(player, ON_WALL, 0);
        step(29);
        deliver(player, input, stamp);
        assert_int_equal(verdict(player), stamp == 30 ? REASON_NONE : REASON_BAD_LENGTH);
        if (stamp != 30) continue;
        for (int tick = 1; tick < 30; tick++, step(1)) // the excess reels in
            assert_near(ropes_of(player)[0].length, fmax(34 - 8.0 * tick / 60, 32), 1e-9);
        assert_near(player->entity.position.z, 2, 1e-6);
    }
}

TEST(a_late_claim_on_a_platform_finds_it_where_it_was) {
    Player *player = start(VEC3_ZERO);
    step(5);
    Input input = press_in_next_tick(player, vec3(2, 20, 30), 0);
    step(44);
    deliver(player, input, 45);
    assert_int_equal(verdict(player), REASON_NONE);
    assert_vec3_near(arena_last_event(&arena, &EVENT_HOOK_ATTACHED)->point, vec3(17, 20, 30), 0.001);
    assert_near(ropes_of(player)[0].length, hypot(17 - 20 / 60.0, 30), 0.001); // as the tick began
}

TEST(a_body_that_someone_else_moves_is_judged_as_it_was_seen) {
    for (int honest = 0; honest < 2; honest++) {
        Player *player = start(VEC3_ZERO), *owner = arena_add_player(&arena, vec3(0, 90, 0));
        Crate *crate = crate_spawn(arena.world, &(Placement){{-10, 20, 10.5}, 0, {1, 1, 1}});
        crate->entity.velocity.x = 30;
        entity_claim(arena.world, &crate->entity, owner->entity.id, true);
        step(31);
        // It was straight ahead on tick 20, and this is tick 32.
        *arena_input(&arena, player) = (Input){
            .held = BUTTON_HOOK,
            .pressed = BUTTON_HOOK,
            .aim = aim_from_degrees(180, 0),
            .view_lag = honest ? 12 * LAG_STEPS : 0,
            .claims = {{true, .body = crate->entity.id, {0, 0, -512}, 10 * 1024}},
        };
        assert_int_equal(verdict(player), honest ? REASON_NONE : REASON_OUTSIDE_AIM);
        if (honest) assert_near(ropes_of(player)[0].length, hypot(5.5, 10), 1e-9);
    }
}

TEST(aim_assist_prefers_the_centre_and_keeps_to_its_cone) {
    Player *player = start(VEC3_ZERO);
    Vec3 point;
    assert_true(hook_claim_assisted(arena.world, rope_tuning(&arena.world->tuning), player,
                                    aim_from_degrees(0, 0), 0, &point)
                    .made);
    assert_vec3_near(point, ON_WALL, 1e-9);
    double top = atan2(20, 30) * 180 / M_PI, cone = rope_tuning(&arena.world->tuning)->assist_cone;
    for (int over = 1; over <= 8; over++) {
        Aim aim = aim_from_degrees(0, top + over - 0.1);
        assert_int_equal(
            hook_claim_assisted(arena.world, rope_tuning(&arena.world->tuning), player, aim, 0, &point).made,
            over <= cone);
        double off = acos(vec3_dot(vec3_normalize(vec3_sub(point, vec3(0, 20, 0))), aim_direction(aim)));
        if (over <= cone) assert_between(off * 180 / M_PI, over - 0.11, over + cone / 3);
    }
    assert_true(hook_claim_assisted(arena.world, rope_tuning(&arena.world->tuning), player,
                                    aim_toward(vec3(-20, 0, -29)), 0, &point)
                    .made);
    assert_near(point.z, -30, 1e-9); // beside the panel that cannot be hooked
}

TEST(whatever_aim_assist_offers_is_accepted) {
    Player *player = start(VEC3_ZERO);
    Random random = {1};
    int offers = 0;
    for (int i = 0; i < 20000; i++) {
        player->entity.position = vec3_add(vec3(0, 20, 0), random_vec3(&random, 28));
        Input input = {.aim = aim_toward(random_vec3(&random, 1))};
        input.claims[0] =
            hook_claim_assisted(arena.world, rope_tuning(&arena.world->tuning), player, input.aim, 0, NULL);
        if (!input.claims[0].made) continue;
        assert_int_equal(hook_claim_check(arena.world, rope_tuning(&arena.world->tuning), player, 0, &input),
                         REASON_NONE);
        offers++;
    }
    assert_between(offers, 2000, 20000);
}

// The pole is upright and 40 m away, and the aim passes it by `miss` degrees at the height of its middle.
TEST(aim_assist_finds_a_thin_pole_anywhere_in_its_cone) {
    Random random = {1};
    for (int i = 0; i < 600; i++) {
        arena_free(&arena);
        double yaw = random_between(&random, -180, 180), miss = random_between(&random, -6.5, 6.5);
        double width = i % 4 ? 0.05 : 0.004;
        Vec3 centre = vec3_scale(vec3_from_aim(yaw, 0), 40), size = {width, i % 2 ? 30 : width, width};
        if (i % 3 == 0) source_add_platform(&arena.source, centre, size);
        if (i % 3 != 0) source_add_box(&arena.source, centre, size)->rotation.y = i;
        // A wall that is farther from the aim, or one that cannot be hooked, must not hide it.
        SolidBox *wall =
            source_add_box(&arena.source, vec3_scale(vec3_from_aim(yaw + miss, 0), 50), vec3(20, 20, 1));
        wall->rotation.y = yaw + miss;
        wall->surface = i % 5 ? SURFACE_UNHOOKABLE : 0;
        if (i % 5 == 0) wall->position.y = 10 + 50 * tan((fabs(miss) + 0.3) * M_PI / 180);
        arena_start(&arena, 60);
        Player *player = arena_add_player(&arena, VEC3_ZERO);
        arena.world->tuning.gravity = 0;
        arena_step(&arena, 20);
        Input input = {.aim = aim_from_degrees(yaw + miss, 0)};
        Vec3 point;
        input.claims[0] =
            hook_claim_assisted(arena.world, rope_tuning(&arena.world->tuning), player, input.aim, 0, &point);
        if (fabs(fabs(miss) - 6) < 0.1) continue;
        assert_int_equal(input.claims[0].made, fabs(miss) < 6);
        if (!input.claims[0].made) continue;
        assert_vec3_near(point, centre, 0.06);
        assert_int_equal(hook_claim_check(arena.world, rope_tuning(&arena.world->tuning), player, 0, &input),
                         REASON_NONE);
    }
}

TEST(aim_assist_finds_the_part_of_a_pole_that_shows_above_a_screen) {
    arena_free(&arena);
    source_add_box(&arena.source, vec3(1, 0, -40), vec3(0.05, 30, 0.05));
    source_add_box(&arena.source, vec3(0, -9, -20), vec3(20, 20, 0.1))->surface = SURFACE_UNHOOKABLE;
    arena_start(&arena, 60);
    Vec3 point;
    assert_true(hook_claim_assisted(arena.world, rope_tuning(&arena.world->tuning),
                                    arena_add_player(&arena, VEC3_ZERO), (Aim){0}, 0, &point)
                    .made);
    assert_vec3_near(point, vec3(1, 2.3, -40), 0.31);
}

TEST(aim_assist_hooks_a_beam_that_is_seen_end_on) {
    Random random = {1};
    for (int i = 0; i < 300; i++) {
        arena_free(&arena);
        Vec3 centre = {random_between(&random, 0.15, 0.18), random_between(&random, -0.2, 0.2),
                       random_between(&random, -55, -10)};
        source_add_box(&arena.source, centre, vec3(0.3, 0.3, 8))->rotation.x = i % 2 * 30;
        arena_start(&arena, 60);
        Player *player = arena_add_player(&arena, VEC3_ZERO);
        arena.world->tuning.gravity = 0;
        arena_step(&arena, 20);
        Input input = {0};
        input.claims[0] =
            hook_claim_assisted(arena.world, rope_tuning(&arena.world->tuning), player, input.aim, 0, NULL);
        assert_true(input.claims[0].made);
        assert_int_equal(hook_claim_check(arena.world, rope_tuning(&arena.world->tuning), player, 0, &input),
                         REASON_NONE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_false_point_is_refused_with_its_own_reason),
        cmocka_unit_test(a_false_aim_length_or_body_is_refused_with_its_own_reason),
        cmocka_unit_test(a_hand_waits_out_its_cooldown_and_a_refusal_keeps_the_rope_that_it_holds),
        cmocka_unit_test(a_late_claim_is_judged_at_its_own_tick_and_attaches_at_the_current_distance),
        cmocka_unit_test(a_late_claim_on_a_platform_finds_it_where_it_was),
        cmocka_unit_test(a_body_that_someone_else_moves_is_judged_as_it_was_seen),
        cmocka_unit_test(aim_assist_prefers_the_centre_and_keeps_to_its_cone),
        cmocka_unit_test(whatever_aim_assist_offers_is_accepted),
        cmocka_unit_test(aim_assist_finds_a_thin_pole_anywhere_in_its_cone),
        cmocka_unit_test(aim_assist_finds_the_part_of_a_pole_that_shows_above_a_screen),
        cmocka_unit_test(aim_assist_hooks_a_beam_that_is_seen_end_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
