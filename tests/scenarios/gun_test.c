// Shooting at players, crates and aircraft, with and without lag.
#include "support/check.h"

#include "mechanics/aircraft.h"
#include "mechanics/gun.h"
#include "support/arena.h"
#include "world/history.h"

static Arena arena;
static History history;
static Player *shooter;

static void start(bool with_history) {
    source_add_floor(&arena.source);
    arena_start(&arena, 60);
    shooter = arena_add_player(&arena, vec3(0, 0.904, 0));
    if (with_history) assert_true(history_init(&history, arena.world, 32));
}

static void finish(void) {
    history_free(&history);
    arena_free(&arena);
}

static void run(uint32_t ticks) {
    for (; ticks > 0; ticks--) {
        arena_step(&arena, 1);
        if (history.slots) history_record(&history);
    }
}

// On the next tick.
static void fire_at(Vec3 point, double lag_ticks) {
    Input *input = arena_input(&arena, shooter);
    input->aim = aim_toward(vec3_sub(point, shooter->entity.position));
    input->view_lag = (uint16_t)(lag_ticks * LAG_STEPS);
    input->pressed = BUTTON_FIRE;
}

static Aircraft *add_aircraft(Vec3 position, double yaw, double speed) {
    aircraft_tuning(&arena.world->tuning)->cruise_speed = speed;
    Player *pilot = arena_add_player(&arena, position);
    pilot->entity.yaw = yaw;
    return aircraft_start_flying(arena.world, pilot);
}

TEST(gunfire_takes_health_and_the_dead_respawn) {
    source_place(&arena.source, NULL, vec3(50, 1, 50), 0, 0);
    start(false);
    arena.world->respawns = true;
    Player *victim = arena_add_player(&arena, vec3(0, 0.904, -30));
    for (int health = 80; health >= 0; health -= 20) {
        fire_at(victim->entity.position, 0);
        run(20);
        assert_int_equal(victim->health, health);
    }
    assert_vec3_near(arena_last_event(&arena, &EVENT_BULLET_HIT)->point, vec3(0, 0.904, -29.6), 0.01);
    assert_int_equal(arena_last_event(&arena, &EVENT_DIED)->subject, shooter->entity.id);
    fire_at(victim->entity.position, 0);
    run(120);
    assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_HIT), 5);
    assert_int_equal(victim->health, 100);
    assert_vec3_near(victim->entity.position, vec3(50, 0.9, 50), 0.11);
    finish();
}

TEST(a_bullet_never_hits_its_shooter) {
    start(false);
    gun_tuning(&arena.world->tuning)->on_foot.speed = 10;
    gun_tuning(&arena.world->tuning)->on_foot.gravity = 20;
    fire_at(vec3(0, 100, 0), 0);
    run(120);
    assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_HIT), 1);
    assert_vec3_near(arena_last_event(&arena, &EVENT_BULLET_HIT)->point, VEC3_ZERO, 1e-3);
    assert_int_equal(shooter->health, 100);
    finish();
}

TEST(no_way_of_pressing_beats_the_rate_of_fire) {
    for (int period = 0; period < 12; period++) {
        start(false);
        gun_tuning(&arena.world->tuning)->on_foot.rate = 8;
        for (int tick = 0; tick < 600; tick++) {
            *arena_input(&arena, shooter) = (Input){
                .held = period ? 0 : BUTTON_FIRE, .pressed = period && tick % period == 0 ? BUTTON_FIRE : 0};
            run(1);
        }
        assert_between(arena_count_events(&arena, &EVENT_BULLET_FIRED), period <= 1 ? 80 : 40, 80);
        finish();
    }
}

TEST(a_full_pool_refuses_and_carries_on) {
    start(false);
    while (bullet_spawn(arena.world, vec3(0, 50, 0), VEC3_ZERO, &(Weapon){.lifetime = 0.5})) {
    }
    fire_at(VEC3_ZERO, 0);
    run(40);
    assert_int_equal(arena.world->pools[KIND_BULLET].refused, 2);
    fire_at(VEC3_ZERO, 0);
    run(2);
    assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_FIRED), 1);
    assert_int_equal(arena_last_event(&arena, &EVENT_BULLET_HIT)->serial, 2);
    finish();
}

