// Players who block and hook each other.
#include "support/check.h"

#include "math/hash.h"
#include "mechanics/rope.h"
#include "mechanics/walk.h"
#include "support/arena.h"

static Arena arena;

static void start(bool has_floor) {
    if (has_floor) source_add_floor(&arena.source);
    arena_start(&arena, 60);
    arena.world->tuning.body.solid = arena.world->tuning.body.hookable = 1;
    if (!has_floor) arena.world->tuning.gravity = 0;
}

static void finish(void) {
    arena_free(&arena);
    arena = (Arena){0};
}

static double apart(const Player *a, const Player *b) {
    return vec3_distance(arena_position(&arena, &a->entity), arena_position(&arena, &b->entity));
}

static void hook(const Player *holder, const Player *other) {
    Vec3 from = holder->entity.position, to = other->entity.position;
    arena_input(&arena, holder)->aim = aim_toward(vec3_sub(to, from));
    arena_press(&arena, holder, BUTTON_HOOK);
    arena_input(&arena, holder)->claims[0].request = CLAIM_BY_AIM;
    arena_step(&arena, 1);
    assert_int_equal(player_ropes(arena.world, holder)->body, other->entity.id);
}

TEST(a_rope_between_players_keeps_momentum_whoever_holds_it) {
    for (int holder = 0; holder < 2; holder++) {
        start(false);
        Player *players[] = {arena_add_player(&arena, VEC3_ZERO), arena_add_player(&arena, vec3(0, 0, -10))};
        arena_step(&arena, 1);
        hook(players[holder], players[!holder]);
        players[0]->entity.velocity = vec3(6, 2, 9);
        for (int tick = 0; tick < 600; tick++) {
            if (tick == 300) arena_press(&arena, players[holder], BUTTON_REEL_IN);
            if (tick == 330) arena_input(&arena, players[holder])->held = BUTTON_HOOK;
            arena_step(&arena, 1);
            assert_vec3_near(vec3_add(players[0]->entity.velocity, players[1]->entity.velocity),
                             vec3(6, 2, 9), 1e-9);
            assert_between(apart(players[0], players[1]), 0.8,
                           player_ropes(arena.world, players[holder])->length + 0.2);
        }
        assert_near(player_ropes(arena.world, players[holder])->length, 6, 0.01);
        assert_true(player_ropes(arena.world, players[holder])->attached);
        finish();
    }
}

TEST(walking_away_drags_one_who_stands_idle) {
    start(true);
    Player *holder = arena_stand_player(&arena, VEC3_ZERO),
           *other = arena_stand_player(&arena, vec3(0, 0, -5));
    hook(holder, other);
    arena_walk(&arena, holder, vec3(0, 0, 1));
    arena_step(&arena, 180);
    assert_between(other->entity.position.z, 0, 20);
    assert_near(apart(holder, other), 5, 0.2);
    finish();
}

TEST(a_rope_lets_go_of_one_who_dies) {
    start(true);
    Player *holder = arena_stand_player(&arena, VEC3_ZERO),
           *other = arena_stand_player(&arena, vec3(0, 0, -5));
    hook(holder, other);
    world_hurt(arena.world, &other->entity, (Wound){100, "test"});
    arena_step(&arena, 1);
    assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_ANCHOR_GONE);
    finish();
}

TEST(those_who_start_on_one_spot_come_apart) {
    start(true);
    Player *players[ARENA_PLAYERS_MAX];
    for (int i = 0; i < ARENA_PLAYERS_MAX; i++)
        players[i] = arena_add_player(&arena, vec3(0, STANDING_HEIGHT, 0));
    arena_step(&arena, 90);
    for (int i = 0; i < ARENA_PLAYERS_MAX * ARENA_PLAYERS_MAX; i++)
        if (i / ARENA_PLAYERS_MAX != i % ARENA_PLAYERS_MAX)
            assert_between(apart(players[i / ARENA_PLAYERS_MAX], players[i % ARENA_PLAYERS_MAX]), 0.76, 2);
    finish();
}

