#include "support/check.h"

#include <stdio.h>

#include "base/text.h"
#include "base/tuning_json.h"
#include "support/level_files.h"
#include "support/scratch.h"
#include "world/ruleset.h"

TEST(format_1_is_read_in_full) {
    Tuning tuning = stock_tuning();
    rope_tuning(&tuning)->reel_speed = 3;
    Error error;
    Level *level =
        level_open(SOURCE_DIR "/tests/samples/level_format_1.json", &tuning, SPAWNS_REQUIRED, NULL, &error);
    assert_non_null(level);
    const LevelSource *source = &level->source;
    assert_string_equal(source->name, "yard");
    assert_int_equal(source->geometry.face_count, 8);
    assert_int_equal(source->geometry.faces[0].surface, SURFACE_UNHOOKABLE);
    // (2, 1.5, -4), doubled, turned to the left and moved 10 m along X.
    assert_vec3_near(vec3_from_floats(source->geometry.vertices[4].xyz), vec3(2, 3, -4), 1e-6);
    assert_vec3_near(source->geometry.boxes[0].size, vec3(200, 1, 200), 0);
    assert_near(platform_yaw(&level->platforms[0], (Moment){60, 0, 60}), 45, 1e-9);
    assert_vec3_near(platform_pose(&level->platforms[1], (Moment){120, 0, 60}).position, vec3(30, 2, 0),
                     1e-9);
    assert_near(source->platforms[1].rotation.y, 30, 0);
    assert_int_equal(source->platforms[1].geometry.boxes[0].surface, SURFACE_UNHOOKABLE);
    assert_vec3_near(placements_find(&source->entities, "crate", 0)->size, vec3(1, 1, 1), 0);
    assert_vec3_near(placements_find(&source->entities, "crate", 1)->size, vec3(1, 2, 3), 0);
    assert_near(placements_find(&source->entities, "crate", 1)->yaw, 45, 0);
    assert_near(placements_find(&source->entities, "aircraft", 0)->yaw, 180, 0);
    assert_int_equal(source->spawns.count, 1);
    assert_near(tuning.gravity, 9.81, 0);
    assert_near(rope_tuning(&tuning)->max_length, 45, 0);
    assert_near(rope_tuning(&tuning)->reel_speed, 3, 0);
    assert_int_equal(rope_tuning(&tuning)->obstruction, OBSTRUCTION_IGNORE);
    level_destroy(level);
}

