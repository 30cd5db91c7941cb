// On foot, over ground that stands still.
#include "support/check.h"

#include "support/arena.h"
#include "support/oracle.h"

static const uint32_t RATES[] = {20, 30, 60, 128};
static const Vec3 EAST = {1, 0, 0}, WEST = {-1, 0, 0};

static Arena arena;

static LevelSource *new_floor(void) {
    arena_free(&arena);
    source_add_floor(&arena.source);
    return &arena.source;
}

static void set_pace(double speed) {
    walk_tuning(&arena.world->tuning)->speed = speed;
    walk_tuning(&arena.world->tuning)->acceleration = 10000;
}

// A slab whose top rises eastward, passing through a point.
static void add_slope(Vec3 through, double degrees, double length) {
    Vec3 normal = quat_rotate(quat_from_euler(vec3(0, 0, degrees)), VEC3_UP);
    source_add_box(&arena.source, vec3_add_scaled(through, normal, -0.5), vec3(length, 1, 40))->rotation.z =
        degrees;
}

static void walk_without_leaving_the_ground(Player *player, Vec3 direction, double distance) {
    const World *world = arena.world;
    arena_walk(&arena, player, direction);
    double start = player->entity.position.x, pace = walk_tuning(&world->tuning)->speed * world->dt;
    int ticks = (int)ceil(distance / pace);
    for (int tick = 0; tick < ticks; tick++) {
        arena_step(&arena, 1);
        assert_true(walker_of(player)->grounded);
    }
    assert_between(fabs(player->entity.position.x - start) / (ticks * pace), 0.9, 1.001);
}

TEST(a_jump_is_the_exact_parabola) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        new_floor();
        arena_start(&arena, RATES[i]);
        Player *player = arena_stand_player(&arena, VEC3_ZERO);
        const Tuning *tuning = &arena.world->tuning;
        double flight = 2 * walk_tuning(tuning)->jump_speed / tuning->gravity;
        for (uint32_t tick = 1; tick < flight * RATES[i]; tick++) {
            arena_press(&arena, player, BUTTON_JUMP); // only the first does anything
            arena_step(&arena, 1);
            double t = tick / (double)RATES[i];
            assert_near(player->entity.position.y,
                        STANDING_HEIGHT + walk_tuning(tuning)->jump_speed * t - tuning->gravity * t * t / 2,
                        1e-9);
        }
        arena_step(&arena, 2);
        assert_true(walker_of(player)->grounded);
    }
}

TEST(movement_follows_the_aim_and_the_body_turns_to_the_movement) {
    new_floor();
    arena_start(&arena, 60);
    Player *player = arena_stand_player(&arena, VEC3_ZERO);
    *arena_input(&arena, player) = (Input){.aim = aim_from_degrees(90, 40), .move = {AXIS_STEPS, AXIS_STEPS}};
    arena_step(&arena, 1);
    assert_near(player->entity.yaw, walk_tuning(&arena.world->tuning)->turn_rate / 60, 1e-9);
    arena_step(&arena, 60);
    assert_vec3_near(player->entity.velocity,
                     vec3_scale(vec3(-1, 0, -1), walk_tuning(&arena.world->tuning)->speed / sqrt(2)), 1e-9);
    assert_near(player->entity.yaw, 45, 1e-9);
    assert_near(player->aim_yaw, 90, 0);
}

static double height_after_meeting_a_step(double height, double depth, double speed, uint32_t rate,
                                          double yaw) {
    source_add_box(new_floor(), vec3(1 + depth / 2, height / 2, 0), vec3(depth, height, 400));
    arena_start(&arena, rate);
    set_pace(speed);
    Player *player = arena_stand_player(&arena, vec3(speed < 1 ? 0.5 : -0.13 * speed, 0, 0));
    arena_walk(&arena, player, vec3_from_aim(yaw, 0));
    for (uint32_t tick = 0; tick < (0.5 + 3 / speed) * rate && player->entity.position.x < 1.5; tick++) {
        arena_step(&arena, 1);
        assert_true(walker_of(player)->grounded);
    }
    return player->entity.position.x < 0.61 ? 0 : player->entity.position.y - STANDING_HEIGHT + (depth < 1);
}

