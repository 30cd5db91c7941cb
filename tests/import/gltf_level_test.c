// One glTF file as a whole level, and what the loader tells its designer.
#include "support/check.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "support/level_files.h"
#include "support/scratch.h"
#include "world/ruleset.h"

static LevelNotes notes;

static Level *open_noted(const char *path) {
    Tuning tuning = stock_tuning();
    Error error;
    Level *level = level_open(path, &tuning, SPAWNS_WANTED, &notes, &error);
    if (!level) fail_msg("%s", error.message);
    return level;
}

static const char *warnings(void) {
    static char text[8192];
    text[0] = '\0';
    for (uint32_t i = 0; i < notes.warnings.count; i++)
        text_append(text, sizeof text, "%s\n", notes.warnings.kept[i].message);
    return text;
}

// Single quotes stand for double ones.
static const char *quoted(const char *name, const char *text) {
    char copy[4096];
    snprintf(copy, sizeof copy, "%s", text);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return scratch_text(name, copy);
}

// Mesh 0 is a floor of 20 by 20 m.
static const char *scene(const char *nodes, const char *shapes) {
    static const float FLOOR[4][3] = {{-10, 0, -10}, {-10, 0, 10}, {10, 0, -10}, {10, 0, 10}};
    scratch_bytes("floor.bin", FLOOR, sizeof FLOOR);
    char text[4096];
    snprintf(
        text, sizeof text,
        "{'asset': {'version': '2.0'}, 'nodes': [%s], 'extensions': {'OMI_physics_shape': {'shapes': [%s]}, "
        "'KHR_implicit_shapes': {'shapes': [%s]}},"
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 5}]}],"
        "'accessors': [{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 4}],"
        "'bufferViews': [{'buffer': 0, 'byteLength': 48}], 'buffers': [{'byteLength': 48, 'uri': "
        "'floor.bin'}]}",
        nodes, shapes, shapes);
    return quoted("scene.gltf", text);
}

static double ground_at(const Level *level, double x, double z) {
    Collider collider = level_collider(level);
    Contact hit = CONTACT_NONE;
    return collider_cast_ray(&collider, &(Ray){{x, 100, z}, {x, -100, z}}, &hit) ? hit.point.y : NAN;
}

// The figures are those of blender_level.py, where (x, y, z) is our (x, z, -y).
TEST(a_level_from_blender_has_all_that_was_marked) {
    Level *level = open_noted(SOURCE_DIR "/tests/samples/blender_level.glb");
    const LevelSource *source = &level->source;
    assert_string_equal(warnings(), "");
    assert_int_equal(notes.exported.triangles, 10 * 12);
    assert_int_equal(source->geometry.face_count, 3 * 12);
    uint32_t unhookable = 0;
    for (uint32_t i = 0; i < source->geometry.face_count; i++)
        unhookable += source->geometry.faces[i].surface;
    assert_int_equal(unhookable, 2 * 12);
    assert_int_equal(notes.ignored.count, 2);
    assert_string_equal(notes.ignored.kept[1].name, "spwan");

    assert_int_equal(source->spawns.count, 2);
    assert_vec3_near(source->spawns.items[1].position, vec3(4, 0.91, 10), 1e-5);
    assert_near(source->spawns.items[1].yaw, 90, 1e-4);
    assert_int_equal(source->spawns.items[1].team, 2);
    assert_vec3_near(placements_find(&source->entities, "crate", 0)->size, vec3(1, 1.5, 2), 1e-5);
    assert_near(placements_find(&source->entities, "crate", 0)->yaw, 30, 1e-4);

    const Volume *volumes = source->volumes;
    assert_int_equal(source->volume_count, 6);
    assert_string_equal(volumes[0].name, "hill");
    assert_vec3_near(volumes[0].size, vec3(8, 4, 6), 1e-5);
    Vec3 axis = quat_rotate(quat_from_euler(vec3(10, 20, 30)), vec3(0, 1, 0));
    assert_vec3_near(quat_rotate(volumes[0].pose.rotation, vec3(0, 0, -1)), vec3(axis.x, axis.z, -axis.y),
                     1e-5);
    assert_vec3_near(vec3(volumes[1].position.x, volumes[2].position.x, volumes[3].position.x),
                     vec3(10, -10, 0), 0);
    assert_vec3_near(volumes[3].size, vec3(4, 4, 1), 1e-5);
    assert_int_equal(volumes[4].kind, VOLUME_KILL_ZONE);
    assert_vec3_near(volumes[5].velocity, vec3(5, sqrt(75), 0), 1e-4);

    assert_int_equal(source->platform_count, 2);
    const Platform *lift = &level->platforms[source->platforms[0].path_count == 1];
    assert_vec3_near(lift->mesh.bounds.max, vec3(2, 0.25, 2), 1e-5);
    assert_vec3_near(platform_pose(lift, (Moment){5 * 60, 0, 60}).position, vec3(17, 8.25, -5), 1e-3);
    assert_near(source->platforms[0].spin.y + source->platforms[1].spin.y, 45, 0);
    level_destroy(level);
}

