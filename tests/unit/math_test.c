#include "support/check.h"

#include "math/hash.h"
#include "math/pose.h"

TEST(trigonometry_matches_libm) {
    Random random = {1};
    for (int i = 0; i < 100000; i++) {
        double degrees = random_between(&random, -1000, 1000);
        SinCos ours = sincos_degrees(degrees);
        assert_near(ours.sin, sin(degrees * M_PI / 180), 1e-13);
        assert_near(ours.cos, cos(degrees * M_PI / 180), 1e-13);
        double x = random_between(&random, -5, 5), y = random_between(&random, -5, 5);
        assert_near(atan2_degrees(y, x), atan2(y, x) * 180 / M_PI, 1e-11);
    }
}

TEST(aim_follows_the_gltf_axes) {
    assert_vec3_near(vec3_from_aim(0, 0), vec3(0, 0, -1), 0);
    assert_vec3_near(vec3_from_aim(90, 0), vec3(-1, 0, 0), 0);
    assert_vec3_near(vec3_from_aim(0, 90), vec3(0, 1, 0), 0);
    assert_near(vec3_yaw(vec3_from_aim(-130, 20)), -130, 1e-10);
    assert_near(vec3_pitch(vec3_from_aim(-130, 20)), 20, 1e-10);
    assert_vec3_near(quat_rotate(quat_from_axis(VEC3_UP, 90), vec3(0, 0, -1)), vec3(-1, 0, 0), 1e-13);
}

TEST(euler_angles_turn_about_x_then_y_then_z) {
    assert_vec3_near(quat_rotate(quat_from_euler(vec3(90, 90, 0)), VEC3_UP), vec3(1, 0, 0), 1e-13);
    assert_vec3_near(quat_rotate(quat_from_euler(vec3(90, 90, 90)), VEC3_UP), vec3(0, 1, 0), 1e-13);
}

TEST(rounding_saturates) {
    assert_int_equal(round_to_int(1e30), INT32_MAX);
    assert_int_equal(round_to_int(-1e30), -INT32_MAX);
    assert_int_equal(round_to_int(NAN), -INT32_MAX);
    assert_int_equal(round_to_int(-2.5), -3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trigonometry_matches_libm),
        cmocka_unit_test(aim_follows_the_gltf_axes),
        cmocka_unit_test(euler_angles_turn_about_x_then_y_then_z),
        cmocka_unit_test(rounding_saturates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
