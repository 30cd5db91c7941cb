#include "support/check.h"

#include <meshoptimizer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "math/hash.h"
#include "support/level_files.h"
#include "support/scratch.h"
#include "world/ruleset.h"

// A square of 2 by 2 m that faces up, in several forms.
static const struct {
    float corners[4][3];     // at byte 0, in the order of a strip
    uint8_t triangles[8];    // 48
    uint16_t fan[4];         // 56
    int16_t quantised[4][4]; // 64
    float shifts[2][3];      // 96
} DATA = {
    {{0, 0, 0}, {0, 0, 2}, {2, 0, 0}, {2, 0, 2}},
    {0, 1, 2, 2, 1, 3, 9},
    {0, 1, 3, 2},
    {{-32768, 0, -32767}, {-32767, 0, 32767}, {32767, 0, -32767}, {32767, 0, 32767}},
    {{4, 0, 4}, {0, 5, 0}},
};

#define CORNERS "{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 4}"
#define STRIP "{'attributes': {'POSITION': 0}, 'mode': 5}"

// Each part has a default. Single quotes stand for double ones.
typedef struct {
    const char *nodes, *primitive, *accessor, *buffer, *more;
} Parts;

static const char *or_else(const char *text, const char *fallback) {
    return text ? text : fallback;
}

static const char *with_double_quotes(char *text) {
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return text;
}

static const char *gltf_text(Parts parts) {
    static char text[4096];
    snprintf(
        text, sizeof text,
        "{'asset': {'version': '2.0'}, 'nodes': [%s],\n'meshes': [{'primitives': [%s]}],\n'accessors': [%s,"
        "{'bufferView': 0, 'byteOffset': 48, 'componentType': 5121, 'type': 'SCALAR', 'count': 6},"
        "{'bufferView': 0, 'byteOffset': 56, 'componentType': 5123, 'type': 'SCALAR', 'count': 4},"
        "{'bufferView': 0, 'byteOffset': 96, 'componentType': 5126, 'type': 'VEC3', 'count': 2},"
        "{'bufferView': 0, 'byteOffset': 52, 'componentType': 5121, 'type': 'SCALAR', 'count': 3}],\n"
        "'bufferViews': [{'buffer': 0, 'byteLength': 120},"
        "{'buffer': 0, 'byteOffset': 64, 'byteLength': 32, 'byteStride': 8}],\n'buffers': [{%s}]%s}",
        or_else(parts.nodes, "{'mesh': 0}"), or_else(parts.primitive, STRIP),
        or_else(parts.accessor, CORNERS),
        or_else(parts.buffer, "'byteLength': 120, 'uri': 'my%20data\\\\a.bin'"), or_else(parts.more, ""));
    return with_double_quotes(text);
}

static const char *gltf_file(Parts parts) {
    scratch_bytes("my data/a.bin", &DATA, sizeof DATA);
    return scratch_text("a.gltf", gltf_text(parts));
}

static size_t make_glb(uint8_t out[4096]) {
    const char *text = gltf_text((Parts){.buffer = "'byteLength': 120"});
    uint32_t padded = ((uint32_t)strlen(text) + 3) / 4 * 4, size = 28 + padded + (uint32_t)sizeof DATA;
    memcpy(out, (uint32_t[]){0x46546c67, 2, size, padded, 0x4e4f534a}, 20);
    snprintf((char *)out + 20, padded + 1, "%-*s", (int)padded, text);
    memcpy(out + 20 + padded, (uint32_t[]){sizeof DATA, 0x004e4942}, 8);
    memcpy(out + 28 + padded, &DATA, sizeof DATA);
    return size;
}

