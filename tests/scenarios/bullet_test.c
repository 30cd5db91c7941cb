// Bullets against walls and blades, by collision mode.
#include "support/check.h"

#include "math/hash.h"
#include "mechanics/gun.h"
#include "support/arena.h"

enum { VOLLEY = 250 };

static Arena arena;

static Bullet *launch(Vec3 position, Vec3 velocity, double radius, CollisionMode mode) {
    Bullet *bullet = bullet_spawn(arena.world, position, velocity,
                                  &(Weapon){.radius = radius, .lifetime = 1, .collision = (int32_t)mode});
    assert_non_null(bullet);
    return bullet;
}

// Returns the hits, which are left as the arena's only events.
static uint32_t fly_all(void) {
    arena.event_count = 0;
    while (world_next(arena.world, KIND_BULLET, 0))
        arena_step(&arena, 1);
    return arena_count_events(&arena, &EVENT_BULLET_HIT);
}

static double percent_stopped(double speed, CollisionMode mode) {
    for (int i = 0; i < VOLLEY; i++)
        launch(vec3(-5 - speed / 50 * (i + 0.5) / VOLLEY, 0, 0), vec3(speed, 0, 0), 0.05, mode);
    return 100.0 * fly_all() / VOLLEY;
}

TEST(discrete_stops_the_share_that_lands_in_the_wall_and_the_other_modes_stop_all) {
    source_add_box(&arena.source, VEC3_ZERO, vec3(0.4, 10, 10));
    arena_start(&arena, 50);
    const double speeds[] = {10, 25, 30, 60, 300}, percents[] = {100, 100, 83, 42, 8};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        assert_near(percent_stopped(speeds[i], COLLISION_DISCRETE), percents[i], 1);
        for (int mode = COLLISION_CONTINUOUS; mode < COLLISION_MODES; mode++)
            assert_near(percent_stopped(speeds[i], mode), 100, 0);
    }
    arena_free(&arena);
}

TEST(ten_thousand_bullets_all_hit_a_thin_wall_in_each_swept_mode) {
    Vec3 wall = {9000, 300, -12000};
    source_add_box(&arena.source, wall, vec3(0.002, 60, 60));
    arena_start(&arena, 60);
    Random random = {1};
    for (int volley = 0; volley < 3 * 10000 / VOLLEY; volley++) {
        CollisionMode mode = COLLISION_CONTINUOUS + volley % 3;
        for (int i = 0; i < VOLLEY; i++) {
            Vec3 direction =
                vec3_from_aim(random_between(&random, -130, -50), random_between(&random, -30, 30));
            launch(vec3_add_scaled(wall, direction, -random_between(&random, 1, 20)),
                   vec3_scale(direction, random_between(&random, 30, 1000)), i % 2 ? 0.05 : 0, mode);
        }
        assert_int_equal(fly_all(), VOLLEY);
        for (int i = 0; i < VOLLEY; i++)
            assert_near(arena.events[i].point.x, wall.x, mode == COLLISION_SPECULATIVE ? 0.003 : 0.002);
    }
    arena_free(&arena);
}

// The least gap between a bullet and a 12 m blade that turns about Y, by brute force.
static double blade_gap(Vec3 from, Vec3 velocity, double radius, double start_seconds) {
    double least = 1e9, speed = vec3_length(velocity);
    for (double t = 0; t * speed < 40 && least > -0.002;) {
        Vec3 p = vec3_add_scaled(from, velocity, t);
        double angle = 900 * (start_seconds + t) * M_PI / 180;
        Vec3 out = {fabs(p.x * cos(angle) - p.z * sin(angle)) - 6, fabs(p.y) - 1,
                    fabs(p.x * sin(angle) + p.z * cos(angle)) - 0.01};
        double gap =
            vec3_length(vec3_max(out, VEC3_ZERO)) + fmin(fmax(out.x, fmax(out.y, out.z)), 0) - radius;
        least = fmin(least, gap);
        t += fmax(gap / 2, 0.001) / (speed + 100);
    }
    return least;
}

// Returns the widest gap across which a bullet hit.
static double shoot_at_blade(CollisionMode mode, double speed_max) {
    source_add_platform(&arena.source, VEC3_ZERO, vec3(12, 2, 0.02))->spin = vec3(0, 900, 0);
    arena_start(&arena, 60);
    Random random = {2};
    uint32_t hits = 0, shots = 1500;
    double widest = 0;
    for (uint32_t i = 0; i < shots; i++) {
        Vec3 direction = vec3_from_aim(random_between(&random, -180, 180), i % 4 ? 0 : -80);
        Vec3 through = {random_between(&random, -8, 8), 0, random_between(&random, -8, 8)};
        Vec3 from = vec3_add_scaled(through, direction, -18);
        Vec3 velocity = vec3_scale(direction, random_between(&random, 30, speed_max));
        double radius = i % 3 ? 0.05 : 0,
               gap = blade_gap(from, velocity, radius, (double)arena.world->tick / 60);
        launch(from, velocity, radius, mode)->lifetime = 40 / vec3_length(velocity);
        bool hit = fly_all();
        if (gap < -0.002) assert_true(hit);
        if (hit) widest = fmax(widest, gap);
        hits += hit;
    }
    assert_between(hits, 0.2 * shots, 0.8 * shots);
    arena_free(&arena);
    return widest;
}

TEST(a_fast_thin_blade_meets_exactly_the_bullets_in_its_path) {
    assert_between(shoot_at_blade(COLLISION_CONTINUOUS_DYNAMIC, 100), 0, 0.002);
    assert_between(shoot_at_blade(COLLISION_CONTINUOUS_DYNAMIC, 1000), 0, 0.002);
}