TEST(godots_suffixes_say_what_collides) {
    static const struct {
        const char *name;
        bool collides;
    } CASES[] = {
        {"a-col", true},        {"a-colonly.001", true}, {"a_COLONLY2", true},   {"a$convcol", true},
        {"a-col-nohook", true}, {"a-noimp", false},      {"a-col-noimp", false}, {"protocol", false},
        {"Col.001", false},     {"a-navmesh", false},
    };

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char nodes[256];
        snprintf(nodes, sizeof nodes,
                 "{'name': 'floor-col', 'mesh': 0}, {'name': '%s', 'mesh': 0, 'translation': [0, 5, 0]}",
                 CASES[i].name);
        Level *level = open_noted(scene(nodes, ""));
        if ((ground_at(level, 1, 2) > 4) != CASES[i].collides) fail_msg("%s", CASES[i].name);
        assert_int_equal(notes.ignored.count, !CASES[i].collides);
        assert_int_equal(notes.exported.triangles, 4);
        level_destroy(level);
    }
}

#define COLLIDER(shape, x)                                                                                   \
    "{'translation': [" #x ", 0, 0], 'extensions': {'OMI_physics_body': {'collider': {'shape': " #shape "}}" \
    "}}"

TEST(colliders_take_the_place_of_meshes) {
    Level *level = open_noted(scene(
        COLLIDER(0, 20) "," COLLIDER(1, 30) "," COLLIDER(2, 40) "," COLLIDER(3, 50) "," COLLIDER(
            4,
            70) ","
                "{'mesh': 0}, {'translation': [90, 0, 0], 'extensions': {'OMI_physics_shape': {'shape': 5}}},"
                "{'name': 'Goal', 'children': [8], 'extensions': {'OMI_physics_body': {'trigger': {'nodes': "
                "[8]}}}},"
                "{'name': 'CollisionShape3D', 'extensions': {'OMI_physics_body': {'trigger': {'shape': 0}}}}",
        "{'type': 'box', 'box': {'size': [2, 6, 4]}}, {'type': 'sphere', 'sphere': {'radius': 2}},"
        "{'type': 'capsule', 'capsule': {'radius': 1, 'height': 8}}, {'type': 'cylinder', 'cylinder': "
        "{'height': 3}},"
        "{'type': 'trimesh', 'trimesh': {'mesh': 0}}, {'type': 'box', 'size': [1, 10, 1]}"));
    assert_true(isnan(ground_at(level, 0, 0)));
    assert_near(ground_at(level, 20.9, 1.9), 3, 1e-5);
    assert_near(ground_at(level, 31, 0.01), sqrt(3), 0.03);
    assert_near(ground_at(level, 40.01, 0.01), 4, 0.01);
    assert_near(ground_at(level, 50.4, 0.01), 1.5, 1e-5);
    assert_near(ground_at(level, 75, 1), 0, 1e-5);
    assert_near(ground_at(level, 90, 0), 5, 1e-5);
    assert_int_equal(notes.exported.triangles, 2);
    assert_int_equal(level->source.volume_count, 1);
    assert_string_equal(level->source.volumes[0].name, "Goal");
    assert_vec3_near(level->source.volumes[0].size, vec3(2, 6, 4), 1e-6);
    level_destroy(level);
}

