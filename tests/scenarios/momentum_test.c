// Players, crates and ropes push on each other, and only the ground can move them all.
#include "support/check.h"

#include "mechanics/aircraft.h"
#include "mechanics/crate.h"
#include "support/arena.h"
#include "support/oracle.h"

static const uint32_t RATES[] = {20, 60, 128};

static Arena arena;

static void start(uint32_t rate, bool floor) {
    arena_free(&arena);
    if (floor) source_add_floor(&arena.source);
    arena_start(&arena, rate);
}

static Entity *add_crate(Vec3 position, Vec3 size) {
    return &crate_spawn(arena.world, &(Placement){position, 0, size})->entity;
}

static void run_for(double seconds) {
    arena_step(&arena, world_ticks(arena.world, seconds));
}

TEST(hooking_any_crate_of_the_stack_underfoot_moves_nothing) {
    for (int i = 0; i < 3 * 3 * 4; i++) {
        start(RATES[i % 3], true);
        Entity *stack[3];
        for (int storey = 0; storey < 3; storey++)
            stack[storey] = add_crate(vec3(0, 0.5 + storey, 0), vec3(12 - 4 * storey, 1, 12 - 4 * storey));
        Player *player = arena_stand_player(&arena, vec3(0, 3, -1.8));
        run_for(0.5);
        int hooked = i / 3 % 3;
        rope_tuning(&arena.world->tuning)->min_length = 0.5;
        rope_tuning(&arena.world->tuning)->obstruction = OBSTRUCTION_IGNORE;
        arena_hook(&arena, player, 0, vec3(0, hooked + 1, -5.9 + 2 * hooked));
        arena_step(&arena, 1);
        assert_int_equal(ropes_of(player)[0].body, stack[hooked]->id);
        arena_walk(&arena, player, vec3(0, 0, 1));
        if (i / 9 & 1) arena_press(&arena, player, BUTTON_REEL_IN);
        for (uint32_t tick = 0; tick < 6 * RATES[i % 3]; tick++) {
            if (i / 9 & 2) arena_press(&arena, player, BUTTON_JUMP);
            arena_step(&arena, 1);
            for (int storey = 0; storey < 3; storey++)
                assert_vec3_near(stack[storey]->position, vec3(0, 0.5 + storey, 0), 0.005);
        }
    }
}

TEST(two_players_who_tow_each_others_crates_go_nowhere) {
    for (int i = 0; i < 3 * 2; i++) {
        start(RATES[i % 3], true);
        Entity *rafts[2];
        Player *players[2];
        for (int k = 0; k < 2; k++) {
            rafts[k] = add_crate(vec3(3.2 * k, 0.25, 0), vec3(3, 0.5, 8));
            if (i >= 3) add_crate(vec3(3.2 * k, 0.75, 0), vec3(3, 0.5, 8));
            players[k] = arena_stand_player(&arena, vec3(3.2 * k, i < 3 ? 0.5 : 1, 0));
        }
        for (int k = 0; k < 2; k++)
            arena_hook(&arena, players[k], 0, vec3(3.2 * !k, i < 3 ? 0.5 : 1, 3.5));
        arena_step(&arena, 1);
        for (int k = 0; k < 2; k++) {
            assert_true(ropes_of(players[k])[0].attached);
            arena_walk(&arena, players[k], vec3(0, 0, -1));
        }
        run_for(10);
        assert_vec3_near(vec3_lerp(rafts[0]->position, rafts[1]->position, 0.5), vec3(1.6, 0.25, 0), 1);
    }
}