TEST(a_bullet_and_an_aircraft_that_cross_in_mid_tick_meet) {
    for (int i = 0; i < 2 * COLLISION_MODES; i++) {
        start(i % 2);
        Aircraft *aircraft = add_aircraft(vec3(0, 100, 0), 0, 120);
        // Through the tail, which is gone by the end of the tick, as the bullet is.
        bullet_spawn(arena.world, vec3(0, 102, 3), vec3(0, -240, 0),
                     &(Weapon){.lifetime = 1, .damage = 10, .collision = i >> 1});
        run(5);
        assert_int_equal(aircraft->health, i / 2 >= COLLISION_CONTINUOUS_DYNAMIC ? 190 : 200);
        finish();
    }
}

TEST(a_rolling_wing_meets_a_bullet_that_it_only_turns_into) {
    for (int with_history = 0; with_history < 2; with_history++) {
        start(with_history);
        aircraft_tuning(&arena.world->tuning)->roll_rate = 720;
        Aircraft *aircraft = add_aircraft(vec3(0, 100, 0), 0, 30);
        arena.inputs[id_index(aircraft->pilot)].stick[2] = AXIS_STEPS;
        run(60);
        // Just inside the rising edge of the wing tip, which has left by the end of the tick.
        Pose pose = entity_pose(arena.level, &aircraft->entity, world_moment(arena.world, 0));
        bullet_spawn(arena.world, pose_to_world(&pose, vec3(3.9, 0.8, -6)), vec3(0, 0, 1000),
                     &(Weapon){.lifetime = 1, .damage = 10, .collision = COLLISION_CONTINUOUS_DYNAMIC});
        run(1);
        assert_int_equal(aircraft->health, 190);
        finish();
    }
}

TEST(a_fast_aircraft_is_hit_where_the_shooter_saw_it) {
    for (int lag = 0; lag <= 9; lag += 9) {
        start(true);
        // It passes overhead on tick 30, at 4 m a tick, and the bullet takes 6 ticks to climb there.
        Aircraft *aircraft = add_aircraft(vec3(0, 21, 120), 0, 240);
        run(30 + 9 - 6 - 1);
        fire_at(vec3(0, 21, 0), lag);
        run(20);
        assert_int_equal(aircraft->health, lag ? 180 : 200);
        assert_vec3_near(aircraft->entity.position, vec3(0, 21, 120 - 4.0 * 52), 1e-9);
        finish();
    }
}

TEST(a_respawn_ends_a_targets_history) {
    for (int respawns = 0; respawns < 2; respawns++) {
        start(true);
        Player *victim = arena_add_player(&arena, vec3(0, 0.904, -10));
        run(20);
        if (respawns) entity_teleport(&victim->entity, vec3(1, 0.904, -10));
        victim->entity.position.x = 1;
        fire_at(vec3(0, 0.904, -10), 9);
        run(20);
        assert_int_equal(victim->health, respawns ? 100 : 80);
        finish();
    }
}

TEST(cover_protects_from_any_view_that_is_newer_than_it) {
    const double lags[] = {6, 27};
    for (int i = 0; i < 2; i++) {
        source_add_box(&arena.source, vec3(5.5, 2, -4), vec3(10, 4, 0.2));
        start(true);
        Player *victim = arena_add_player(&arena, vec3(0, 0.904, -5));
        run(30);
        arena_input(&arena, victim)->move[0] = AXIS_STEPS;
        run(30); // the last 300 ms of them behind the wall
        fire_at(vec3(0, 0.904, -5), lags[i]);
        run(10);
        assert_int_equal(victim->health, i ? 80 : 100);
        finish();
    }
}

