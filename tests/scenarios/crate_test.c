#include "support/check.h"

#include "mechanics/crate.h"
#include "support/arena.h"
#include "support/oracle.h"

static const uint32_t RATES[] = {20, 60, 128};

static Arena arena;

static LevelSource *new_floor(void) {
    arena_free(&arena);
    source_add_floor(&arena.source);
    return &arena.source;
}

static Entity *add_crate(Vec3 position, double yaw) {
    return &crate_spawn(arena.world, &(Placement){position, yaw, {1, 1, 1}})->entity;
}

static Vec3 place_of(const Entity *entity) {
    return arena_position(&arena, entity);
}

static double yaw_of(const Entity *entity) {
    return entity_yaw(arena.level, entity, world_moment(arena.world, 0));
}

static void run_for(double seconds) {
    arena_step(&arena, world_ticks(arena.world, seconds));
}

TEST(crates_fall_stack_sleep_and_fall_again_when_the_lowest_goes) {
    for (int i = 0; i < 6; i++) {
        new_floor();
        arena_start(&arena, RATES[i / 2]);
        Entity *stack[5];
        for (int k = 0; k < 5; k++) {
            int storey = i % 2 ? k : 4 - k; // the order in which they step must not matter
            stack[storey] = add_crate(vec3(0.1 * storey, 3 + 1.5 * storey, 0), 20 * storey);
        }
        run_for(0.25);
        assert_near(stack[0]->position.y, 3 - arena.world->tuning.gravity / 32, 1e-9);
        for (int lowest = 0; lowest < 2; lowest++) {
            run_for(4);
            for (int k = lowest; k < 5; k++) {
                assert_vec3_near(stack[k]->position, vec3(0.1 * k, 0.5 + k - lowest, 0), 0.01);
                assert_true(stack[k]->asleep);
                Crate snapped = *(Crate *)stack[k];
                layout_snap(arena.world->pools[KIND_CRATE].layout, &snapped);
                assert_null(
                    layout_first_difference(arena.world->pools[KIND_CRATE].layout, &snapped, stack[k]));
            }
            crate_remove(arena.world, (Crate *)stack[lowest]);
        }
    }
}

TEST(a_crate_slides_over_seams_as_far_as_friction_allows_and_a_player_on_it_goes_along) {
    arena_free(&arena);
    for (int i = 0; i < 20; i++)
        source_add_box(&arena.source, vec3(0.5 * i - 2, -0.5, 0), vec3(0.5, 1, 4));
    arena_start(&arena, 128);
    Entity *crate = add_crate(vec3(0, 0.5, 0), 30);
    Player *player = arena_stand_player(&arena, vec3(0, 1, 0));
    assert_int_equal(walker_of(player)->ground, crate->id);
    crate->velocity.x = player->entity.velocity.x = 9;
    run_for(2);
    assert_vec3_near(crate->position, vec3(81 / (2 * crate_tuning(&arena.world->tuning)->friction), 0.5, 0),
                     0.05);
    assert_vec3_near(player->entity.position, vec3_add(crate->position, vec3(0, 0.5 + STANDING_HEIGHT, 0)),
                     0.08);
}

TEST(a_crate_rests_on_a_gentle_slope_and_slides_off_a_steep_one) {
    for (int steep = 0; steep < 2; steep++) {
        source_add_box(new_floor(), vec3(0, 5, 0), vec3(8, 0.1, 8))->rotation.z = steep ? 65 : 30;
        arena_start(&arena, 60);
        Entity *crate = add_crate(vec3(0, 8, 0), 0);
        run_for(4);
        assert_true(crate->asleep);
        assert_near(crate->position.y, steep ? 0.5 : 5.5 + 0.5 * tan(M_PI / 6) + 0.05 / cos(M_PI / 6), 0.01);
    }
}

TEST(a_stack_lands_on_a_turning_lift_and_rides_it_asleep) {
    for (int i = 0; i < 6; i++) {
        arena_free(&arena);
        PlatformSource *lift = source_add_platform(&arena.source, vec3(0, -0.25, 0), vec3(20, 0.5, 20));
        source_set_path(lift, vec3(0, i % 2 ? 20 : -20, 0), 4);
        lift->spin.y = 30;
        arena_start(&arena, RATES[i / 2]);
        Entity *lower = add_crate(vec3(3, 1, 0), 0), *upper = add_crate(vec3(3, 2.5, 0), 0);
        run_for(3);
        Vec3 start = place_of(upper);
        double yaw = yaw_of(upper);
        run_for(3);
        assert_true(lower->asleep && upper->asleep);
        assert_near(lower->position.y, 0.75, 0.003);
        assert_near(upper->position.y, 1.75, 0.006);
        assert_vec3_near(vec3_flat(place_of(upper)), vec3(start.z, 0, -start.x), 1e-9);
        assert_near(yaw_of(upper), yaw + 90, 1e-9);
    }
}

