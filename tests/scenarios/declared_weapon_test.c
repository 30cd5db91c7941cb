// Weapons that a game declares, against closed forms.
#include "support/check.h"

#include <stdio.h>

#include "mechanics/aircraft.h"
#include "mechanics/gun.h"
#include "support/arena.h"
#include "support/games.h"

static Arena arena;

static Player *arm(const char *game) {
    arena.ruleset = game_of(game);
    source_add_floor(&arena.source);
    arena_start(&arena, 60);
    return arena_stand_player(&arena, VEC3_ZERO);
}

static void disarm(void) {
    Ruleset *game = (Ruleset *)arena.ruleset;
    arena_free(&arena);
    ruleset_destroy(game);
    arena = (Arena){0};
}

static void fire_once(const Player *player, Vec3 direction) {
    arena_input(&arena, player)->aim = aim_toward(direction);
    arena_press(&arena, player, BUTTON_FIRE);
    arena_step(&arena, 1);
    arena_input(&arena, player)->held = 0;
}

TEST(an_instant_shot_lands_in_its_own_tick_and_no_further_than_its_range) {
    for (int is_far = 0; is_far < 2; is_far++) {
        Player *player = arm("weapon('rifle', {damage = 12, range = 50})");
        Player *target = arena_stand_player(&arena, vec3(0, 0, is_far ? -50.5 : -50.3));
        fire_once(player, vec3(0, 0, -1));
        assert_int_equal(target->health, is_far ? 100 : 88);
        assert_null(world_next(arena.world, KIND_BULLET, 0));
        if (!is_far) assert_string_equal(arena_last_event(&arena, &EVENT_HURT)->name, "rifle");
        disarm();
    }
}

TEST(melee_reaches_wide_but_not_behind_or_through_a_wall) {
    static const struct {
        Vec3 feet;
        bool has_wall, hits;
    } CASES[] = {
        {{0.8, 0, -1.5}, false, true}, {{1, 0, -1.5}}, {{0, 0, 0.85}}, {{0, 0, -3}}, {{0, 0, -1}, true}};

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        if (CASES[i].has_wall) source_add_box(&arena.source, vec3(0, 1, -0.5), vec3(4, 4, 0.02));
        Player *player = arm("weapon('fists', {damage = 30, range = 2, radius = 0.5})");
        Player *target = arena_stand_player(&arena, CASES[i].feet);
        fire_once(player, vec3(0, 0, -1));
        assert_int_equal(target->health, CASES[i].hits ? 70 : 100);
        disarm();
    }
}

TEST(pellets_fill_their_cone_evenly) {
    source_add_box(&arena.source, vec3(0, 0, -4.5), vec3(50, 50, 1));
    Player *player = arm("weapon('shotgun', {rate = 60, pellets = 10, spread = 8})");
    for (int shot = 0; shot < 60; shot++)
        fire_once(player, vec3(0, 0, -1));
    uint32_t inner = 0, above = 0;
    for (const Event *event = arena.events; event < arena.events + arena.event_count; event++) {
        if (event->type != &EVENT_BULLET_HIT) continue;
        double degrees =
            atan(hypot(event->point.x, event->point.y - STANDING_HEIGHT) / 4) / RADIANS_PER_DEGREE;
        assert_between(degrees, 0, 8.001);
        inner += degrees < 4;
        above += event->point.y > STANDING_HEIGHT;
    }
    assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_HIT), 600);
    assert_in_range(inner, 120, 180);
    assert_in_range(above, 260, 340);
    disarm();
}

TEST(a_splash_fades_with_distance_and_spares_its_shooter_a_share) {
    Player *player = arm(
        "weapon('rocket', {speed = 36, splash = {radius = 5, damage = 80, push = 18, self_damage = 0.25}})");
    Player *near = arena_stand_player(&arena, vec3(3, 0, 0)),
           *beyond = arena_stand_player(&arena, vec3(-5, 0, 0));
    fire_once(player, vec3(0, -1, 0));
    arena_step(&arena, 2);
    double height = STANDING_HEIGHT - 0.12;
    assert_near(100 - player->health, 20 * (1 - height / 5), 0.5);
    assert_near(player->entity.velocity.y, 18 * (1 - height / 5), 0.01);
    assert_near(100 - near->health, 80 * (1 - hypot(3, height) / 5), 0.5);
    assert_int_equal(beyond->health, 100);
    disarm();
}