TEST(geometry_comes_out_as_the_specification_says) {
    static const struct {
        Parts parts;
        uint32_t triangles;
        double floor_area;
        Vec3 max;
    } CASES[] = {
        {{0}, 2, 4, {2, 0, 2}},
        {{.primitive = "{'attributes': {'POSITION': 0}, 'indices': 1}"}, 2, 4, {2, 0, 2}},
        {{.primitive = "{'attributes': {'POSITION': 0}, 'indices': 2, 'mode': 6}"}, 2, 4, {2, 0, 2}},
        {{.primitive = STRIP ", {'attributes': {'POSITION': 0}, 'mode': 1}"}, 2, 4, {2, 0, 2}},
        {{.accessor =
              "{'bufferView': 1, 'componentType': 5122, 'normalized': true, 'type': 'VEC3', 'count': 4}"},
         2,
         4,
         {1, 0, 1}},
        // The last corner moves to (4, 0, 4).
        {{.accessor =
              "{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 4, 'sparse': {'count': 1,"
              "'indices': {'bufferView': 0, 'byteOffset': 53, 'componentType': 5121},"
              "'values': {'bufferView': 0, 'byteOffset': 96}}}"},
         2,
         8,
         {4, 0, 4}},
        {{.nodes = "{'mesh': 0, 'weights': [0.5]}",
          .primitive = "{'attributes': {'POSITION': 0}, 'mode': 5, 'targets': [{'POSITION': 0}]}"},
         2,
         9,
         {3, 0, 3}},
        {{.nodes = "{'mesh': 0, 'scale': [-3, 1, 1]}"}, 2, 12, {0, 0, 2}},
        {{.nodes = "{'mesh': 0, 'scale': [1, -1, 1]}"}, 2, 0, {2, 0, 2}},
        {{.nodes = "{'children': [1], 'translation': [10, 1, 0], 'rotation': [0, 0.7071068, 0, 0.7071068]},"
                   "{'mesh': 0, 'matrix': [1,0,0,0, 0,1,0,0, 0,0,2,0, 5,0,0,1]}"},
         2,
         8,
         {14, 1, -5}},
        {{.nodes = "{'mesh': 0}, {'mesh': 0, 'translation': [0, 3, 0]}"}, 4, 8, {2, 3, 2}},
        {{.nodes = "{'mesh': 0}, {'mesh': 0, 'translation': [0, 3, 0]}",
          .more = ", 'scene': 1, 'scenes': [{'nodes': [1]}, {'nodes': [0]}]"},
         2,
         4,
         {2, 0, 2}},
        {{.nodes =
              "{'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 3}}}}"},
         4,
         8,
         {6, 5, 6}},
        // Draco's data, which is nonsense here, is not needed beside an uncompressed copy.
        {{.primitive =
              "{'attributes': {'POSITION': 0}, 'indices': 1, 'extensions': {'KHR_draco_mesh_compression': "
              "{'bufferView': 1, 'attributes': {'POSITION': 0}}}}"},
         2,
         4,
         {2, 0, 2}},
        {{.more = ", 'extensionsRequired': ['KHR_texture_basisu', 'KHR_materials_unlit']"}, 2, 4, {2, 0, 2}},
    };

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Survey survey = survey_file(gltf_file(CASES[i].parts));
        assert_int_equal(survey.triangles, CASES[i].triangles);
        assert_near(survey.floor_area, CASES[i].floor_area, 1e-5);
        assert_vec3_near(survey.bounds.max, CASES[i].max, 1e-5);
    }
}

TEST(data_may_be_in_a_uri_or_a_glb) {
    assert_near(survey_file(SOURCE_DIR "/tests/samples/square.gltf").floor_area, 400, 1e-9);
    uint8_t glb[4096];
    size_t size = make_glb(glb);
    assert_near(survey_file(scratch_bytes("a.GLB", glb, size)).floor_area, 4, 1e-9);
    for (size_t cut = 4; cut < size; cut += 7)
        assert_level_refused(scratch_bytes("a.GLB", glb, cut), "cut short");
}