TEST(a_held_crate_moves_only_along_the_axis_of_the_grabbed_face) {
    for (int i = 0; i < 3 * 4; i++) {
        new_floor();
        arena_start(&arena, RATES[i / 4]);
        Vec3 inward = vec3_from_aim(25 + 90 * i, 0);
        Entity *crate = add_crate(vec3(0, 0.5, 0), 25), *top = add_crate(vec3(0, 1.5, 0), 0);
        Player *player = arena_stand_player(&arena, vec3_scale(inward, -1.15));
        run_for(1);
        arena_press(&arena, player, BUTTON_GRAB);
        double speed = crate_tuning(&arena.world->tuning)->push_speed, along = 0;
        for (int leg = 0; leg < 2; leg++) {
            arena_walk(&arena, player, vec3_from_aim(25 + 90 * i + (leg ? 180 : 60), 0));
            for (uint32_t tick = 0; tick < 2 * RATES[i / 4]; tick++) {
                arena_step(&arena, 1);
                assert_between(arena_crate_gap(&arena, player, crate), 0, 0.4);
            }
            along += leg ? -2 * speed : speed;
            assert_vec3_near(vec3_flat(crate->position), vec3_scale(inward, along), 0.01);
            assert_vec3_near(vec3_flat(top->position), vec3_scale(inward, along), 0.15);
            assert_near(player->entity.yaw, 0, 0);
        }
        arena_input(&arena, player)->held = 0;
        run_for(1);
        assert_true(crate->asleep && !grip_of(player)->held_crate && !((Crate *)crate)->holder);
    }
}

TEST(one_player_holds_a_crate_and_never_from_afar_or_through_a_wall) {
    source_add_box(new_floor(), vec3(0, 1, 0.6), vec3(1, 2, 0.05));
    arena_start(&arena, 60);
    Entity *crate = add_crate(vec3(0, 0.5, 0), 0);
    const Vec3 feet[] = {{0, 0, 1.1}, {0, 0, -1.8}, {1, 0, 0}, {-1, 0, 0}};
    Player *players[4];
    for (int i = 0; i < 4; i++) {
        players[i] = arena_stand_player(&arena, feet[i]);
        arena_press(&arena, players[i], BUTTON_GRAB);
    }
    for (int holder = 2; holder < 4; holder++) {
        arena_step(&arena, 10);
        for (int i = 0; i < 4; i++)
            assert_int_equal(grip_of(players[i])->held_crate, i == holder ? crate->id : 0);
        world_remove(arena.world, &players[holder]->entity);
        grip_of(players[holder])->held_crate = 0;
    }
}

TEST(a_wall_stops_a_pushed_crate_and_a_pulling_player) {
    source_add_box(new_floor(), vec3(3.5, 1, 0), vec3(1, 2, 9));
    source_add_box(&arena.source, vec3(-3.5, 1, 0), vec3(1, 2, 9));
    arena_start(&arena, 60);
    Entity *crate = add_crate(vec3(0, 0.5, 0), 0);
    Player *player = arena_stand_player(&arena, vec3(-1, 0, 0));
    arena_press(&arena, player, BUTTON_GRAB);
    for (int way = 1; way >= -1; way -= 2) {
        arena_walk(&arena, player, vec3(way, 0, 0));
        for (int tick = 0; tick < 240; tick++) {
            arena_step(&arena, 1);
            assert_between(arena_crate_gap(&arena, player, crate), 0, 0.4);
        }
        assert_near(way > 0 ? crate->position.x : player->entity.position.x, way > 0 ? 2.5 : -2.6, 0.005);
    }
    assert_int_equal(grip_of(player)->held_crate, crate->id);
}