TEST(a_shot_that_meets_nothing_goes_off_at_its_range) {
    static const char *const WEAPONS[] = {
        "weapon('w', {range = 10, splash = {radius = 1}})",
        "weapon('w', {range = 10, speed = 20, splash = {radius = 1}})",
        "weapon('w', {range = 10, speed = 20, fuse = 2, splash = {radius = 1}})"};
    for (size_t i = 0; i < COUNT_OF(WEAPONS); i++) {
        fire_once(arm(WEAPONS[i]), vec3(0, 0, -1));
        arena_step(&arena, 40);
        assert_near(arena_last_event(&arena, ruleset_event(arena.ruleset, "bullet_exploded"))->point.z, -10,
                    0.34);
        disarm();
    }
}

TEST(an_aircraft_crashes_only_into_things_that_are_solid) {
    for (int is_solid = 0; is_solid < 2; is_solid++) {
        arena.ruleset = game_of("thing('gem', {size = 9}) thing('wall', {size = 9, solid = true})");
        source_place_thing(&arena.source, "wall", vec3(900, 500, 0));
        source_place_thing(&arena.source, is_solid ? "wall" : "gem", vec3(0, 500, -15));
        arena_start(&arena, 60);
        EntityId id =
            aircraft_start_flying(arena.world, arena_add_player(&arena, vec3(0, 500, 0)))->entity.id;
        arena_step(&arena, 30);
        assert_int_equal(world_find(arena.world, id) == NULL, is_solid);
        disarm();
    }
}

TEST(a_grenade_rebounds_by_its_bounciness_and_goes_off_on_its_fuse) {
    Player *player = arm("weapon('grenade', {speed = 20, gravity = 20, bounces = 2, bounciness = 0.5, fuse = "
                         "4, splash = {radius = 1}})");
    fire_once(player, vec3(0, -1, 0));
    double highest = 0;
    arena_step(&arena, 3);
    for (int tick = 3; tick < 239; tick++) {
        const Entity *grenade = world_next(arena.world, KIND_BULLET, 0);
        highest = max_of(highest, bullet_at(arena.world, grenade, world_moment(arena.world, 0)).position.y);
        arena_step(&arena, 1);
    }
    assert_near(highest, 0.12 + 0.25 * (400 + 40 * (STANDING_HEIGHT - 0.1)) / 40, 0.01);
    assert_near(world_next(arena.world, KIND_BULLET, 0)->position.y, 0.12, 0.001);
    arena_step(&arena, 1);
    assert_near(arena_last_event(&arena, ruleset_event(arena.ruleset, "bullet_exploded"))->point.y, 0.12,
                0.001);
    assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_HIT), 0);
    disarm();
}

TEST(a_declared_weapon_has_the_four_collision_modes) {
    for (int mode = 0; mode < COLLISION_MODES; mode++) {
        char game[128];
        snprintf(game, sizeof game, "weapon('dart', {speed = 600, collision = '%s'})",
                 COLLISION_MODE_NAMES[mode]);
        source_add_box(&arena.source, vec3(0, 1, -25), vec3(4, 4, 0.1));
        fire_once(arm(game), vec3(0, 0, -1));
        arena_step(&arena, 5);
        assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_HIT), mode != COLLISION_DISCRETE);
        disarm();
    }
}

TEST(a_clip_reloads_from_the_reserve_until_all_is_spent) {
    Player *player = arm("weapon('rifle', {rate = 10, clip = 4, reload_time = 1, ammo = 10})");
    const Arsenal *arsenal = player_arsenal(arena.world, player);
    arena_press(&arena, player, BUTTON_FIRE);
    arena_step(&arena, 18 + 60);
    assert_true(arena_count_events(&arena, &EVENT_BULLET_FIRED) == 4 && arsenal->clip == 0 &&
                arsenal->reserve == 6);
    arena_step(&arena, 1);
    assert_true(arena_count_events(&arena, &EVENT_BULLET_FIRED) == 5 && arsenal->clip == 3 &&
                arsenal->reserve == 2);
    arena_step(&arena, 600);
    assert_true(arena_count_events(&arena, &EVENT_BULLET_FIRED) == 10 && !arsenal->reloading);
    player_respawn(arena.world, player);
    arena_step(&arena, 1);
    assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_FIRED), 11);
    disarm();
}

