#include "support/check.h"

#include "support/arena.h"
#include "support/oracle.h"

#define MONTH_SECONDS (UINT64_C(30) * 24 * 3600)

// 90 degrees/s and 40 m each way at 4 m/s: all of it repeats every 20 s.
static Level *turning_shuttle(Vec3 spin) {
    LevelSource source = {0};
    PlatformSource *platform = source_add_platform(&source, vec3(20, 2, 0), vec3(4, 0.5, 6));
    platform->spin = spin;
    source_set_path(platform, vec3(50, 2, 0), 4);
    source_set_path(platform, vec3(50, 12, 0), 4);
    return source_build(&source);
}

TEST(a_pose_is_as_exact_after_a_month_as_after_a_second) {
    Level *level = turning_shuttle(vec3(0, 90, 0));
    const uint32_t rates[] = {20, 60, 128};
    for (uint32_t i = 0; i < 3 * 2560; i++) {
        uint32_t rate = rates[i % 3], tick = i / 3;
        double seconds = (tick + 0.25) / rate, along = 40 - fabs(fmod(4 * seconds, 80) - 40);
        Pose early = platform_pose(level->platforms, (Moment){tick, 0.25, rate});
        assert_vec3_near(early.position, vec3(20 + fmin(along, 30), 2 + fmax(along - 30, 0), 0), 1e-11);
        assert_vec3_near(quat_rotate(early.rotation, vec3(1, 0, 0)),
                         vec3(cos(seconds * M_PI / 2), 0, -sin(seconds * M_PI / 2)), 1e-12);
        assert_near(wrap_degrees(platform_yaw(level->platforms, (Moment){tick, 0.25, rate}) - 90 * seconds),
                    0, 1e-10);
        for (uint64_t months = 1; months <= 1000000; months *= 1000) {
            Pose late =
                platform_pose(level->platforms, (Moment){tick + months * MONTH_SECONDS * rate, 0.25, rate});
            assert_memory_equal(&late, &early, sizeof late);
        }
    }
    level_destroy(level);
}

TEST(a_platform_keeps_within_its_reach_and_its_speed_bound) {
    Random random = {1};
    for (int i = 0; i < 20; i++) {
        Level *level = turning_shuttle(i % 2 ? random_vec3(&random, 900) : vec3(0, 45.0 * i, 0));
        const Platform *platform = level->platforms;
        for (uint64_t tick = 0; tick < 1200; tick++) {
            Vec3 corner = {tick & 1 ? 2 : -2, tick & 2 ? 0.25 : -0.25, tick & 4 ? 3 : -3};
            Pose now = platform_pose(platform, (Moment){tick, 0, 60});
            Pose before = platform_pose(platform, (Moment){tick, -0.1, 60});
            Vec3 point = pose_to_world(&now, corner);
            Aabb reach = aabb_grow(platform->reach, vec3_splat(1e-9));
            assert_true(aabb_contains(&reach, &(Aabb){point, point}));
            assert_between(vec3_distance(point, pose_to_world(&before, corner)) * 600, 0,
                           platform_speed_bound(platform, (Moment){tick, 0, 60}, vec3_length(corner)) + 1e-6);
        }
        level_destroy(level);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pose_is_as_exact_after_a_month_as_after_a_second),
        cmocka_unit_test(a_platform_keeps_within_its_reach_and_its_speed_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