// The aim stays put in the world, so the push waxes, wanes and reverses as the table turns.
TEST(a_crate_pushed_on_a_turntable_or_a_lift_goes_straight_in_its_frame) {
    for (int i = 0; i < 3 * 4; i++) {
        arena_free(&arena);
        Vec3 centre = vec3_splat(i & 1 ? 15000 : 0);
        PlatformSource *deck = source_add_platform(&arena.source, centre, vec3(20, 0.5, 20));
        deck->spin.y = 90;
        if (i & 2) source_set_path(deck, vec3_add(centre, vec3(0, 7, 0)), 3);
        arena_start(&arena, RATES[i / 4]);
        Entity *crate = add_crate(vec3(4, 0.75, 0), 0);
        Player *player = arena_add_player(&arena, vec3(4, 0.25 + STANDING_HEIGHT, 1.1));
        crate->frame = player->entity.frame = platform_id(0);
        run_for(1);
        arena_press(&arena, player, BUTTON_GRAB);
        arena_walk(&arena, player, vec3(-1, 0, 0));
        double farthest = 0, facing = yaw_of(&player->entity);
        for (uint32_t tick = 1; tick <= 20 * RATES[i / 4]; tick++) {
            arena_step(&arena, 1);
            assert_int_equal(grip_of(player)->held_crate, crate->id);
            assert_near(crate->position.x, 4, 1e-6);
            assert_near(crate->position.y, 0.75, MOVER_SKIN);
            assert_near(wrap_degrees(yaw_of(&player->entity) - facing - 90 * arena.world->dt * tick), 0,
                        1e-6);
            farthest = fmax(farthest, fabs(crate->position.z));
        }
        assert_near(farthest, crate_tuning(&arena.world->tuning)->push_speed * 2 / M_PI, 0.15);
    }
}

TEST(a_thin_fast_blade_misses_no_crate_and_touches_none_early) {
    Random random = {1};
    for (int i = 0; i < 150; i++) {
        source_add_platform(new_floor(), vec3(0, 1, 0), vec3(20, 1.8, 0.02))->spin.y = 900;
        arena_start(&arena, RATES[i % 3]);
        double radius = random_between(&random, 2, 9), bearing = random_between(&random, 40, 140);
        Vec3 start = vec3_turn(vec3(radius, 0.5, 0), sincos_degrees(bearing));
        Entity *crate = add_crate(start, bearing);
        if (i % 2) entity_sleep(arena.world, crate);
        double touch = bearing - atan2(0.51, radius - 0.5) * 180 / M_PI;
        for (uint32_t tick = 1; tick <= RATES[i % 3] / 2; tick++) {
            arena_step(&arena, 1);
            double turned = 900.0 * tick / RATES[i % 3];
            Vec3 seen = vec3_unturn(crate->position, sincos_degrees(turned));
            if (turned < touch - 0.1) assert_vec3_near(crate->position, start, MOVER_SKIN);
            if (turned > touch && vec3_length(vec3_flat(seen)) < 10) assert_true(seen.x > 0 && seen.z < -0.5);
        }
        assert_between(vec3_length(vec3_flat(crate->position)), 10, INFINITY);
        assert_int_equal(crate->teleports, 0);
    }
}

TEST(a_platform_pushes_a_row_of_crates_evenly) {
    for (int i = 0; i < 6; i++) {
        source_set_path(source_add_platform(new_floor(), vec3(-2, 2, 0), vec3(1, 4, 8)), vec3(50, 2, 0), 2);
        arena_start(&arena, RATES[i / 2]);
        Entity *row[4];
        for (int k = 0; k < 4; k++)
            row[i % 2 ? k : 3 - k] = add_crate(vec3(1.02 * (i % 2 ? k : 3 - k), 0.5, 0), 0);
        run_for(2);
        for (uint32_t tick = 1; tick <= 2 * RATES[i / 2]; tick++) {
            arena_step(&arena, 1);
            for (int k = 0; k < 4; k++) {
                Vec3 expected = {3 + 2 * arena.world->dt * tick + k, 0.5, 0};
                assert_vec3_near(row[k]->position, expected, 0.005 + 2 * arena.world->dt * k);
                assert_int_equal(row[k]->teleports, 0);
            }
        }
    }
}