TEST(rounds_that_are_given_do_not_fill_a_short_clip) {
    Player *player = arm("weapon('w', {clip = 30, ammo = 5})");
    Bearer bearer = {arena.world, player, &arena.world->tuning};
    uint32_t weapon = arsenal_equipped(&bearer);
    assert_true(arsenal_give(&bearer, weapon, 60));
    assert_int_equal(arsenal_clip(&bearer, weapon), 5);
    assert_int_equal(arsenal_reserve(&bearer, weapon), 60);
    disarm();
}

TEST(switching_neither_shortens_a_wait_nor_fills_a_clip) {
    Player *player = arm("weapon('a', {rate = 2, clip = 2, reload_time = 1}) weapon('b', {rate = 2, clip = "
                         "2, reload_time = 1})\n"
                         "ability('juggle', {before_move = function(_, player) player:equip(player.weapon == "
                         "'a' and 'b' or 'a') end})");
    arena_press(&arena, player, BUTTON_FIRE);
    arena_step(&arena, 30);
    assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_FIRED), 1);
    arena_step(&arena, 600);
    assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_FIRED), 4);
    disarm();
}

TEST(a_mistake_names_its_line_and_its_cause) {
    static const char *const CASES[][2] = {
        {"weapon('w', {damge = 1})", "did you mean \"damage\"?"},
        {"weapon('w', {rate = 500})", "w.rate must be a number from 0 to 128"},
        {"weapon('w', {pellets = 25})", "w.pellets must be a whole number from 1 to 24"},
        {"weapon('w', {fuse = 2})", "needs a speed"},
        {"weapon('w', {max_ammo = 2})", "needs ammo"},
        {"weapon('w', {splash = {damage = 3}})", "needs a radius"},
        {"weapon('w', {splash = {radius = 3, psuh = 1}})", "did you mean \"push\"?"},
        {"weapon('w', {speed = 1, collision = 'ray'})", "discrete"},
        {"weapon('gun', {})", "built in"},
        {"weapon('w', {}) ability('w', {})", "declared twice"},
        {"for i = 1, 13 do weapon('w' .. i, {}) end", "at most 12 weapons"},
        {"for i = 1, 49 do thing('t' .. i, {}) end", "at most 48 things"},
        {"for i = 1, 22 do thing('t' .. i, {state = {v = vec(0, 0, 0)}}) end", "t22.v does not fit"},
        {"thing('t', {size = 21})", "from 0.2 to 20 m"},
        {"thing('t', {health = 0})", "t.health must be"},
        {"thing('t', {state = {n = 3e6}})", "from -2e6 to 2e6"},
        {"thing('t', {}) thing('t', {})", "declared twice"},
        {"thing('crate', {})", "built in"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char source[256];
        snprintf(source, sizeof source, "\n%s", CASES[i][0]);
        assert_null(game_try(source));
        assert_contains(game_problem(), CASES[i][1]);
        assert_contains(game_problem(), "game.lua:2: ");
    }
    ruleset_destroy(
        game_of("weapon('rocket', {}) thing('rocket', {}) ability('drive', {}) thing('drive', {})"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instant_shot_lands_in_its_own_tick_and_no_further_than_its_range),
        cmocka_unit_test(melee_reaches_wide_but_not_behind_or_through_a_wall),
        cmocka_unit_test(pellets_fill_their_cone_evenly),
        cmocka_unit_test(a_splash_fades_with_distance_and_spares_its_shooter_a_share),
        cmocka_unit_test(a_grenade_rebounds_by_its_bounciness_and_goes_off_on_its_fuse),
        cmocka_unit_test(a_declared_weapon_has_the_four_collision_modes),
        cmocka_unit_test(a_clip_reloads_from_the_reserve_until_all_is_spent),
        cmocka_unit_test(switching_neither_shortens_a_wait_nor_fills_a_clip),
        cmocka_unit_test(a_mistake_names_its_line_and_its_cause),
        cmocka_unit_test(a_shot_that_meets_nothing_goes_off_at_its_range),
        cmocka_unit_test(rounds_that_are_given_do_not_fill_a_short_clip),
        cmocka_unit_test(an_aircraft_crashes_only_into_things_that_are_solid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