TEST(a_player_and_a_crate_reel_together_about_their_centre_of_mass) {
    for (int i = 0; i < 3 * 2; i++) {
        start(RATES[i % 3], false);
        double gravity = arena.world->tuning.gravity = i < 3 ? 0 : 20;
        Entity *crate = add_crate(vec3(20, 0, 0), vec3_splat(1));
        Player *player = arena_add_player(&arena, VEC3_ZERO);
        arena_step(&arena, 1);
        arena_hook(&arena, player, 0, vec3_add(crate->position, vec3(-0.5, 0, 0)));
        arena_press(&arena, player, BUTTON_REEL_IN);
        for (uint32_t tick = 2; tick <= 3 * RATES[i % 3]; tick++) {
            arena_step(&arena, 1);
            double t = (double)tick / RATES[i % 3];
            assert_vec3_near(vec3_lerp(crate->position, player->entity.position, 0.5),
                             vec3(10, -gravity * t * t / 2, 0), 0.25);
            if (t < 2) assert_near(player->entity.velocity.x, 4, 0.01);
        }
        // They met without a bounce.
        assert_near(player->entity.velocity.x, 0, 0.3);
        assert_near(crate->velocity.x, -player->entity.velocity.x, 1e-6);
    }
}

TEST(a_crate_at_any_speed_shoves_a_player_and_never_overlaps_them) {
    Random random = {1};
    for (int i = 0; i < 300; i++) {
        arena_free(&arena);
        source_add_floor(&arena.source);
        if (i % 2) source_add_box(&arena.source, vec3(2, 50, 0), vec3(0.1, 100, 400));
        arena_start(&arena, RATES[i % 3]);
        Player *player = arena_stand_player(&arena, VEC3_ZERO);
        bool falls = i % 5 == 0;
        double size = random_between(&random, 0.6, 3), aside = random_between(&random, -0.2, 0.2);
        Entity *crate = add_crate(falls ? vec3(aside, 9, 0) : vec3(-4, size / 2, aside), vec3_splat(size));
        crate->yaw = i % 4 ? random_between(&random, 0, 90) : 0;
        crate->velocity = vec3_scale(falls ? vec3(0, -1, 0) : vec3(1, 0, 0), random_between(&random, 12, 80));
        for (uint32_t tick = 0; tick < RATES[i % 3]; tick++) {
            arena_step(&arena, 1);
            assert_between(arena_crate_gap(&arena, player, crate), 0, INFINITY);
            assert_between(player->entity.position.y, PLAYER_HEIGHT / 2, INFINITY);
            if (i % 2) assert_between(player->entity.position.x, -INFINITY, 1.95 - PLAYER_RADIUS);
        }
        assert_between(vec3_distance(player->entity.position, vec3(0, STANDING_HEIGHT, 0)), 0.1, INFINITY);
    }
}

TEST(nobody_respawns_inside_a_crate) {
    arena_free(&arena);
    source_add_floor(&arena.source);
    source_place(&arena.source, NULL, vec3(0, 1, 0), 0, 0);
    arena_start(&arena, 60);
    Entity *crate = add_crate(vec3(0, 1.5, 0), vec3_splat(3));
    Player *player = arena_stand_player(&arena, vec3(9, 0, 0));
    player_respawn(arena.world, player);
    assert_between(arena_crate_gap(&arena, player, crate), 0, 0.5);
}

static Aircraft *fly_north_from(Vec3 position, double speed) {
    aircraft_tuning(&arena.world->tuning)->cruise_speed = speed;
    return aircraft_start_flying(arena.world, arena_add_player(&arena, position));
}

TEST(an_aircraft_crashes_on_a_crate_that_any_part_of_it_meets) {
    const double speeds[] = {30, 250, 900}, asides[] = {0, 4.05, 4.15};
    for (int i = 0; i < 3 * 3 * 3; i++) {
        start(RATES[i % 3], false);
        arena.world->tuning.gravity = 0;
        add_crate(vec3(asides[i / 9], 500 + 1.05 * (i / 2 % 3 - 1), -20.0 - i), vec3_splat(0.2));
        fly_north_from(vec3(0, 500, 0), speeds[i / 3 % 3]);
        run_for(2);
        const Event *crash = arena_last_event(&arena, &EVENT_AIRCRAFT_DESTROYED);
        assert_int_equal(crash != NULL, i / 9 < 2);
        if (crash) assert_near(crash->point.z, -20.0 - i + 4.6, 0.01);
    }
}