TEST(mistakes_name_their_key) {
    static const struct {
        Parts parts;
        const char *message;
    } CASES[] = {
        {{.more = ", 'extensionsRequired': ['OMI_collider']"}, "OMI_collider is not supported"},
        {{.accessor = "{'componentType': 5126, 'type': 'VEC3', 'count': 3}",
          .primitive = "{'attributes': {'POSITION': 0}, 'extensions': {'KHR_draco_mesh_compression': "
                       "{'bufferView': 0, 'attributes': {'POSITION': 0}}}}"},
         "bufferView: the Draco data cannot be read: "},
        {{.accessor = "{'componentType': 5126, 'type': 'VEC3', 'count': 3}",
          .primitive = "{'attributes': {'POSITION': 0}, 'extensions': {'ACME_squeeze': {}}}"},
         "ACME_squeeze: this geometry extension"},
        {{.nodes = "{'mesh': 1}"}, "a.gltf:1: nodes[0].mesh: the index 1 is out of range"},
        {{.nodes = "{'children': [0]}", .more = ", 'scenes': [{'nodes': [0]}]"}, "its own ancestor"},
        {{.nodes = "{'mesh': 0, 'scale': [1e5, 1, 1]}"}, "beyond the world"},
        {{.primitive = "{'attributes': {'POSITION': 0}, 'indices': 4}"},
         "a.gltf:2: meshes[0].primitives[0]: the index 9 is out of range"},
        {{.primitive = "{'attributes': {'POSITION': 0}}"}, "4 corners do not make whole triangles"},
        {{.primitive = "{'attributes': {'POSITION': 1}}"}, "accessors[1].type: expected VEC3"},
        {{.accessor = "{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 11}"},
         "ends at byte 132 of a buffer view of 120"},
        {{.accessor = "{'componentType': 5126, 'type': 'VEC3', 'count': 9000000}"},
         "limit of 8,000,000 triangles"},
        {{.buffer = "'byteLength': 121, 'uri': 'my data/a.bin'"},
         "a.bin is cut short: it has 120 of 121 bytes"},
        {{.buffer = "'byteLength': 120, 'uri': 'gone.bin'"}, "gone.bin: cannot open"},
        {{.buffer = "'byteLength': 120, 'uri': 'data:;base64,AA*A'"}, "base64 data is damaged"},
        {{.buffer = "'byteLength': 120"}, "no \"uri\""},
    };

    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_level_refused(gltf_file(CASES[i].parts), CASES[i].message);
}

#define SAMPLE(name) SOURCE_DIR "/tests/samples/" name

static void assert_spans(const char *path, uint32_t triangles, Vec3 min, Vec3 max, double tolerance) {
    Survey survey = survey_file(path);
    assert_int_equal(survey.triangles, triangles);
    assert_vec3_near(survey.bounds.min, min, tolerance);
    assert_vec3_near(survey.bounds.max, max, tolerance);
}

// Each corner of the square is a quarter on joint 0, in one set of weights, and the rest on joint 1 in
// another.
static const char *skinned_file(const char *nodes, const char *skin) {
    static const struct {
        float corners[4][3];
        uint8_t joints[2][4][4], weights[2][4][4];
        float binds[2][16];
    } SKIN = {
        {{0, 0, 0}, {0, 0, 2}, {2, 0, 0}, {2, 0, 2}},
        {{{0, 9}}, {{0, 1}, {0, 1}, {0, 1}, {0, 1}}},
        {{{60}, {60}, {60}, {60}}, {{0, 180}, {0, 180}, {0, 180}, {0, 180}}},
        {{3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1}, {3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 3, 0, -4, 0, 0, 1}},
    };

    scratch_bytes("skin.bin", &SKIN, sizeof SKIN);
    char text[2048], sets[512] = "";
    for (int i = 0; i < 4; i++)
        text_append(sets, sizeof sets,
                    "{'bufferView': 0, 'byteOffset': %d, 'componentType': 5121, 'normalized': %s, 'type': "
                    "'VEC4', 'count': 4},",
                    48 + 16 * i, i < 2 ? "false" : "true");
    snprintf(text, sizeof text,
             "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [%s], 'skins': [%s], "
             "'meshes': [{'primitives': "
             "[{'mode': 5, 'attributes': {'POSITION': 0, 'JOINTS_0': 1, 'JOINTS_1': 2, 'WEIGHTS_0': 3, "
             "'WEIGHTS_1': 4}}]}], "
             "'accessors': [" CORNERS
             ", %s {'bufferView': 0, 'byteOffset': 112, 'componentType': 5126, 'type': 'MAT4', 'count': 2}], "
             "'bufferViews': [{'buffer': 0, 'byteLength': 240}], 'buffers': [{'byteLength': 240, 'uri': "
             "'skin.bin'}]}",
             nodes, skin, sets);
    return scratch_text("skin.gltf", with_double_quotes(text));
}