TEST(a_rope_drags_a_crate_off_a_roof) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        source_add_box(new_floor(), vec3(25, 3, 0), vec3(10, 6, 10));
        arena_start(&arena, RATES[i]);
        Entity *crate = add_crate(vec3(21, 6.5, 0), 0);
        Player *player = arena_stand_player(&arena, VEC3_ZERO);
        run_for(1);
        arena_hook(&arena, player, 0, vec3(20.5, 6.8, 0));
        run_for(1);
        assert_true(crate->asleep);
        arena_press(&arena, player, BUTTON_REEL_IN);
        for (uint32_t tick = 0; tick < 4 * RATES[i]; tick++) {
            arena_step(&arena, 1);
            assert_true(ropes_of(player)[0].attached);
            assert_true(crate->position.x < 19.505 || crate->position.y > 6.495);
            assert_between(arena_crate_gap(&arena, player, crate), -MOVER_SKIN, 21);
        }
        assert_near(crate->position.y, 0.5, MOVER_SKIN);
        assert_between(vec3_distance(crate->position, player->entity.position), 0, 3.6);
        assert_near(player->entity.position.x, 0, 2.5); // the crate came, not the player
        assert_int_equal(crate->owner, player->entity.id);
    }
}

TEST(a_destroyed_crate_lets_its_rope_go_even_if_its_slot_is_reused) {
    new_floor();
    arena_start(&arena, 60);
    Entity *crate = add_crate(vec3(10, 0.5, 0), 0);
    Player *player = arena_stand_player(&arena, VEC3_ZERO);
    arena_hook(&arena, player, 0, vec3(9.5, 0.5, 0));
    arena_step(&arena, 10);
    assert_int_equal(ropes_of(player)[0].body, crate->id);
    crate_remove(arena.world, (Crate *)crate);
    assert_ptr_equal(add_crate(vec3(30, 0.5, 0), 0), crate);
    arena_step(&arena, 1);
    assert_false(ropes_of(player)[0].attached);
    assert_int_equal(arena_last_event(&arena, &EVENT_HOOK_RELEASED)->reason, REASON_ANCHOR_GONE);
    assert_near(player->entity.position.x, 0, 1e-9);
}

TEST(a_crate_that_falls_out_of_the_level_starts_again_as_another) {
    source_place(new_floor(), "crate", vec3(0, 0.5, 0), 0, 1);
    arena_start(&arena, 60);
    arena.world->respawns = true;
    Entity *crate = world_slot(arena.world, KIND_CRATE, 0);
    EntityId first = crate->id;
    entity_claim(arena.world, crate, 0, false);
    crate->position.x = 300;
    run_for(4);
    assert_null(world_find(arena.world, first));
    assert_true(crate->alive);
    assert_vec3_near(crate->position, vec3(0, 0.5, 0), MOVER_SKIN);
}

TEST(a_stack_begins_asleep_and_a_crate_in_the_air_falls) {
    LevelSource *source = new_floor();
    const double heights[] = {0.51, 1.52, 3};
    for (size_t i = 0; i < COUNT_OF(heights); i++)
        source_place(source, "crate", vec3(0, heights[i], 0), 0, 1);
    arena_start(&arena, 60);
    for (uint32_t i = 0; i < COUNT_OF(heights); i++)
        assert_int_equal(world_slot(arena.world, KIND_CRATE, i)->asleep, i < 2);
    run_for(2);
    for (uint32_t i = 0; i < COUNT_OF(heights); i++)
        assert_near(world_slot(arena.world, KIND_CRATE, i)->position.y, 0.5 + i, (i + 1) * 1.5 * MOVER_SKIN);
}

TEST(a_full_pool_refuses_counts_and_carries_on) {
    new_floor();
    arena_start(&arena, 60);
    const Pool *pool = &arena.world->pools[KIND_CRATE];
    for (uint32_t i = 0; i < pool->capacity + 3; i++)
        assert_int_equal(crate_spawn(arena.world, &(Placement){{2.0 * i, 2, 0}, 0, {1, 1, 1}}) != NULL,
                         i < pool->capacity);
    assert_int_equal(pool->refused, 3);
    run_for(2);
    FOR_EACH_ENTITY (crate, arena.world, KIND_CRATE) {
        assert_near(crate->position.y, 0.5, MOVER_SKIN);
    }
}

TEST(a_crate_that_falls_on_a_player_never_keeps_them_inside) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        new_floor();
        arena_start(&arena, RATES[i]);
        Entity *crate = add_crate(vec3(0, 6, 0), 0);
        Player *player = arena_stand_player(&arena, VEC3_ZERO);
        run_for(2);
        assert_near(crate->position.y, 0.5, MOVER_SKIN);
        assert_between(arena_crate_gap(&arena, player, crate), 0, 1.5);
        assert_between(player->entity.position.y, PLAYER_HEIGHT / 2, 2);
    }
}