TEST(an_aircraft_throws_a_player_aside_and_flies_on) {
    const double speeds[] = {30, 250, 900};
    Random random = {1};
    for (int i = 0; i < 3 * 3 * 8; i++) {
        start(RATES[i % 3], true);
        double speed = speeds[i / 3 % 3];
        bool standing = i / 9 % 2;
        Vec3 from = {0, standing ? 1.5 : 500, 0},
             place = {random_between(&random, -3.9, 3.9), 0, -8 - speed / 9};
        place.y = standing ? STANDING_HEIGHT : 500.5;
        Aircraft *aircraft = fly_north_from(from, speed);
        Player *player = arena_add_player(&arena, place);
        double fastest = 0;
        for (uint32_t tick = 0; tick < RATES[i % 3]; tick++) {
            arena_step(&arena, 1);
            assert_between(arena_crate_gap(&arena, player, &aircraft->entity), 0, INFINITY);
            fastest = fmax(fastest, vec3_length(player->entity.velocity));
        }
        assert_between(fastest, 0.9 * speed, 1.1 * speed + 20);
        assert_vec3_near(aircraft->entity.position, vec3_add(from, vec3(0, 0, -speed)), 1e-6);
    }
}

TEST(an_aircraft_that_hits_a_roped_player_breaks_the_rope_in_that_tick) {
    start(60, true);
    Vec3 anchor = {0, 0, -37};
    fly_north_from(vec3(0, 1.5, 0), 900);
    Player *player = arena_add_player(&arena, vec3(0, STANDING_HEIGHT, -40));
    arena_hook(&arena, player, 0, anchor);
    const Rope *rope = ropes_of(player);
    for (int tick = 0; tick < 10; tick++) {
        arena_step(&arena, 1);
        if (rope->attached)
            assert_between(vec3_distance(player->entity.position, anchor), 0, rope->length + 1);
    }
    assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_BROKEN);
}

TEST(a_crate_that_hits_a_roped_player_breaks_the_rope_in_that_tick) {
    start(20, true);
    Vec3 anchor = {0, 0, -7};
    Player *player = arena_add_player(&arena, vec3(0, STANDING_HEIGHT, -10));
    arena_hook(&arena, player, 0, anchor);
    arena_step(&arena, 2);
    const Rope *rope = ropes_of(player);
    assert_true(rope->attached);
    add_crate(vec3(0, 1.5, -8.5), vec3(2, 2, 2))->velocity = vec3(0, 0, -50);
    arena_step(&arena, 1);
    assert_between(vec3_distance(player->entity.position, anchor), rope->length + 1, 10);
    assert_false(rope->attached);
    assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_BROKEN);
}

TEST(a_pilot_who_leaves_at_any_bank_falls_clear) {
    for (int roll = 0; roll < 360; roll += 15) {
        start(60, false);
        Aircraft *aircraft = fly_north_from(vec3(0, 500, 0), 60);
        aircraft->entity.tilt = quat_from_euler(vec3(0, 0, roll));
        Player *pilot = world_find_kind(arena.world, KIND_PLAYER, aircraft->pilot);
        arena_input(&arena, pilot)->pressed = BUTTON_USE;
        arena_step(&arena, 1 + 60);
        assert_vec3_near(pilot->entity.velocity, vec3(0, -20, -60), 1e-6);
    }
}

TEST(the_stick_does_not_drive_a_hooked_crate_through_the_air) {
    for (int i = 0; i < 3 * 2; i++) {
        start(RATES[i % 3], false);
        arena.world->tuning.gravity = i < 3 ? 0 : 5;
        Entity *crate = add_crate(VEC3_ZERO, vec3_splat(1));
        Player *player = arena_add_player(&arena, vec3(0, 0.5 + STANDING_HEIGHT, 0));
        arena_step(&arena, 1);
        arena_hook(&arena, player, 0, vec3_add(crate->position, vec3(0, 0.5, -0.4)));
        arena_step(&arena, 1);
        arena_walk(&arena, player, vec3(0, 0, 1));
        run_for(3);
        assert_true(ropes_of(player)[0].attached);
        assert_vec3_near(vec3_flat(vec3_add(crate->position, player->entity.position)), VEC3_ZERO, 0.15);
    }
}