TEST(speculation_misses_no_bullet_in_a_blades_path) {
    assert_between(shoot_at_blade(COLLISION_SPECULATIVE, 100), 0, 100.0 / 60 / 2);
    assert_between(shoot_at_blade(COLLISION_SPECULATIVE, 1000), 0, 1000.0 / 60 / 2);
}

TEST(speculation_hits_a_corner_that_a_sweep_passes) {
    source_add_box(&arena.source, VEC3_ZERO, vec3_splat(2))->rotation = vec3(45, 0, 0);
    arena_start(&arena, 60);
    // 0.3 m clear of a sloping face.
    Vec3 from = {-3, 1.35 * M_SQRT1_2, 1.35 * M_SQRT1_2};
    launch(from, vec3(300, 0, 0), 0.05, COLLISION_CONTINUOUS_DYNAMIC);
    assert_int_equal(fly_all(), 0);
    launch(from, vec3(300, 0, 0), 0.05, COLLISION_SPECULATIVE);
    assert_int_equal(fly_all(), 1);
    arena_free(&arena);
}

TEST(continuous_only_overlaps_what_moves) {
    source_add_platform(&arena.source, VEC3_ZERO, vec3(0.4, 10, 10))->spin = vec3(90, 0, 0);
    arena_start(&arena, 50);
    assert_near(percent_stopped(60, COLLISION_CONTINUOUS), 42, 1);
    assert_near(percent_stopped(60, COLLISION_CONTINUOUS_DYNAMIC), 100, 0);
    arena_free(&arena);
}

TEST(a_bullet_falls_on_a_parabola_and_no_field_changes) {
    source_add_floor(&arena.source);
    arena_start(&arena, 60);
    arena.world->tick = UINT32_MAX - 20;
    Bullet *bullet = launch(vec3(0, 5, 0), vec3(50, 0, 0), 0, COLLISION_CONTINUOUS_DYNAMIC);
    bullet->gravity = 10;
    bullet->lifetime = 5;
    Bullet launched = *bullet, watched = *bullet;
    const Layout *layout = arena.world->pools[KIND_BULLET].layout;
    layout_snap(layout, &watched);
    arena_step(&arena, 30);
    assert_null(layout_first_difference(layout, bullet, &launched));
    Entity placed = bullet_at(arena.world, &watched.entity, world_moment(arena.world, 0));
    assert_vec3_near(placed.position, vec3(25, 3.75, 0), 1e-9);
    assert_vec3_near(placed.velocity, vec3(50, -5, 0), 1e-9);
    assert_int_equal(fly_all(), 1);
    assert_vec3_near(arena.events[0].point, vec3(50, 0, 0), 0.01);
    assert_int_equal(arena.events[0].value, launched.entity.id);
    arena_free(&arena);
}

TEST(a_bullet_stops_at_the_first_thing_that_it_touches) {
    source_add_box(&arena.source, vec3(9, 0, 0), vec3(1, 4, 4));
    source_add_platform(&arena.source, vec3(6, 0, 0), vec3(1, 4, 4));
    arena_start(&arena, 60);
    launch(VEC3_ZERO, vec3(1000, 0, 0), 0.1, COLLISION_CONTINUOUS_DYNAMIC);
    launch(vec3(15, 0, 0), vec3(-1000, 0, 0), 0.1, COLLISION_CONTINUOUS_DYNAMIC);
    assert_int_equal(fly_all(), 2);
    assert_int_equal(arena.events[0].subject, platform_id(0));
    assert_vec3_near(arena.events[0].point, vec3(5.5, 0, 0), 1e-4);
    assert_int_equal(arena_last_event(&arena, &EVENT_BULLET_HIT)->subject, 0);
    assert_vec3_near(arena_last_event(&arena, &EVENT_BULLET_HIT)->point, vec3(9.5, 0, 0), 1e-4);
    arena_free(&arena);
}

TEST(a_bullet_ends_with_its_lifetime_or_at_the_worlds_limit) {
    arena_start(&arena, 60);
    const Bullet *timed = launch(VEC3_ZERO, vec3(0, -500, 0), 0, COLLISION_DISCRETE);
    const Bullet *far = launch(vec3(WORLD_LIMIT - 10.5, 0, 0), vec3(60, 0, 0), 0, COLLISION_DISCRETE);
    for (int tick = 1; tick <= 60; tick++) {
        arena_step(&arena, 1);
        assert_int_equal(timed->entity.alive, tick < 60);
        assert_int_equal(far->entity.alive, tick < 11);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(discrete_stops_the_share_that_lands_in_the_wall_and_the_other_modes_stop_all),
        cmocka_unit_test(ten_thousand_bullets_all_hit_a_thin_wall_in_each_swept_mode),
        cmocka_unit_test(a_fast_thin_blade_meets_exactly_the_bullets_in_its_path),
        cmocka_unit_test(speculation_misses_no_bullet_in_a_blades_path),
        cmocka_unit_test(speculation_hits_a_corner_that_a_sweep_passes),
        cmocka_unit_test(continuous_only_overlaps_what_moves),
        cmocka_unit_test(a_bullet_falls_on_a_parabola_and_no_field_changes),
        cmocka_unit_test(a_bullet_stops_at_the_first_thing_that_it_touches),
        cmocka_unit_test(a_bullet_ends_with_its_lifetime_or_at_the_worlds_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