TEST(a_step_of_35_cm_is_climbed_at_any_speed_and_one_of_45_cm_never) {
    const double speeds[] = {0.1, 0.5, 2, 7, 20, 79}, yaws[] = {-90, -60, -30};
    for (int i = 0; i < 6 * 4 * 3; i++) {
        double speed = speeds[i % 6], yaw = yaws[i / 24];
        uint32_t rate = RATES[i / 6 % 4];
        assert_near(height_after_meeting_a_step(0.35, 50, speed, rate, yaw), 0.35, MOVER_SKIN);
        assert_near(height_after_meeting_a_step(0.45, 50, speed, rate, yaw), 0, 0);
        assert_near(height_after_meeting_a_step(0.45, 0.05, speed, rate, yaw), 0, 0);
    }
}

TEST(stairs_are_followed_up_and_down) {
    const double rises[] = {0.18, 0.25, 0.35}, treads[] = {0.28, 0.25, 0.35}, speeds[] = {1.5, 7, 20};
    for (int i = 0; i < 3 * 3 * 4; i++) {
        double rise = rises[i % 3], tread = treads[i % 3];
        new_floor();
        for (int step = 0; step < 12; step++)
            source_add_box(&arena.source, vec3(step * tread + 10, (step + 0.5) * rise, 0), vec3(20, rise, 4));
        arena_start(&arena, RATES[i / 9]);
        set_pace(speeds[i / 3 % 3]);
        Player *player = arena_stand_player(&arena, vec3(-2, 0, 0));
        walk_without_leaving_the_ground(player, EAST, 8);
        assert_near(player->entity.position.y, 12 * rise + STANDING_HEIGHT, MOVER_SKIN);
        walk_without_leaving_the_ground(player, WEST, 9);
        assert_near(player->entity.position.y, STANDING_HEIGHT, MOVER_SKIN);
    }
}

TEST(slopes_are_followed_up_and_down_and_stood_on_without_creeping) {
    const double slopes[] = {10, 30, 45, 56}, speeds[] = {1.5, 7, 20};
    for (int i = 0; i < 4 * 3 * 4; i++) {
        new_floor();
        add_slope(VEC3_ZERO, slopes[i % 4], 60);
        arena_start(&arena, RATES[i / 12]);
        set_pace(speeds[i / 4 % 3]);
        Player *player = arena_stand_player(&arena, vec3(-2, 0, 0));
        walk_without_leaving_the_ground(player, EAST, 10);
        Vec3 position = player->entity.position;
        double radians = slopes[i % 4] * M_PI / 180;
        assert_near(position.y, position.x * tan(radians) + 0.404 / cos(radians) + 0.5, 0.005);
        arena_walk(&arena, player, VEC3_ZERO);
        arena_step(&arena, 100);
        assert_vec3_near(player->entity.position, position, 1e-6);
        walk_without_leaving_the_ground(player, WEST, 12);
        assert_near(player->entity.position.y, STANDING_HEIGHT, MOVER_SKIN);
    }
}

TEST(a_steep_slope_is_neither_stood_on_nor_climbed) {
    const double slopes[] = {57.5, 70, 85};
    for (int i = 0; i < 3 * 4; i++) {
        new_floor();
        add_slope(VEC3_ZERO, slopes[i % 3], 60);
        arena_start(&arena, RATES[i / 3]);
        Player *player = arena_add_player(&arena, vec3(8 / tan(slopes[i % 3] * M_PI / 180) - 0.8, 9, 0));
        arena_walk(&arena, player, EAST);
        for (uint32_t tick = 0; tick < 10 * RATES[i / 3]; tick++) {
            if (tick > 4 * RATES[i / 3]) arena_press(&arena, player, BUTTON_JUMP);
            arena_step(&arena, 1);
            if (walker_of(player)->grounded)
                assert_near(player->entity.position.y, STANDING_HEIGHT, MOVER_SKIN);
            if (tick == 4 * RATES[i / 3]) assert_true(walker_of(player)->grounded);
            if (tick > 4 * RATES[i / 3]) assert_between(player->entity.position.y, 0, 5);
        }
    }
}

