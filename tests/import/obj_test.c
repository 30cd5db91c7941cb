#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>

#include "math/hash.h"
#include "support/level_files.h"
#include "support/scratch.h"

#define SQUARE "v 0 0 0\nv 0 0 2\nv 2 0 2\nv 2 0 0\n"

TEST(every_spelling_of_a_square_is_that_square) {
    static const char *const FILES[] = {
        SQUARE "f 1 2 3 4",
        SQUARE "f -4 -3 -2 -1\nv 1 0 1\n",
        "f 1 2 3\nfo 1 3 4\n" SQUARE,
        "mtllib no such.mtl\no 도시\ng a b\n" SQUARE
        "vt 0 0\nvn 0 1 0\ns off\nusemtl x\nl 1 2\nf 1/1 2//1 3/1/1 4/-1/-1\n",
        "\xef\xbb\xbf# caf\xe9\r\n\tv  0 0 0 1\r\nv 0 0 +2. 1 0 0\r\nv 2e0 -0 .2E1 # far\r\nv 2 0 \\\r\n "
        "0\r\n\r\nf 1 2\\\r\n3 4 \r\n",
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        Survey survey = survey_file(scratch_text("a 도시.OBJ", FILES[i]));
        assert_int_equal(survey.triangles, 2);
        assert_near(survey.floor_area, 4, 1e-12);
        assert_vec3_near(survey.bounds.max, vec3(2, 0, 2), 0);
    }
}

// A triangle that strays outside the outline is either face down or adds area.
TEST(concave_faces_have_their_shoelace_area) {
    Random random = {3};
    for (int trial = 0; trial < 200; trial++) {
        enum { CORNERS_MAX = 40 };

        uint32_t count = 4 + random_below(&random, CORNERS_MAX - 4);
        FILE *file = fopen(scratch_path("star.obj"), "w");
        Vec3 corners[CORNERS_MAX];
        for (uint32_t i = 0; i < count; i++) {
            corners[i] = vec3_scale(vec3_from_aim(360.0 * i / count, 0), random_between(&random, 1, 20));
            fprintf(file, "v %.9f 0 %.9f\n", corners[i].x, corners[i].z);
        }
        double area = 0;
        fputs("f", file);
        for (uint32_t i = 0; i < count; i++) {
            area += vec3_cross(corners[i], corners[(i + 1) % count]).y / 2;
            fprintf(file, " %u", i + 1);
        }
        fclose(file);
        Survey survey = survey_file(scratch_path("star.obj"));
        assert_int_equal(survey.triangles, count - 2);
        assert_near(survey.floor_area, area, 1e-3);
    }
}

TEST(a_keyhole_face_keeps_its_hole) {
    const char *ring =
        "v 0 0 0\nv 0 0 6\nv 6 0 6\nv 6 0 0\nv 2 0 2\nv 4 0 2\nv 4 0 4\nv 2 0 4\nf 1 2 3 4 1 5 6 7 8 5\n";
    assert_near(survey_file(scratch_text("ring.obj", ring)).floor_area, 36 - 4, 1e-12);
}

TEST(mistakes_name_their_line) {
    static const char *const CASES[][2] = {
        {SQUARE "f 1 2 5\n", "bad.obj:5: the index \"5\" is out of range"},
        {SQUARE "f 0 1 2\n", "count from 1"},
        {SQUARE "f 1 2 \\\n-5\n", "bad.obj:6: the index \"-5\""},
        {SQUARE "f 1 2 18446744073709551619\n", "out of range"},
        {SQUARE "f 1 2 3.5\n", "found \"3.5\""},
        {SQUARE "f 1 2", "cut short"},
        {"\nv 1,5 0 0\n", "bad.obj:2: expected a number, found \"1,5\"; write decimals with a point"},
        {"v 1 nan 0\n", "found \"nan\""},
        {"v 1 2\n", "found 2 numbers"},
        {"v 0 0 50000\n", "give it a \"scale\""},
        {SQUARE "surf 0 1 0 1 1 2 3 4\n", "free-form surfaces"},
        {"<!DOCTYPE html>\n", "unknown statement"},
        {SQUARE, "no triangles"},
        {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_level_refused(scratch_text("bad.obj", CASES[i][0]), CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_square_is_that_square),
        cmocka_unit_test(concave_faces_have_their_shoelace_area),
        cmocka_unit_test(a_keyhole_face_keeps_its_hole),
        cmocka_unit_test(mistakes_name_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
