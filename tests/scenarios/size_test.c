// Players of other sizes than the usual, and crouching.
#include "support/check.h"

#include "mechanics/gun.h"
#include "mechanics/rope.h"
#include "movement/stature.h"
#include "support/stage.h"

static Arena arena;

static void set_size(World *world, Player *player, double radius, double height) {
    PlayerTuning own = {0};
    assert_true(player_tuning_add(&own, ruleset_key(world->ruleset, "body.radius"), radius));
    assert_true(player_tuning_add(&own, ruleset_key(world->ruleset, "body.height"), height));
    player_set_tuning(world, player, &own);
}

static double feet_of(const Player *player) {
    return arena_position(&arena, &player->entity).y - player_height(player) / 2;
}

TEST(the_feet_stay_put_and_a_wall_stops_the_true_radius) {
    static const double SIZES[][2] = {{0.1, 0.2}, {0.25, 1}, {1, 3}, {3, 12}};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        source_add_floor(&arena.source);
        source_add_box(&arena.source, vec3(11, 20, 0), vec3(2, 40, 40));
        arena_start(&arena, 60);
        Player *player = arena_stand_player(&arena, VEC3_ZERO);
        set_size(arena.world, player, SIZES[i][0], SIZES[i][1]);
        arena_step(&arena, 1);
        assert_near(player_height(player), SIZES[i][1], 0);
        assert_near(feet_of(player), 0, 0.01);
        arena_walk(&arena, player, vec3(1, 0, 0));
        arena_step(&arena, 180);
        assert_near(player->entity.position.x, 10 - SIZES[i][0], 0.01);
        assert_near(feet_of(player), 0, 0.01);
        arena_free(&arena);
    }
}

TEST(a_crouch_passes_under_a_beam_and_ends_only_beyond_it) {
    source_add_floor(&arena.source);
    source_add_box(&arena.source, vec3(5, 1.7, 0), vec3(4, 1, 20)); // from x = 3 to 7, with 1.2 m beneath
    arena_start(&arena, 60);
    Player *player = arena_stand_player(&arena, VEC3_ZERO);
    arena_walk(&arena, player, vec3(1, 0, 0));
    arena_step(&arena, 60);
    assert_near(player->entity.position.x, 3 - PLAYER_RADIUS, 0.01);
    player_set_height(arena.world, player, &arena.world->tuning, 1);
    arena_step(&arena, 20);
    player_set_height(arena.world, player, &arena.world->tuning, 0);
    for (; player->entity.position.x < 7; arena_step(&arena, 1))
        assert_near(player_height(player), 1, 0);
    arena_step(&arena, 10);
    assert_near(player_height(player), PLAYER_HEIGHT, 0);
    assert_near(feet_of(player), 0, 0.01);
    arena_free(&arena);
}

TEST(a_giant_who_spawns_under_a_roof_grows_outside) {
    source_add_floor(&arena.source);
    source_add_box(&arena.source, vec3(0, 3, 0), vec3(6, 0.1, 6));
    source_place(&arena.source, NULL, vec3(0, STANDING_HEIGHT, 0), 0, 0);
    arena_start(&arena, 60);
    arena.world->tuning.body.height = 6;
    Player *player = world_add_player(arena.world);
    arena_step(&arena, 10);
    assert_near(player_height(player), PLAYER_HEIGHT, 0);
    arena_walk(&arena, player, vec3(1, 0, 0));
    arena_step(&arena, 60);
    assert_near(player_height(player), 6, 0);
    assert_near(feet_of(player), 0, 0.01);
    arena_free(&arena);
}

TEST(a_shot_meets_the_true_capsule) {
    static const struct {
        double radius, height, x, y;
        bool hits;
    } CASES[] = {{0.4, 1, 0, 1.3, false},  {0.4, 1, 0, 0.9, true}, {0.4, 4, 0, 3.9, true},
                 {0.4, 4, 0, 4.2, false},  {2, 6, 1.9, 3, true},   {2, 6, 2.2, 3, false},
                 {0.1, 1, 0.2, 0.5, false}};

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        source_add_floor(&arena.source);
        arena_start(&arena, 60);
        set_size(arena.world, arena_stand_player(&arena, VEC3_ZERO), CASES[i].radius, CASES[i].height);
        arena_step(&arena, 5);
        bullet_spawn(arena.world, vec3(CASES[i].x, CASES[i].y, 30), vec3(0, 0, -500),
                     &(Weapon){.damage = 10, .lifetime = 1, .collision = COLLISION_CONTINUOUS_DYNAMIC});
        arena_step(&arena, 10);
        assert_int_equal(arena_count_events(&arena, &EVENT_HURT), CASES[i].hits);
        arena_free(&arena);
    }
}