TEST(steering_in_the_air_climbs_no_steep_slope_in_any_gravity) {
    const double slopes[] = {57.5, 62, 75}, gravities[] = {1.62, 5, 9.81};
    for (int i = 0; i < 3 * 3 * 4; i++) {
        new_floor();
        add_slope(VEC3_ZERO, slopes[i % 3], 400);
        arena_start(&arena, RATES[i / 9]);
        double gravity = arena.world->tuning.gravity = gravities[i / 3 % 3];
        Player *player = arena_stand_player(&arena, vec3(-2, 0, 0));
        arena_walk(&arena, player, EAST);
        arena_step(&arena, RATES[i / 9]);
        arena_press(&arena, player, BUTTON_JUMP);
        arena_step(&arena, 1);
        // The energy of a running jump, against the two fifths of gravity that steering leaves.
        double highest = (7.5 * 7.5 + 7 * 7) / (2 * 0.4 * gravity);
        for (uint32_t tick = 0; tick < 60 * RATES[i / 9] && !walker_of(player)->grounded; tick++) {
            arena_step(&arena, 1);
            assert_between(player->entity.position.y, 0, STANDING_HEIGHT + highest);
        }
        assert_near(player->entity.position.y, STANDING_HEIGHT, MOVER_SKIN);
    }
}

TEST(tuning_sets_the_steepest_ground) {
    const double limits[] = {0.25, 0.55, 0.8, 0.9, 0.98};
    for (int i = 0; i < 5 * 2; i++) {
        bool too_steep = i % 2;
        double degrees = acos(limits[i / 2]) * 180 / M_PI + (too_steep ? 1 : -1);
        new_floor();
        add_slope(VEC3_ZERO, degrees, 200);
        arena_start(&arena, 60);
        arena.world->tuning.ground_normal_y = limits[i / 2];
        set_pace(7);
        Player *player = arena_stand_player(&arena, vec3(-2, 0, 0));
        if (too_steep) {
            arena_walk(&arena, player, EAST);
            for (int tick = 0; tick < 120; tick++) {
                arena_step(&arena, 1);
                assert_true(walker_of(player)->grounded);
            }
            assert_near(player->entity.position.y, STANDING_HEIGHT, MOVER_SKIN);
            continue;
        }
        walk_without_leaving_the_ground(player, EAST, 10);
        assert_near(walker_of(player)->ground_normal.y, cos(degrees * M_PI / 180), 1e-4);
        walk_without_leaving_the_ground(player, WEST, 12);
    }
}

TEST(brushing_a_wall_or_a_ceiling_is_not_standing) {
    source_add_box(new_floor(), vec3(1, 10, 0), vec3(1, 20, 20));
    source_add_box(&arena.source, vec3(0, 12.5, 0), vec3(20, 1, 20));
    arena_start(&arena, 60);
    Player *player = arena_add_player(&arena, vec3(0, 10, 0));
    player->entity.velocity = vec3(5, 20, 0);
    arena_walk(&arena, player, EAST);
    for (int tick = 0; tick < 50; tick++) {
        arena_press(&arena, player, BUTTON_JUMP);
        arena_step(&arena, 1);
        assert_false(walker_of(player)->grounded);
        if (tick > 4)
            assert_near(player->entity.velocity.y, -arena.world->tuning.gravity * (tick - 3) / 60, 1e-9);
    }
}