TEST(a_lip_of_3_cm_is_a_seam_and_one_of_5_cm_is_a_wall) {
    const double lips[] = {0.002, 0.01, 0.03, 0.05};
    for (int i = 0; i < 4 * 3 * 3 * 2; i++) {
        double lip = lips[i % 4];
        int how = i / 12 % 3;                 // held, sliding, or pushed by a platform
        if (how == 2 && lip > 0.03) continue; // squeezed
        source_add_box(new_floor(), vec3(23, lip / 2, 0), vec3(40, lip, 20));
        if (how == 2)
            source_set_path(source_add_platform(&arena.source, vec3(-2, 1.1, 0), vec3(1, 2, 8)),
                            vec3(50, 1.1, 0), 3);
        arena_start(&arena, RATES[i / 4 % 3]);
        Entity *crate = add_crate(vec3(0, 0.5, 0), how == 1 ? i : 0),
               *top = i >= 36 ? add_crate(vec3(0, 1.5, 0), 0) : NULL;
        Player *player = arena_stand_player(&arena, vec3(-1.15, 0, how == 0 ? 0 : 9));
        run_for(0.3);
        if (how == 0) {
            arena_press(&arena, player, BUTTON_GRAB);
            arena_walk(&arena, player, vec3(1, 0, 0));
        }
        if (how == 1) crate->velocity.x = 13;
        if (how == 1 && top) top->velocity.x = 13;
        if (how == 1) entity_claim(arena.world, crate, 0, false);
        run_for(3);
        assert_between(crate->position.x, lip > 0.03 ? 2 : 6, lip > 0.03 ? 2.5 : 12);
        assert_near(crate->position.y, lip > 0.03 ? 0.5 : 0.5 + lip, 0.003);
        assert_int_equal(crate->teleports, 0);
        if (top && lip <= 0.03) assert_vec3_near(top->position, vec3_add(crate->position, VEC3_UP), 0.7);
    }
}

TEST(a_stack_of_low_crates_is_pushed_by_its_lowest) {
    new_floor();
    arena_start(&arena, 60);
    Entity *stack[2];
    for (int k = 0; k < 2; k++)
        stack[k] =
            &crate_spawn(arena.world, &(Placement){vec3(0, 0.25 + 0.5 * k, 0), 0, vec3_splat(0.5)})->entity;
    Player *player = arena_stand_player(&arena, vec3(-0.9, 0, 0));
    run_for(1);
    arena_press(&arena, player, BUTTON_GRAB);
    arena_walk(&arena, player, vec3(1, 0, 0));
    run_for(2);
    for (int k = 0; k < 2; k++)
        assert_near(stack[k]->position.x, 2 * crate_tuning(&arena.world->tuning)->push_speed, 0.15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crates_fall_stack_sleep_and_fall_again_when_the_lowest_goes),
        cmocka_unit_test(a_crate_slides_over_seams_as_far_as_friction_allows_and_a_player_on_it_goes_along),
        cmocka_unit_test(a_crate_rests_on_a_gentle_slope_and_slides_off_a_steep_one),
        cmocka_unit_test(a_stack_lands_on_a_turning_lift_and_rides_it_asleep),
        cmocka_unit_test(a_held_crate_moves_only_along_the_axis_of_the_grabbed_face),
        cmocka_unit_test(one_player_holds_a_crate_and_never_from_afar_or_through_a_wall),
        cmocka_unit_test(a_wall_stops_a_pushed_crate_and_a_pulling_player),
        cmocka_unit_test(a_crate_pushed_on_a_turntable_or_a_lift_goes_straight_in_its_frame),
        cmocka_unit_test(a_thin_fast_blade_misses_no_crate_and_touches_none_early),
        cmocka_unit_test(a_platform_pushes_a_row_of_crates_evenly),
        cmocka_unit_test(a_rope_drags_a_crate_off_a_roof),
        cmocka_unit_test(a_destroyed_crate_lets_its_rope_go_even_if_its_slot_is_reused),
        cmocka_unit_test(a_crate_that_falls_out_of_the_level_starts_again_as_another),
        cmocka_unit_test(a_stack_begins_asleep_and_a_crate_in_the_air_falls),
        cmocka_unit_test(a_full_pool_refuses_counts_and_carries_on),
        cmocka_unit_test(a_crate_that_falls_on_a_player_never_keeps_them_inside),
        cmocka_unit_test(a_lip_of_3_cm_is_a_seam_and_one_of_5_cm_is_a_wall),
        cmocka_unit_test(a_stack_of_low_crates_is_pushed_by_its_lowest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