#define JOINTS "{'translation': [0, 4, 0], 'children': [2]}, {'translation': [0, 8, 0]}"
#define BOUND "{'joints': [1, 2], 'inverseBindMatrices': 5}"

TEST(joints_place_a_skinned_mesh_and_its_node_does_not) {
    assert_spans(SAMPLE("skinned_rest_pose.gltf"), 1, vec3(0, 0, -20), vec3(20, 0, 0), 1e-5);
    const char *nodes = "{'mesh': 0, 'skin': 0, 'translation': [50, 0, 0], 'scale': [0, 0, 0]}, " JOINTS;
    assert_spans(skinned_file(nodes, "{'joints': [1, 2]}"), 2, vec3(0, 10, 0), vec3(2, 10, 2), 1e-5);
    assert_spans(skinned_file(nodes, BOUND), 2, vec3(-3, 10, 0), vec3(3, 10, 6), 1e-5);
    assert_near(
        survey_file(skinned_file("{'mesh': 0, 'skin': 0}, {'scale': [-1, 1, 1], 'children': [2]}, {}", BOUND))
            .floor_area,
        36, 1e-4);
    assert_level_refused(skinned_file(nodes, "{'joints': [1]}"),
                         "the joint 1 is out of range: the skin has 1");
    assert_level_refused(skinned_file(nodes, "{'joints': [1, 2, 0], 'inverseBindMatrices': 5}"),
                         "a matrix for each of its 3 joints");
    assert_level_refused(skinned_file("{'mesh': 0, 'skin': 0}, {'children': [2]}, {'children': [1]}", BOUND),
                         "only 512 deep");
}

TEST(a_skinned_marker_or_platform_is_where_its_joints_are) {
    Level *level = must_open(skinned_file("{'name': 'killzone', 'mesh': 0, 'skin': 0, 'translation': [50, 0, "
                                          "0], 'scale': [2, 2, 2]}, " JOINTS,
                                          BOUND),
                             SPAWNS_UNNEEDED);
    assert_vec3_near(level->source.volumes[0].position, vec3(0, 10, 3), 1e-4);
    assert_vec3_near(level->source.volumes[0].size, vec3(6, 0, 6), 1e-4);
    level_destroy(level);
    level = must_open(skinned_file("{'name': 'platform', 'extras': {'spin': 9}, 'mesh': 0, 'skin': 0, "
                                   "'translation': [0, 9, 0]}, " JOINTS,
                                   BOUND),
                      SPAWNS_UNNEEDED);
    assert_vec3_near(level->platforms[0].mesh.bounds.max, vec3(3, 1, 6), 1e-4);
    level_destroy(level);
}

// skinned_flag.py says how they were made.
TEST(a_packed_or_draco_export_is_the_level_that_was_modelled) {
    static const char *const FILES[] = {SAMPLE("skinned_flag_packed.glb"), SAMPLE("skinned_flag_draco.glb")};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        assert_spans(FILES[i], 16, vec3(-20, 0, -20), vec3(20, 6, 20), 0.01);
        assert_near(survey_file(FILES[i]).floor_area, 40 * 40 + 4 * 4, 0.5);
        Level *level = must_open(FILES[i], SPAWNS_REQUIRED);
        assert_int_equal(level->mesh.triangle_count, 2);
        assert_int_equal(level->source.volume_count, 1);
        assert_vec3_near(level->source.volumes[0].position, vec3(-10, 2, 0), 0.01);
        assert_vec3_near(level->source.volumes[0].size, vec3(4, 4, 4), 0.01);
        level_destroy(level);
    }
}