TEST(nobody_stands_on_the_brink_of_a_drop) {
    source_add_box(new_floor(), vec3(-5, 2.5, 0), vec3(10, 5, 10));
    arena_start(&arena, 60);
    set_pace(0.5);
    Player *player = arena_stand_player(&arena, vec3(-0.5, 5, 0));
    arena_walk(&arena, player, EAST);
    for (int tick = 0; tick < 200 && walker_of(player)->grounded; tick++) {
        assert_between(walker_of(player)->ground_normal.y, GROUND_NORMAL_Y, 1 + 1e-9);
        arena_step(&arena, 1);
    }
    assert_near(player->entity.position.x, 0.404 * sqrt(1 - 0.55 * 0.55), 0.02);
}

// Floor and wall are both made of separate boxes, and the player leans on the wall.
TEST(seams_take_no_speed) {
    for (int i = 0; i < 2 * 4 * 3; i++) {
        Vec3 origin = vec3_splat(i % 2 ? 15000 : 0);
        double yaw = 17.0 * (i >> 3);
        SinCos turn = sincos_degrees(yaw);
        arena_free(&arena);
        for (int k = 0; k < 3 * 60; k++) {
            const Vec3 offsets[] = {{0, -0.5, 0}, {0, 0.5, -1}, {0, 1.5, -1}};
            Vec3 centre = vec3_add(offsets[k / 60], vec3(k % 60, 0, 0));
            source_add_box(&arena.source, vec3_add(origin, vec3_turn(centre, turn)), vec3_splat(1))
                ->rotation.y = yaw;
        }
        arena_start(&arena, RATES[i / 2 % 4]);
        set_pace(7);
        Player *player = arena_stand_player(&arena, origin);
        arena_walk(&arena, player, vec3_from_aim(yaw - 60, 0));
        for (uint32_t tick = 0; tick < 8 * arena.world->tick_rate; tick++) {
            Vec3 before = player->entity.position;
            arena_step(&arena, 1);
            Vec3 moved = vec3_unturn(vec3_sub(player->entity.position, before), turn);
            assert_near(moved.x * arena.world->tick_rate, 7 * sqrt(0.75), 0.02);
            assert_near(moved.y, 0, MOVER_SKIN);
            assert_true(walker_of(player)->grounded);
        }
    }
}

// Walks east into something for 3 s, and then back out.
static void check_dead_end(double farthest_low, double farthest_high, double speed, uint32_t rate) {
    arena_start(&arena, rate);
    set_pace(speed);
    Oracle oracle;
    oracle_build(&oracle, &arena.level->source.geometry);
    Player *player = arena_stand_player(&arena, vec3(-12, 0, 0));
    arena_walk(&arena, player, EAST);
    for (uint32_t tick = 0; tick < 4 * rate; tick++) {
        Vec3 before = player->entity.position;
        arena_step(&arena, 1);
        assert_near(oracle_penetration(&oracle, &POSE_IDENTITY, player->entity.position), 0, 0);
        if (tick > 3 * rate) assert_vec3_near(player->entity.position, before, 0.001); // no trembling
    }
    assert_between(player->entity.position.x, farthest_low, farthest_high);
    walk_without_leaving_the_ground(player, WEST, 12);
    assert_int_equal(player->entity.teleports, 1);
    oracle_free(&oracle);
}