TEST(a_rider_is_rewound_on_a_platform_that_is_not) {
    source_set_path(source_add_platform(&arena.source, vec3(-20, 1, -10), vec3(6, 0.5, 6)), vec3(100, 1, -10),
                    20);
    start(true);
    Player *rider = arena_add_player(&arena, vec3(-20, 2.154, -10));
    entity_set_frame(arena.level, &rider->entity, platform_id(0), world_moment(arena.world, 0));
    rider->entity.velocity = VEC3_ZERO;
    run(56);
    assert_int_equal(rider->entity.frame, platform_id(0));
    fire_at(vec3_add(arena_position(&arena, &rider->entity), vec3(20.0 * 4 / 60, 0, 0)), 15);
    run(10);
    assert_int_equal(rider->health, 80);
    finish();
}

TEST(a_target_is_found_wherever_it_is_and_however_large) {
    for (int i = 0; i < 200; i++) {
        Vec3 place = {-15000 + 151.3 * i, 100, 9000 - 77.7 * i};
        double size = i % 2 ? 20 : 1;
        source_place(&arena.source, "crate", place, 0, size);
        start(false);
        arena.world->tuning.gravity = arena.world->tuning.max_speed = 0;
        bullet_spawn(arena.world, vec3_add(place, vec3(0.49 * size, size, -0.49 * size)), vec3(0, -100, 0),
                     &(Weapon){.lifetime = 1, .collision = COLLISION_CONTINUOUS_DYNAMIC});
        run(10);
        assert_int_equal(arena_count_events(&arena, &EVENT_BULLET_HIT), 1);
        finish();
    }
}

TEST(a_crate_shields_a_player) {
    source_place(&arena.source, "crate", vec3(0, 1, -5), 45, 2);
    start(false);
    Player *victim = arena_add_player(&arena, vec3(0, 0.904, -8));
    fire_at(victim->entity.position, 0);
    run(10);
    const Event *hit = arena_last_event(&arena, &EVENT_BULLET_HIT);
    assert_int_equal(id_kind(hit->subject), KIND_CRATE);
    assert_vec3_near(hit->point, vec3(0, 0.904, -5 + M_SQRT2), 0.01);
    assert_int_equal(victim->health, 100);
    finish();
}

TEST(an_aircraft_fires_along_its_nose_and_shoots_another_down) {
    start(false);
    Aircraft *hunter = add_aircraft(vec3(0, 100, 0), 90, 60),
             *prey = add_aircraft(vec3(-100, 100, 0), 90, 60);
    const Player *victim = (Player *)world_find(arena.world, prey->pilot);
    arena.inputs[id_index(hunter->pilot)].held = BUTTON_FIRE;
    run(1);
    assert_vec3_near(world_next(arena.world, KIND_BULLET, 0)->velocity, vec3(-660, 0, 0), 1e-9);
    run(70);
    assert_int_equal(hunter->health, 200);
    assert_false(prey->entity.alive);
    assert_int_equal(victim->health, 0);
    assert_int_equal(arena_last_event(&arena, &EVENT_DIED)->subject, hunter->pilot);
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gunfire_takes_health_and_the_dead_respawn),
        cmocka_unit_test(a_bullet_never_hits_its_shooter),
        cmocka_unit_test(no_way_of_pressing_beats_the_rate_of_fire),
        cmocka_unit_test(a_full_pool_refuses_and_carries_on),
        cmocka_unit_test(a_bullet_and_an_aircraft_that_cross_in_mid_tick_meet),
        cmocka_unit_test(a_rolling_wing_meets_a_bullet_that_it_only_turns_into),
        cmocka_unit_test(a_fast_aircraft_is_hit_where_the_shooter_saw_it),
        cmocka_unit_test(a_respawn_ends_a_targets_history),
        cmocka_unit_test(cover_protects_from_any_view_that_is_newer_than_it),
        cmocka_unit_test(a_rider_is_rewound_on_a_platform_that_is_not),
        cmocka_unit_test(a_target_is_found_wherever_it_is_and_however_large),
        cmocka_unit_test(a_crate_shields_a_player),
        cmocka_unit_test(an_aircraft_fires_along_its_nose_and_shoots_another_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