TEST(impossible_levels_are_refused_by_key) {
    static const char *const CASES[][2] = {
        {"{\"lights\": [], \"format\": 2}", "format: format 2 needs a newer Grapnel"},
        {"{\"box\": []}", "did you mean \"boxes\"?"},
        {"{\"boxes\": {}}", "boxes: expected a list"},
        {"{\"boxes\": [{\"size\": [1, -1, 1]}]}", "boxes[0].size[1]: expected a number from 0.001"},
        {"{\"boxes\": [{\"position\": [0, 2e4, 0]}]}",
         "boxes[0].position[1]: expected a number from -16384 to 16384"},
        {"{\"platforms\": [{\"path\": []}]}", "platforms[0].path: expected a list of 1 to 256"},
        {"{\"platforms\": [{\"position\": [1, 0, 0], \"path\": [[0, 0, 0]]}]}", "a position or a path"},
        {"{\"platforms\": [{\"speed\": -1}]}", "platforms[0].speed"},
        {"{\"crates\": [{\"size\": 0}]}", "crates[0].size"},
        {"{\"meshes\": [{\"file\": \"a.obj\", \"scale\": 0}]}", "cannot be zero"},
        {"{\"meshes\": [{\"file\": \"a.fbx\"}]}", "must be an .obj, .gltf or .glb"},
        {"{\"meshes\": [{\"file\": \"gone.obj\"}]}", "gone.obj: cannot open"},
        {"{\"tuning\": {\"rope\": {\"max_lenght\": 1}}}",
         "tuning.rope.max_lenght: unknown key; did you mean \"max_length\"?"},
        {"{\"tuning\": {\"reel_speed\": 1}}", "did you mean \"reel_speed\" inside \"rope\"?"},
        {"{\"tuning\": {\"gravity\": -9.81}}", "tuning.gravity: expected a number from 0"},
        {"{\"tuning\": {\"rope\": 5}}", "tuning.rope: expected an object"},
        {"{\"tuning\": {\"rope\": {\"min_length\": 9, \"max_length\": 8}}}", "no more than max_length"},
        {"{}", "nowhere to stand"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_level_refused(scratch_text("bad.json", CASES[i][0]), CASES[i][1]);
    char crowded[2048] = "{\"aircraft\": [";
    for (int i = 0; i <= 256; i++)
        text_append(crowded, sizeof crowded, "{},");
    text_append(crowded, sizeof crowded, "]}");
    assert_level_refused(scratch_text("bad.json", crowded), "aircraft: expected a list of 0 to 256 items");
    assert_level_refused("ctiy", "did you mean \"city\"?");
}

TEST(every_tuning_key_can_be_set) {
    for (size_t i = 0; i < stock_ruleset()->key_count; i++) {
        const TuningKey *key = &stock_ruleset()->keys[i];
        char text[256] = "{\"", closers[16] = "}";
        for (const char *c = key->name; *c; c++) {
            text_append(text, sizeof text, "%s", *c == '.' ? "\": {\"" : (char[]){*c, 0});
            if (*c == '.') text_append(closers, sizeof closers, "}");
        }
        if (key->choices)
            text_append(text, sizeof text, "\": \"%s\"%s", key->choices[(int)key->min], closers);
        else
            text_append(text, sizeof text, "\": %.17g%s", key->min, closers);
        Error error;
        Json root = json_read_text("tuning", text, &error);
        Tuning tuning = stock_tuning();
        assert_true(tuning_set(&tuning, key, key->max));
        if (!tuning_read(root, &tuning, &error)) fail_msg("%s", error.message);
        assert_near(tuning.values[i], key->min, 0);
        json_free(root);
    }
}

TEST(real_meshes_match_an_independent_loader) {
    Error error;
    Json expected = json_read_file(real_mesh_path("expected.json"), &error);
    int files = 0;
    JSON_FOR_EACH (file, expected) {
        Level *level = must_open(real_mesh_path(json_key(file)), SPAWNS_REQUIRED);
        Survey survey = survey_file(real_mesh_path(json_key(file)));
        print_message("%s: %u spawns\n", json_key(file), level->source.spawns.count);
        assert_int_equal(survey.triangles, json_integer(json_get(file, "triangles"), 0, 1000000, -1));
        assert_vec3_near(survey.bounds.min, json_vec3(json_get(file, "min"), -1e4, 1e4, VEC3_ZERO), 0.001);
        assert_vec3_near(survey.bounds.max, json_vec3(json_get(file, "max"), -1e4, 1e4, VEC3_ZERO), 0.001);
        double area = json_number(json_get(file, "floor_area"), 0, 1e9, -1);
        assert_near(survey.floor_area, area, 0.02);
        assert_between(level->source.spawns.count, area > 1000 ? 64 : 4, 64);
        assert_spawns_stand(level);
        for (uint32_t i = 0; area > 1e6 && i < level->source.spawns.count; i++)
            assert_between(vec3_length(level->source.spawns.items[i].position), 0, 200);
        level_destroy(level);
        files++;
    }
    assert_between(files, 7, 1000);
    json_free(expected);
}

static Level *open_with_found_spawns(const char *text) {
    Level *level = must_open(scratch_text("found.json", text), SPAWNS_REQUIRED);
    assert_int_equal(level->source.spawns.count, 64);
    assert_spawns_stand(level);
    return level;
}

#define PLAIN "{\"position\": [0, -1, 0], \"size\": [4000, 2, 4000]}"
#define CUBE_CORNERS "v -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n"

TEST(spawns_are_found_beside_a_closed_mesh_and_not_in_it) {
    scratch_text("cube.obj",
                 CUBE_CORNERS "f 1 5 7 3\nf 2 4 8 6\nf 1 2 6 5\nf 3 7 8 4\nf 1 3 4 2\nf 5 6 8 7\n");
    Level *level = open_with_found_spawns(
        "{\"boxes\": [" PLAIN
        "], \"meshes\": [{\"file\": \"cube.obj\", \"position\": [900, 0, 0], \"scale\": 20}]}");
    for (uint32_t i = 0; i < 64; i++) {
        Vec3 from_cube = vec3_sub(level->source.spawns.items[i].position, vec3(900, 0, 0));
        assert_false(vec3_within(from_cube, 20));
        assert_true(vec3_within(from_cube, 40));
    }
    level_destroy(level);
}

TEST(spawns_on_a_bare_plain_are_near_its_middle) {
    Level *level = open_with_found_spawns("{\"boxes\": [" PLAIN "]}");
    for (uint32_t i = 0; i < 64; i++) {
        assert_near(level->source.spawns.items[i].position.y, 0.91, 1e-9);
        assert_true(vec3_within(level->source.spawns.items[i].position, 30));
    }
    level_destroy(level);
}

TEST(a_floor_that_faces_down_still_gets_spawns) {
    scratch_text("flipped.obj", "v 0 0 0\nv 40 0 0\nv 40 0 40\nv 0 0 40\nf 1 2 3 4\n");
    level_destroy(open_with_found_spawns("{\"meshes\": [{\"file\": \"flipped.obj\"}]}"));
}

TEST(spawns_stay_inside_a_room) {
    scratch_text("room.obj",
                 CUBE_CORNERS "f 3 7 5 1\nf 6 8 4 2\nf 5 6 2 1\nf 4 8 7 3\nf 2 4 3 1\nf 7 8 6 5\n");
    Level *level = open_with_found_spawns("{\"meshes\": [{\"file\": \"room.obj\", \"scale\": [15, 3, 15]}]}");
    for (uint32_t i = 0; i < 64; i++)
        assert_near(level->source.spawns.items[i].position.y, -3 + 0.91, 1e-6);
    level_destroy(level);
}

static uint32_t spawns_on_slope(int degrees, const char *own_tuning, const char *operators_tuning) {
    char text[256];
    snprintf(text, sizeof text,
             "{\"boxes\": [{\"size\": [60, 0.01, 60], \"rotation\": [%d, 0, 0]}], \"tuning\": %s}", degrees,
             own_tuning);
    Tuning tuning = stock_tuning();
    Error error;
    Json on_top = json_read_text("config", operators_tuning, &error);
    Level *level = level_open_tuned(scratch_text("slope.json", text), (const Json[2]){on_top}, &tuning,
                                    SPAWNS_WANTED, NULL, &error);
    uint32_t count = level->source.spawns.count;
    level_destroy(level);
    json_free(on_top);
    return count;
}

TEST(spawns_are_found_on_what_the_tuning_calls_ground) {
    assert_int_equal(spawns_on_slope(40, "{}", "{}"), 64);
    assert_int_equal(spawns_on_slope(40, "{\"ground_normal_y\": 0.9}", "{}"), 0);
    assert_int_equal(spawns_on_slope(40, "{}", "{\"ground_normal_y\": 0.9}"), 0);
    assert_int_equal(spawns_on_slope(70, "{\"ground_normal_y\": 0.3}", "{}"), 64);
    assert_int_equal(spawns_on_slope(70, "{\"ground_normal_y\": 0.9}", "{\"ground_normal_y\": 0.3}"), 64);
}

TEST(a_buried_spawn_gets_a_warning) {
    const char *path = scratch_text("buried.json", "{\"boxes\": [" PLAIN
                                                   "], \"spawns\": [{\"position\": [0, 0.9, 0]}, {}]}");
    Tuning tuning = stock_tuning();
    LevelNotes notes;
    Error error;
    level_destroy(level_open(path, &tuning, SPAWNS_REQUIRED, &notes, &error));
    assert_int_equal(notes.warnings.count, 1);
    assert_contains(notes.warnings.kept[0].message, "spawns[1] is in a wall or floor");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_1_is_read_in_full),
        cmocka_unit_test(impossible_levels_are_refused_by_key),
        cmocka_unit_test(every_tuning_key_can_be_set),
        cmocka_unit_test(real_meshes_match_an_independent_loader),
        cmocka_unit_test(spawns_are_found_beside_a_closed_mesh_and_not_in_it),
        cmocka_unit_test(spawns_on_a_bare_plain_are_near_its_middle),
        cmocka_unit_test(a_floor_that_faces_down_still_gets_spawns),
        cmocka_unit_test(spawns_stay_inside_a_room),
        cmocka_unit_test(spawns_are_found_on_what_the_tuning_calls_ground),
        cmocka_unit_test(a_buried_spawn_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