TEST(a_wedge_stops_a_player_and_lets_them_back_out) {
    const double half_angles[] = {3, 10, 45, 80};
    for (int i = 0; i < 4 * 4 * 2; i++) {
        double degrees = half_angles[i % 4], sine = sin(degrees * M_PI / 180), speed = i < 16 ? 7 : 70;
        new_floor();
        for (int side = -1; side <= 1; side += 2) {
            Vec3 centre = vec3_turn(vec3(0, 2, side * 0.5), sincos_degrees(side * degrees));
            source_add_box(&arena.source, centre, vec3(40, 4, 1))->rotation.y = side * degrees;
        }
        check_dead_end(-0.405 / sine, -0.4 / sine, speed, RATES[i / 4 % 4]);

        // A ceiling that comes down to the floor, from the height of the head's centre.
        double cosine = cos(degrees * M_PI / 180);
        Vec3 normal = {sine, cosine, 0};
        source_add_box(new_floor(), vec3_add_scaled(vec3(0, 1.404, 0), normal, 0.5), vec3(40, 1, 10))
            ->rotation.z = -degrees;
        check_dead_end(-0.407 / sine, -0.398 / sine, speed, RATES[i / 4 % 4]);
    }
}

TEST(a_corridor_a_centimetre_wider_and_taller_than_the_player_is_walked_at_full_speed) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        source_add_box(new_floor(), vec3(0, 2.31, 0), vec3(60, 1, 4));
        source_add_box(&arena.source, vec3(0, 1, 0.905), vec3(60, 2, 1));
        source_add_box(&arena.source, vec3(0, 1, -0.905), vec3(60, 2, 1));
        arena_start(&arena, RATES[i]);
        set_pace(7);
        Player *player = arena_stand_player(&arena, VEC3_ZERO);
        walk_without_leaving_the_ground(player, vec3_from_aim(-80, 0), 10);
        walk_without_leaving_the_ground(player, vec3_from_aim(100, 0), 10);
    }
}

TEST(a_pit_between_steep_slopes_can_be_jumped_out_of) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        new_floor();
        add_slope(vec3(0, 5, 0), 65, 3);
        add_slope(vec3(0, 5, 0), -65, 3);
        arena_start(&arena, RATES[i]);
        Player *player = arena_add_player(&arena, vec3(0, 7, 0));
        arena_step(&arena, RATES[i]);
        assert_false(walker_of(player)->grounded);
        assert_near(player->entity.position.y, 5.5 + 0.404 / cos(65 * M_PI / 180), 0.01);
        arena_press(&arena, player, BUTTON_JUMP);
        arena_walk(&arena, player, EAST);
        arena_step(&arena, 3 * RATES[i]);
        assert_near(player->entity.position.y, STANDING_HEIGHT, MOVER_SKIN);
    }
}

TEST(a_player_inside_geometry_is_moved_out) {
    source_add_box(new_floor(), vec3(0, 3, 0), vec3(6, 6, 6));
    source_add_box(&arena.source, vec3(3.8, 3, 0), vec3(0.6, 6, 6));
    arena_start(&arena, 60);
    Oracle oracle;
    oracle_build(&oracle, &arena.level->source.geometry);
    Player *player = arena_add_player(&arena, VEC3_ZERO);
    Random random = {1};
    for (int i = 0; i < 500; i++) {
        Vec3 start = vec3_add(vec3(0, 3, 0), random_vec3(&random, 4));
        entity_teleport(&player->entity, start);
        arena_step(&arena, 1);
        assert_near(oracle_penetration(&oracle, &POSE_IDENTITY, player->entity.position), 0, 0);
        assert_false(oracle_inside_a_box(&oracle, player->entity.position));
        assert_vec3_near(player->entity.position, start, 6);
    }
    oracle_free(&oracle);
}

TEST(a_thin_wall_stops_any_speed_and_other_players_stop_nothing) {
    source_add_box(new_floor(), vec3(100, 50, 0), vec3(0.001, 100, 10));
    arena_start(&arena, 20);
    arena.world->tuning.max_speed = 1000;
    Player *bystander = arena_stand_player(&arena, vec3(5, 0, 0)),
           *runner = arena_stand_player(&arena, VEC3_ZERO);
    Player *flier = arena_add_player(&arena, vec3(0, 50, 0));
    flier->entity.velocity.x = runner->entity.velocity.x = 1000;
    arena_step(&arena, 10);
    assert_near(flier->entity.position.x, 99.6, 0.01);
    assert_near(runner->entity.position.x, 99.6, 0.01);
    assert_vec3_near(bystander->entity.position, vec3(5, STANDING_HEIGHT, 0), 1e-9);
}