TEST(khronos_meshopt_is_read_as_far_as_the_library_goes) {
    if (MESHOPTIMIZER_VERSION >= 230)
        assert_spans(SAMPLE("khr_meshopt.glb"), 26, vec3(-20, 0, -20), vec3(20, 2, 20), 0.01);
    else
        assert_level_refused(SAMPLE("khr_meshopt.glb"), "gltfpack's -cc");

    uint8_t packed[256] = {0};
    size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, DATA.corners, 4, sizeof DATA.corners[0]);
    scratch_bytes("packed.bin", packed, sizeof packed);
    char text[1024];
    snprintf(
        text, sizeof text,
        "{'asset': {'version': '2.0'}, 'extensionsRequired': ['KHR_meshopt_compression'], 'nodes': [{'mesh': "
        "0}], "
        "'meshes': [{'primitives': [" STRIP "]}], 'accessors': [" CORNERS
        "], 'buffers': [{'byteLength': 256, 'uri': "
        "'packed.bin'}, {'byteLength': 48}], 'bufferViews': [{'buffer': 1, 'byteLength': 48, 'extensions': "
        "{'KHR_meshopt_compression': {'buffer': 0, 'byteLength': %zu, 'mode': 'ATTRIBUTES', 'count': 4, "
        "'byteStride': 12}}}]}",
        size);
    assert_spans(scratch_text("packed.gltf", with_double_quotes(text)), 2, VEC3_ZERO, vec3(2, 0, 2), 0);
}

static void damage_repeatedly(const uint8_t *glb, size_t size, size_t first_bytes, int trials) {
    Random random = {5};
    uint8_t *damaged = malloc(size);
    int refused = 0;
    for (int trial = 0; trial < trials; trial++) {
        memcpy(damaged, glb, size);
        uint8_t *byte = &damaged[random_below(&random, (uint32_t)first_bytes)];
        while (trial % 2 && (*byte < '0' || *byte > '9'))
            byte = &damaged[random_below(&random, (uint32_t)first_bytes)];
        *byte = (uint8_t)(trial % 2 ? '0' + random_below(&random, 10) : random_below(&random, 256));
        Tuning tuning = stock_tuning();
        Error error;
        Level *level =
            level_open(scratch_bytes("damaged.glb", damaged, size), &tuning, SPAWNS_UNNEEDED, NULL, &error);
        if (!level) assert_contains(error.message, "damaged.glb");
        refused += !level;
        level_destroy(level);
    }
    assert_between(refused, trials / 10.0, trials - 1);
    free(damaged);
}

TEST(a_damaged_file_loads_or_is_refused_by_name) {
    uint8_t glb[4096];
    size_t size = make_glb(glb);
    damage_repeatedly(glb, size, size, 2000);
}

TEST(a_damaged_draco_file_loads_or_is_refused_by_name) {
    Bytes bytes;
    Error error;
    assert_true(file_read(SAMPLE("skinned_flag_draco.glb"), MEBIBYTE, &bytes, &error));
    damage_repeatedly((uint8_t *)bytes.data, bytes.size, bytes.size, 2000);
    bytes_free(&bytes);
}

TEST(a_damaged_meshopt_file_loads_or_is_refused_by_name) {
    Bytes bytes;
    Error error;
    assert_true(file_read(real_mesh_path("tower-big.glb"), MEBIBYTE, &bytes, &error));
    damage_repeatedly((uint8_t *)bytes.data, bytes.size, 6000, 200);
    bytes_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(geometry_comes_out_as_the_specification_says),
        cmocka_unit_test(data_may_be_in_a_uri_or_a_glb),
        cmocka_unit_test(mistakes_name_their_key),
        cmocka_unit_test(joints_place_a_skinned_mesh_and_its_node_does_not),
        cmocka_unit_test(a_skinned_marker_or_platform_is_where_its_joints_are),
        cmocka_unit_test(a_packed_or_draco_export_is_the_level_that_was_modelled),
        cmocka_unit_test(khronos_meshopt_is_read_as_far_as_the_library_goes),
        cmocka_unit_test(a_damaged_draco_file_loads_or_is_refused_by_name),
        cmocka_unit_test(a_damaged_file_loads_or_is_refused_by_name),
        cmocka_unit_test(a_damaged_meshopt_file_loads_or_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