#define KHR(part, geometry)                                                                                  \
    "'extensions': {'KHR_physics_rigid_bodies': {'" part "': {'geometry': {" geometry "}}}}"

static Aabb shape_bounds(const char *node, const char *shape) {
    Level *level = open_noted(scene(node, shape));
    Aabb bounds = level->mesh.bounds;
    level_destroy(level);
    return bounds;
}

TEST(shapes_have_the_sizes_that_their_specifications_give) {
    static const struct {
        const char *shape;
        Vec3 omi, khr; // the highest corner of its bounds
    } CASES[] = {
        {"{'type': 'capsule', 'capsule': {'height': 3}}", {0.5, 2, 0.5}, {0.25, 1.75, 0.25}},
        {"{'type': 'capsule'}", {0.5, 1, 0.5}, {0.25, 0.5, 0.25}},
        {"{'type': 'capsule', 'capsule': {'height': 3, 'radiusTop': 1, 'radiusBottom': 1}}",
         {1, 2.5, 1},
         {1, 2.5, 1}},
        {"{'type': 'capsule', 'capsule': {'height': 3, 'radius': 1}}",
         {1, 1.5, 1},
         {1, 1.5, 1}}, // as Godot writes
        {"{'type': 'cylinder'}", {0.5, 1, 0.5}, {0.25, 0.25, 0.25}},
        {"{'type': 'sphere'}", {0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
        {"{'type': 'box'}", {0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
        {"{'type': 'plane', 'plane': {'sizeX': 6}}", {3, 0, 16383}, {3, 0, 16383}},
    };

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_vec3_near(shape_bounds(COLLIDER(0, 0), CASES[i].shape).max, CASES[i].omi, 1e-5);
        assert_vec3_near(shape_bounds("{" KHR("collider", "'shape': 0") "}", CASES[i].shape).max,
                         CASES[i].khr, 1e-5);
    }
    assert_vec3_near(
        shape_bounds("{'scale': [1, -2, 3], " KHR("collider", "'shape': 0") "}, {'scale': [0, 0, 0], "
                                                                            "'translation': [9, 9, 9], " KHR(
                                                                                "collider", "'shape': 0") "}",
                     "{'type': 'box'}")
            .max,
        vec3(0.5, 1, 1.5), 1e-5);

    // The side is a tangent to both ends: here a cone of 30 degrees, whose tip would be at y = 3.
    Level *level = open_noted(scene(
        COLLIDER(0, 0), "{'type': 'capsule', 'capsule': {'height': 2, 'radiusTop': 1, 'radiusBottom': 2}}"));
    assert_near(ground_at(level, 1.3, 0), 3 - 1.3 * sqrt(3), 1e-4);
    level_destroy(level);
}

TEST(khronos_colliders_and_triggers_are_read) {
    Level *level = open_noted(SOURCE_DIR "/tests/samples/khr_physics.gltf");
    assert_int_equal(level->source.geometry.box_count, 1);
    assert_int_equal(level->source.geometry.face_count, 0);
    assert_near(ground_at(level, 1.9, 1.9), 2, 1e-6);
    assert_int_equal(level->source.volume_count, 1);
    assert_string_equal(level->source.volumes[0].name, "zone");
    assert_vec3_near(level->source.volumes[0].size, vec3(4, 4, 4), 1e-6);
    level_destroy(level);

    // With no collider in the file every mesh collides, but for a trigger's own.
    level = open_noted(scene(
        "{'mesh': 0}, {'name': 'lava-killzone', 'children': [2], 'extensions': {'KHR_physics_rigid_bodies': "
        "{'trigger': {'nodes': [2]}}}}, {'mesh': 0, 'translation': [0, 5, 0], " KHR("trigger",
                                                                                    "'mesh': 0") "}",
        ""));
    assert_near(ground_at(level, 1, 2), 0, 1e-6);
    assert_int_equal(level->source.volume_count, 1);
    assert_int_equal(level->source.volumes[0].kind, VOLUME_KILL_ZONE);
    assert_vec3_near(level->source.volumes[0].size, vec3(20, 0, 20), 1e-6);
    level_destroy(level);
}

// Node 1 is a floor, with another 30 m along and 10 m up. Their hull has a ramp between them.
#define STEPS                                                                                                \
    ", {'mesh': 0, 'translation': [0, 50, 0], 'children': [2]}, {'mesh': 0, 'translation': [30, 10, 0]}"

TEST(a_collider_may_be_another_nodes_meshes_or_their_hull) {
    Level *level =
        open_noted(scene("{'translation': [0, 1, 0], " KHR("collider", "'node': 1") "}" STEPS, ""));
    assert_near(ground_at(level, 5, 1), 1, 1e-5);
    assert_near(ground_at(level, 30, 1), 11, 1e-5);
    assert_true(isnan(ground_at(level, 15, 1)));
    level_destroy(level);
    level = open_noted(scene("{" KHR("collider", "'node': 1, 'convexHull': true") "}" STEPS, ""));
    assert_near(ground_at(level, 5, 1), 5, 1e-5);
    assert_int_equal(level->source.geometry.face_count, 12);
    for (uint32_t i = 0; i < 12; i++) {
        Vec3 corners[3];
        face_corners(&level->source.geometry, i, corners);
        assert_true(
            vec3_dot(face_area_vector(&level->source.geometry, i), vec3_sub(corners[0], vec3(15, 5, 0))) > 0);
    }
    level_destroy(level);
    level = open_noted(scene(
        "{'mesh': 0, 'translation': [0, 2, 0], " KHR("collider", "'node': 0, 'convexHull': true") "}", ""));
    assert_near(ground_at(level, 5, 1), 2, 1e-5);
    level_destroy(level);
    assert_level_refused(scene("{" KHR("collider", "'node': 1") "}, {'children': [1]}", ""), "only 512 deep");
}

#define HIDDEN "'extensions': {'KHR_node_visibility': {'visible': false}}"

TEST(hiding_a_node_hides_only_its_looks) {
    Level *level = open_noted(SOURCE_DIR "/tests/samples/hidden_nodes.gltf");
    assert_near(ground_at(level, 5, 0), 4, 1e-6);
    assert_false(notes.spawns_were_found);
    assert_int_equal(level->source.volume_count, 1);
    assert_int_equal(notes.exported.triangles, 2);
    level_destroy(level);
    level = open_noted(scene("{'mesh': 0}, {'children': [2], " HIDDEN
                             "}, {'name': 'a-colonly', 'mesh': 0, 'translation': [0, -1, 0]}",
                             ""));
    assert_near(ground_at(level, 1, 2), -1, 1e-6);
    assert_int_equal(notes.exported.triangles, 2);
    level_destroy(level);
    level = open_noted(scene("{'mesh': 0}, {'mesh': 0, 'translation': [0, 5, 0], " HIDDEN "}", ""));
    assert_near(ground_at(level, 1, 2), 5, 1e-6);
    assert_contains(warnings(), "its hidden meshes (1) collide");
    level_destroy(level);
}

TEST(properties_may_be_typed_as_text) {
    Level *level =
        open_noted(scene("{'mesh': 0, 'extras': {'grapnel': ' Platform', 'spin': '45', 'hookable': '0'}},"
                         "{'extras': {'type': 'SPAWN', 'team': '2'}}",
                         ""));
    assert_near(level->source.platforms[0].spin.y, 45, 0);
    assert_int_equal(level->source.platforms[0].geometry.faces[0].surface, SURFACE_UNHOOKABLE);
    assert_int_equal(level->source.spawns.items[0].team, 2);
    level_destroy(level);
}

TEST(names_alone_mark_teams_triggers_and_the_order_of_checkpoints) {
    Level *level = open_noted(
        scene("{'name': 'spawn_room', 'mesh': 0}, {'name': 'Spawn-team2.003'}, {'name': 'trigger_door2'},"
              "{'name': 'Checkpoint (10)', 'translation': [1, 0, 0]}, {'name': 'checkpoint_9', "
              "'translation': [2, 0, 0]}",
              ""));
    assert_int_equal(level->source.geometry.face_count, 2);
    assert_int_equal(level->source.spawns.count, 1);
    assert_int_equal(level->source.spawns.items[0].team, 2);
    assert_string_equal(level->source.volumes[0].name, "door2");
    assert_near(level->source.volumes[1].position.x, 2, 0);
    level_destroy(level);
}

TEST(a_level_file_makes_a_platform_of_a_mesh) {
    scene("{'mesh': 0}", "");
    Level *level = must_open(
        quoted("a.json", "{'platforms': [{'file': 'scene.gltf', 'scale': 0.5, 'spin': [0, 9, 0]}]}"),
        SPAWNS_UNNEEDED);
    assert_int_equal(level->mesh.triangle_count, 0);
    assert_vec3_near(level->platforms[0].mesh.bounds.max, vec3(5, 0, 5), 1e-6);
    level_destroy(level);
}

TEST(bad_marks_are_refused_with_their_place) {
    assert_level_refused(scene("{'extras': {'grapnel': 'spwan'}}", ""),
                         "nodes[0].extras.grapnel: expected trigger");
    assert_level_refused(scene("{'name': 'spawn', 'extras': {'team': 'red'}}", ""),
                         "extras.team: expected a whole number");
    assert_level_refused(scene("{'name': 'spawn', 'translation': [1e6, 0, 0]}", ""), "\"spawn\" lands at");
    assert_level_refused(scene(COLLIDER(1, 0), "{'type': 'box'}"), "collider.shape");
    assert_level_refused(scene(COLLIDER(0, 0), "{'type': 'cone'}"), "shapes[0].type: expected box");
    assert_level_refused(quoted("a.json", "{'triggers': [{}]}"), "\"name\" is missing");
}

TEST(a_designer_hears_what_is_wrong) {
    static const char *const CASES[][2] = {
        {"{'mesh': 0, 'scale': [100, 100, 100]}", "looks like centimetres"},
        {"{'mesh': 0, 'scale': [0.01, 0.01, 0.01]}", "smaller than a player"},
        {"{'mesh': 0, 'rotation': [0.7071, 0, 0, 0.7071]}", "looks as if Z is up"},
        {"{'mesh': 0, 'rotation': [0, 0, 0.7071, 0.7071]}", "nowhere to stand"},
        {"{'mesh': 0}, {'name': 'spawn', 'translation': [0, -1, 0]}", "spawns[0] is in a wall or floor"},
        {"{'mesh': 0}, {'name': 'spawn', 'translation': [50, 0, 0]}", "nothing below it"},
        {"{'mesh': 0}, {'name': 'spawn'}, {'name': 'killzone'}", "is in a kill zone"},
        {"{'mesh': 0}, {'name': 'a-checkpoint'}, {'name': 'b-checkpoint'}", "have the same number"},
        {"{'mesh': 0}, {'name': 'spawn', 'extras': {'taem': 1}}", "did you mean \"team\""},
        {"{'mesh': 0, 'name': 'a-platform'}", "a platform needs"},
        {"{'mesh': 0, 'name': 'crate'}", "left as fixed geometry"},
        {"{'mesh': 0}, {'mesh': 0, 'name': 'ramp-colonly'}", "its other meshes (1) do not"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        level_destroy(open_noted(scene(CASES[i][0], "")));
        assert_contains(warnings(), CASES[i][1]);
    }
    level_destroy(open_noted(
        quoted("a.json", "{'meshes': [{'file': '" SOURCE_DIR
                         "/tests/samples/blender_level.glb'}], 'spawns': [{'position': [-20, 2, -20]}]}")));
    assert_contains(warnings(), "at (-20, 2, -20), spawns[0] is inside a closed mesh");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_from_blender_has_all_that_was_marked),
        cmocka_unit_test(godots_suffixes_say_what_collides),
        cmocka_unit_test(colliders_take_the_place_of_meshes),
        cmocka_unit_test(shapes_have_the_sizes_that_their_specifications_give),
        cmocka_unit_test(khronos_colliders_and_triggers_are_read),
        cmocka_unit_test(a_collider_may_be_another_nodes_meshes_or_their_hull),
        cmocka_unit_test(hiding_a_node_hides_only_its_looks),
        cmocka_unit_test(properties_may_be_typed_as_text),
        cmocka_unit_test(names_alone_mark_teams_triggers_and_the_order_of_checkpoints),
        cmocka_unit_test(a_level_file_makes_a_platform_of_a_mesh),
        cmocka_unit_test(bad_marks_are_refused_with_their_place),
        cmocka_unit_test(a_designer_hears_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