TEST(falling_out_of_the_level_respawns) {
    source_place(new_floor(), NULL, vec3(3, 1, 4), 30, 0);
    arena_start(&arena, 60);
    arena.world->respawns = true;
    Player *player = arena_add_player(&arena, vec3(300, -1, 0));
    const Tuning *tuning = &arena.world->tuning;
    arena_step(&arena, (uint32_t)(60 * sqrt(2 * tuning->fall_depth / tuning->gravity)));
    assert_int_equal(arena_count_events(&arena, &EVENT_RESPAWNED), 0);
    arena_step(&arena, 1);
    assert_int_equal(arena_count_events(&arena, &EVENT_RESPAWNED), 1);
    assert_vec3_near(player->entity.position, vec3(3, 1, 4), 0);
    assert_vec3_near(player->entity.velocity, VEC3_ZERO, 0);
    assert_int_equal(player->entity.teleports, 2);
}

TEST(the_dead_do_nothing_and_respawn_whole) {
    source_place(new_floor(), NULL, vec3(3, 1, 4), 30, 0);
    arena_start(&arena, 60);
    arena.world->respawns = true;
    Player *player = arena_stand_player(&arena, VEC3_ZERO);
    world_hurt(arena.world, &player->entity, (Wound){60, "test"});
    assert_int_equal(player->health, 40);
    world_hurt(arena.world, &player->entity, (Wound){1e9, "test"});
    assert_int_equal(player->health, 0);
    arena_walk(&arena, player, EAST);
    arena_step(&arena, 119);
    assert_true(player->entity.hidden);
    assert_near(player->entity.position.x, 0, 0);
    arena_step(&arena, 1);
    assert_vec3_near(player->entity.position, vec3(3, 1, 4), 0);
    assert_int_equal(player->health, 100);
    assert_false(player->entity.hidden);
}

TEST(velocity_follows_the_slope_and_a_jump_adds_to_it) {
    const double slopes[] = {10, 30, 45, 56}, speeds[] = {1.5, 7, 20, 40}, yaws[] = {-90, -40, 0, 60, 90};
    for (int i = 0; i < 4 * 4 * 5 * 4; i++) {
        arena_free(&arena);
        double radians = slopes[i % 4] * M_PI / 180, speed = speeds[i / 4 % 4];
        uint32_t rate = RATES[i / 80];
        source_add_box(&arena.source, VEC3_ZERO, vec3(400, 1, 400))->rotation.z = slopes[i % 4];
        arena_start(&arena, rate);
        set_pace(speed);
        arena.world->tuning.max_speed = 200;
        Player *player = arena_stand_player(&arena, vec3(0, 1 / cos(radians), 0));
        arena_walk(&arena, player, vec3_from_aim(yaws[i / 16 % 5], 0));
        arena_step(&arena, 3);
        Vec3 before = player->entity.position;
        arena_step(&arena, 1);
        Vec3 start = player->entity.position, velocity = player->entity.velocity;
        assert_vec3_near(velocity, vec3_scale(vec3_sub(start, before), rate), 0.01);
        assert_near(velocity.y, velocity.x * tan(radians), 1e-3);

        arena_press(&arena, player, BUTTON_JUMP);
        for (uint32_t tick = 1; tick < 0.74 * rate; tick++) {
            arena_step(&arena, 1);
            double t = tick / (double)rate;
            assert_false(walker_of(player)->grounded);
            assert_vec3_near(player->entity.position,
                             vec3_add(vec3_add_scaled(start, velocity, t), vec3(0, 7.5 * t - 10 * t * t, 0)),
                             1e-3);
        }
    }
}

