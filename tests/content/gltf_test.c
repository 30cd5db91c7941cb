#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/hash.h"
#include "simulation/tuning_keys.h"
#include "support/level_files.h"
#include "support/scratch.h"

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
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return text;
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
        {{.more = ", 'extensionsRequired': ['KHR_draco_mesh_compression']"},
         "KHR_draco_mesh_compression is not supported"},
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
        Tuning tuning = tuning_default();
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
        cmocka_unit_test(a_damaged_file_loads_or_is_refused_by_name),
        cmocka_unit_test(a_damaged_meshopt_file_loads_or_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