TEST(the_stick_does_not_drive_a_stack_that_the_player_hangs_from) {
    for (int i = 0; i < 3 * 3; i++) {
        start(RATES[i % 3], true);
        Entity *base = add_crate(vec3(0, 2, 0), vec3_splat(4));
        add_crate(vec3(0, 6, 0), vec3_splat(4));
        run_for(0.5);
        Player *player = arena_add_player(&arena, vec3(2.5, i / 3 == 1 ? 2 : 5, 0));
        arena_hook(&arena, player, 0, vec3(2, 7.9, 0));
        arena_step(&arena, 1);
        arena_walk(&arena, player, vec3(1, 0, 0));
        // Taps of the reel keep the rope slack for most of the time.
        for (int tap = 0; tap < 100; tap++) {
            if (i >= 6)
                arena_input(&arena, player)->held =
                    BUTTON_HOOK | (tap % 2 ? BUTTON_REEL_IN : BUTTON_REEL_OUT);
            run_for(0.1);
        }
        assert_true(ropes_of(player)[0].attached);
        assert_vec3_near(base->position, vec3(0, 2, 0), 0.1);
    }
}

// The rope is shorter than the way to its anchor, so it pulls the crate against the player for ever.
TEST(a_crate_reeled_against_its_holder_drives_neither_along) {
    for (int i = 0; i < 3 * 2; i++) {
        start(RATES[i % 3], true);
        rope_tuning(&arena.world->tuning)->min_length = 0.5;
        Entity *crate = add_crate(vec3(0, i < 3 ? 0.25 : 2, 0), vec3(4, i < 3 ? 0.5 : 4, 4));
        Player *player = arena_stand_player(&arena, vec3(0, 0, 6));
        run_for(0.5);
        arena_hook(&arena, player, 0, i < 3 ? vec3(0, 0.5, 1.5) : vec3(0, 3.5, 2));
        arena_press(&arena, player, BUTTON_REEL_IN);
        run_for(3);
        Vec3 met = crate->position;
        run_for(5);
        assert_between(met.z, 1, 7);
        assert_vec3_near(crate->position, met, 0.01);
    }
}

TEST(a_player_in_the_air_who_reels_a_crate_over_ice_gets_the_opposite_momentum) {
    for (int i = 0; i < 3; i++) {
        start(RATES[i], true);
        Tuning *tuning = &arena.world->tuning;
        Entity *crate = add_crate(vec3(0, 2, 0), vec3_splat(4));
        run_for(0.5);
        tuning->gravity = crate_tuning(tuning)->friction = 0;
        Player *player = arena_add_player(&arena, vec3(20, 2, 0));
        arena_hook(&arena, player, 0, vec3(2, 2, 0));
        arena_press(&arena, player, BUTTON_REEL_IN);
        run_for(1);
        assert_near(crate->velocity.x, rope_tuning(tuning)->reel_speed / 2, 1);
        assert_near(player->entity.velocity.x, -crate->velocity.x, 0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hooking_any_crate_of_the_stack_underfoot_moves_nothing),
        cmocka_unit_test(two_players_who_tow_each_others_crates_go_nowhere),
        cmocka_unit_test(a_player_and_a_crate_reel_together_about_their_centre_of_mass),
        cmocka_unit_test(a_crate_at_any_speed_shoves_a_player_and_never_overlaps_them),
        cmocka_unit_test(nobody_respawns_inside_a_crate),
        cmocka_unit_test(an_aircraft_crashes_on_a_crate_that_any_part_of_it_meets),
        cmocka_unit_test(an_aircraft_throws_a_player_aside_and_flies_on),
        cmocka_unit_test(an_aircraft_that_hits_a_roped_player_breaks_the_rope_in_that_tick),
        cmocka_unit_test(a_crate_that_hits_a_roped_player_breaks_the_rope_in_that_tick),
        cmocka_unit_test(a_pilot_who_leaves_at_any_bank_falls_clear),
        cmocka_unit_test(the_stick_does_not_drive_a_hooked_crate_through_the_air),
        cmocka_unit_test(the_stick_does_not_drive_a_stack_that_the_player_hangs_from),
        cmocka_unit_test(a_crate_reeled_against_its_holder_drives_neither_along),
        cmocka_unit_test(a_player_in_the_air_who_reels_a_crate_over_ice_gets_the_opposite_momentum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