// It rises eastward from the origin, for 6 m of height. Beyond is a drop, or a plateau.
static void add_ramp(double degrees, bool plateau, bool meshed) {
    double run = 6 / tan(degrees * M_PI / 180);
    if (plateau) source_add_box(&arena.source, vec3(run + 50, 3, 0), vec3(100, 6, 40));
    if (!meshed) add_slope(vec3(run / 2, 3, 0), degrees, hypot(run, 6));
    for (int i = 0; meshed && i < 10; i++) {
        Vec3 low = {run * i / 10, 0.6 * i, -20}, high = {run * (i + 1) / 10, 0.6 * (i + 1), 20};
        source_add_face(&arena.source, low, high, vec3(low.x, low.y, 20));
        source_add_face(&arena.source, low, high, vec3(high.x, high.y, -20));
    }
}

TEST(a_skid_leaves_along_a_ramp_without_gaining_energy_and_a_walk_keeps_to_the_crest) {
    const double slopes[] = {12, 30, 45};
    for (int i = 0; i < 3 * 4 * 2 * 2 * 2; i++) {
        double degrees = slopes[i % 3], tangent = tan(degrees * M_PI / 180);
        bool plateau = i / 12 % 2;
        new_floor();
        add_ramp(degrees, plateau, i / 24 % 2);
        arena_start(&arena, RATES[i / 3 % 4]);
        if (i >= 48) walk_tuning(&arena.world->tuning)->skid_friction = 0;
        Player *player = arena_stand_player(&arena, vec3(-2, 0, 0));
        player->entity.velocity.x = 55;
        double energy = 55 * 55 / 2.0 + 20 * STANDING_HEIGHT;
        while (walker_of(player)->grounded && arena.world->tick < 1000)
            arena_step(&arena, 1);
        Vec3 velocity = player->entity.velocity, position = player->entity.position;
        assert_between(velocity.y / velocity.x - tangent, -0.03 - 20 * arena.world->dt / velocity.x, 0.03);
        assert_between(position.y, 6.7, 7.1 + velocity.y * arena.world->dt);
        assert_between(vec3_length_squared(velocity) / 2 + 20 * position.y, 200, energy + 20);

        if (!plateau) continue;
        entity_teleport(&player->entity, vec3(-2, STANDING_HEIGHT, 0));
        arena_step(&arena, 2);
        set_pace(7);
        walk_without_leaving_the_ground(player, EAST, 6 / tangent + 6);
        walk_without_leaving_the_ground(player, WEST, 6 / tangent + 6);
    }
}

TEST(a_swing_that_lands_on_a_ramp_is_launched_by_it) {
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        new_floor();
        add_ramp(30, false, false);
        source_add_box(&arena.source, vec3(0, 52.5, 0), vec3(2, 1, 2));
        arena_start(&arena, RATES[i]);
        Player *player = arena_add_player(&arena, vec3(-48, 38, 0));
        arena_hook(&arena, player, 0, vec3(0, 52, 0));
        while (!walker_of(player)->grounded && arena.world->tick < 1000)
            arena_step(&arena, 1);
        assert_between(player->entity.position.x, 0, 6);
        arena_input(&arena, player)->held = 0;
        double highest = 0;
        for (uint32_t tick = 0; tick < 2 * RATES[i]; tick++) {
            arena_step(&arena, 1);
            highest = fmax(highest, player->entity.position.y);
        }
        // It lands at 38 m/s, keeps cos 30 of that, and skids about 8 m.
        assert_near(highest - 6.9, (pow(38 * 0.75, 2) - 2 * 25 * 8) / 3 / 40, 1.5);
    }
}