TEST(a_rope_reels_a_giant_up_to_the_ceiling_and_no_further) {
    source_add_floor(&arena.source);
    source_add_box(&arena.source, vec3(0, 20.5, 0), vec3(40, 1, 40));
    arena_start(&arena, 60);
    Player *player = arena_stand_player(&arena, VEC3_ZERO);
    set_size(arena.world, player, 1, 8);
    arena_step(&arena, 5);
    arena_hook(&arena, player, 0, vec3(0, 20, 0));
    arena_press(&arena, player, BUTTON_REEL_IN);
    arena_step(&arena, 300);
    assert_true(player_ropes(arena.world, player)->attached);
    assert_near(player->entity.position.y + 4, 20 - (3 - PLAYER_HEIGHT / 2), 0.02); // as for anyone
    assert_near(player_ropes(arena.world, player)->length, 20 - player->entity.position.y, 0.05);
    arena_free(&arena);
}

TEST(one_who_hangs_changes_size_about_the_end_of_the_rope) {
    source_add_floor(&arena.source);
    source_add_box(&arena.source, vec3(0, 20.5, 0), vec3(40, 1, 40));
    arena_start(&arena, 60);
    Player *player = arena_stand_player(&arena, VEC3_ZERO);
    arena_hook(&arena, player, 0, vec3(0, 20, 0));
    arena_press(&arena, player, BUTTON_REEL_IN);
    arena_step(&arena, 40);
    arena_input(&arena, player)->held &= ~(uint32_t)BUTTON_REEL_IN;
    arena_step(&arena, 60);
    double centre = player->entity.position.y, heights[] = {0.8, 3};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        set_size(arena.world, player, 0.4, heights[i]);
        arena_step(&arena, 1);
        assert_near(player_height(player), heights[i], 0);
        assert_near(player->entity.position.y, centre, 1e-3);
    }
    arena_free(&arena);
}

// The shooter fires at a head that has since ducked, and later at where it was.
TEST(rewind_has_the_size_that_the_shooter_saw) {
    LevelSource source = {0};
    source_add_floor(&source);
    stage_spawn(&source, VEC3_ZERO);
    stage_spawn(&source, vec3(0, 0, -6));
    FakeMatch *match = stage_open(&source, NULL, link_of(200, 0, 0), 2);
    Guest *shooter = match->guests;
    Player *target = guest_player(shooter + 1);
    guest_aim_at(shooter, vec3(0, 1.6, -6));
    set_size(match->world, target, 0.4, 1);
    stage_hold(shooter, GN_BUTTON_FIRE, 0, 0.02);
    stage_hold(shooter, 0, 0, 1);
    assert_int_equal(target->health, 80);
    gn_body seen = {sizeof seen};
    assert_true(gn_client_get_body(shooter->client, target->entity.id, &seen));
    assert_near(seen.half_size.y, 0.5, 0.002);
    stage_hold(shooter, GN_BUTTON_FIRE, 0, 0.02);
    stage_hold(shooter, 0, 0, 1);
    assert_int_equal(target->health, 80);
    fake_match_destroy(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_feet_stay_put_and_a_wall_stops_the_true_radius),
        cmocka_unit_test(a_crouch_passes_under_a_beam_and_ends_only_beyond_it),
        cmocka_unit_test(a_giant_who_spawns_under_a_roof_grows_outside),
        cmocka_unit_test(a_shot_meets_the_true_capsule),
        cmocka_unit_test(a_rope_reels_a_giant_up_to_the_ceiling_and_no_further),
        cmocka_unit_test(one_who_hangs_changes_size_about_the_end_of_the_rope),
        cmocka_unit_test(rewind_has_the_size_that_the_shooter_saw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