TEST(nobody_passes_through_another_at_speed_or_stays_on_a_head) {
    start(true);
    Player *below = arena_stand_player(&arena, VEC3_ZERO), *above = arena_add_player(&arena, vec3(0, 10, 0));
    for (int tick = 0; tick < 240; tick++) {
        arena_step(&arena, 1);
        assert_between(apart(above, below), 0.76, 20);
    }
    assert_true(player_walker(arena.world, above)->grounded);
    finish();
    start(false);
    Player *a = arena_add_player(&arena, VEC3_ZERO), *b = arena_add_player(&arena, vec3(0, 0, -20));
    arena_step(&arena, 1);
    b->entity.velocity = vec3_negate(a->entity.velocity = vec3(0, 0, -80));
    arena_step(&arena, 30);
    assert_near(a->entity.position.z - b->entity.position.z, 0.8, 0.03);
    finish();
}

TEST(nobody_is_pushed_or_pulled_out_of_a_small_room) {
    for (int wall = 0; wall < 4; wall++)
        source_add_box(&arena.source, wall < 2 ? vec3(2.4 * wall - 1.2, 5, 0) : vec3(0, 5, 2.4 * wall - 6),
                       wall < 2 ? vec3(0.01, 10, 3) : vec3(3, 10, 0.01));
    source_add_box(&arena.source, vec3(0, 4, 0), vec3(3, 0.01, 3));
    start(true);
    rope_tuning(&arena.world->tuning)->min_length = 0.5;
    for (int i = 0; i < ARENA_PLAYERS_MAX; i++)
        arena_add_player(&arena, vec3(0, STANDING_HEIGHT, 0));
    Random random = {7};
    for (int tick = 0; tick < 6000; tick++) {
        for (Input *input = arena.inputs; input < arena.inputs + ARENA_PLAYERS_MAX; input++) {
            if (random_below(&random, 20)) continue;
            uint32_t buttons = random_below(&random, 16) & (BUTTON_JUMP | BUTTON_HOOK | BUTTON_REEL_IN);
            *input = (Input){buttons,
                             buttons,
                             aim_from_degrees(random_between(&random, -180, 180), 0),
                             {0, AXIS_STEPS},
                             .claims[0].request = CLAIM_BY_AIM};
        }
        arena_step(&arena, 1);
        FOR_EACH_ENTITY (player, arena.world, KIND_PLAYER) {
            assert_between(max_of(fabs(player->position.x), fabs(player->position.z)), 0, 0.8);
            assert_true(player->position.y > 0.89 && player->teleports == 1);
        }
    }
    finish();
}

TEST(one_players_own_setting_decides_for_all_whom_they_meet) {
    for (int is_world_solid = 0; is_world_solid < 2; is_world_solid++) {
        start(true);
        arena.world->tuning.body.solid = is_world_solid;
        Player *walker = arena_stand_player(&arena, VEC3_ZERO),
               *other = arena_stand_player(&arena, vec3(0, 0, -3));
        PlayerTuning own = {0};
        player_tuning_add(&own, ruleset_key(arena.world->ruleset, "body.solid"), !is_world_solid);
        player_set_tuning(arena.world, other, &own);
        arena_walk(&arena, walker, vec3(0, 0, -1));
        arena_step(&arena, 60);
        assert_int_equal(walker->entity.position.z < -5, is_world_solid);
        assert_near(other->entity.position.z, -3, 0);
        finish();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rope_between_players_keeps_momentum_whoever_holds_it),
        cmocka_unit_test(walking_away_drags_one_who_stands_idle),
        cmocka_unit_test(a_rope_lets_go_of_one_who_dies),
        cmocka_unit_test(those_who_start_on_one_spot_come_apart),
        cmocka_unit_test(nobody_passes_through_another_at_speed_or_stays_on_a_head),
        cmocka_unit_test(nobody_is_pushed_or_pulled_out_of_a_small_room),
        cmocka_unit_test(one_players_own_setting_decides_for_all_whom_they_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