TEST(a_player_deep_in_a_box_comes_out_with_ground_beneath) {
    Random random = {1};
    for (int i = 0; i < 200; i++) {
        double width = random_between(&random, 3, 300), height = random_between(&random, 3, 200);
        arena_free(&arena);
        // The floor may be no wider than the box, and there may be a cellar.
        source_add_box(&arena.source, vec3(0, -0.5, 0), i % 2 ? vec3(900, 1, 900) : vec3(width, 1, width));
        if (i % 3 == 0) source_add_box(&arena.source, vec3(0, -6, 0), vec3(width, 1, width));
        source_add_box(&arena.source, vec3(0, height / 2, 0), vec3(width, height, width))->rotation.y =
            i % 2 * i;
        arena_start(&arena, 20);
        Vec3 start = random_vec3(&random, width / 3);
        start.y = i % 4 < 2 ? STANDING_HEIGHT : random_between(&random, 0.1, height);
        Player *player = arena_add_player(&arena, start);
        arena_step(&arena, 20 * 8);
        assert_true(walker_of(player)->grounded);
        assert_between(player->entity.position.y, PLAYER_HEIGHT / 2, height + 1);
        assert_int_equal(player->entity.teleports, 2);
    }
}

TEST(a_ramp_throws_as_high_wherever_in_a_tick_its_lip_comes) {
    for (int i = 0; i < 4 * 5; i++) {
        new_floor();
        add_ramp(30, false, false);
        arena_start(&arena, RATES[i % 4]);
        Player *player = arena_stand_player(&arena, vec3(-2 - 0.1 * i, 0, 0));
        player->entity.velocity.x = 55;
        while (walker_of(player)->grounded && arena.world->tick < 1000)
            arena_step(&arena, 1);
        // Followed back to the lip, the parabola lies along the ramp.
        Vec3 velocity = player->entity.velocity;
        double since = (player->entity.position.x - 6 * sqrt(3)) / velocity.x;
        assert_near(velocity.y + arena.world->tuning.gravity * since, velocity.x / sqrt(3), 0.2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_is_the_exact_parabola),
        cmocka_unit_test(movement_follows_the_aim_and_the_body_turns_to_the_movement),
        cmocka_unit_test(a_step_of_35_cm_is_climbed_at_any_speed_and_one_of_45_cm_never),
        cmocka_unit_test(stairs_are_followed_up_and_down),
        cmocka_unit_test(slopes_are_followed_up_and_down_and_stood_on_without_creeping),
        cmocka_unit_test(a_steep_slope_is_neither_stood_on_nor_climbed),
        cmocka_unit_test(steering_in_the_air_climbs_no_steep_slope_in_any_gravity),
        cmocka_unit_test(tuning_sets_the_steepest_ground),
        cmocka_unit_test(brushing_a_wall_or_a_ceiling_is_not_standing),
        cmocka_unit_test(nobody_stands_on_the_brink_of_a_drop),
        cmocka_unit_test(seams_take_no_speed),
        cmocka_unit_test(a_wedge_stops_a_player_and_lets_them_back_out),
        cmocka_unit_test(a_corridor_a_centimetre_wider_and_taller_than_the_player_is_walked_at_full_speed),
        cmocka_unit_test(a_pit_between_steep_slopes_can_be_jumped_out_of),
        cmocka_unit_test(a_player_inside_geometry_is_moved_out),
        cmocka_unit_test(a_thin_wall_stops_any_speed_and_other_players_stop_nothing),
        cmocka_unit_test(falling_out_of_the_level_respawns),
        cmocka_unit_test(the_dead_do_nothing_and_respawn_whole),
        cmocka_unit_test(velocity_follows_the_slope_and_a_jump_adds_to_it),
        cmocka_unit_test(a_skid_leaves_along_a_ramp_without_gaining_energy_and_a_walk_keeps_to_the_crest),
        cmocka_unit_test(a_swing_that_lands_on_a_ramp_is_launched_by_it),
        cmocka_unit_test(a_player_deep_in_a_box_comes_out_with_ground_beneath),
        cmocka_unit_test(a_ramp_throws_as_high_wherever_in_a_tick_its_lip_comes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
