// The readers of levels, scenarios, meshes, configs and bans. The first byte chooses the sort, and the rest
// is the file.
#include <assert.h>
#include <meshoptimizer.h>
#include <stdio.h>
#include <stdlib.h>

#include "admin/ban_json.h"
#include "common/config.h"
#include "fuzz/script.h"
#include "fuzz/yard.h"
#include "sim/playback.h"
#include "support/scratch.h"
#include "world/ruleset.h"

enum { SORT_LEVEL, SORT_SCENARIO, SORT_OBJ, SORT_GLTF, SORT_GLB, SORT_CONFIG, SORT_BANS, SORT_COUNT };

enum { SCENARIO_TICKS_PLAYED = 10 };

static const char *const INPUT_NAMES[SORT_COUNT] = {"input.json", "scenario.json", "input.obj", "input.gltf",
                                                    "input.glb",  "config.json",   "bans.json"};

// The linker sends every call of file_read here.
bool __real_file_read(const char *path, size_t size_max, Bytes *bytes, Error *error);
bool __wrap_file_read(const char *path, size_t size_max, Bytes *bytes, Error *error);

bool __wrap_file_read(const char *path, size_t size_max, Bytes *bytes, Error *error) {
    static const char GAMES[] = SOURCE_DIR "/server/games/"; // which other targets play
    if (strncmp(path, GAMES, strlen(GAMES)) == 0 && !strstr(path, ".."))
        return __real_file_read(path, size_max, bytes, error);
    char confined[2 * PATH_SIZE];
    snprintf(confined, sizeof confined, "%s%s", scratch_path(""), path_file_name(path));
    return __real_file_read(confined, size_max, bytes, error);
}

static Bytes read_sample(const char *name) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, SOURCE_DIR "/tests/samples/%s", name);
    Bytes bytes;
    Error error;
    if (!__real_file_read(path, MEBIBYTE, &bytes, &error)) abort();
    return bytes;
}

// A square, as the seeds' glTF lays it out.
static const struct {
    float corners[4][3];
    uint16_t triangles[6];
    uint8_t moved[4];
    float shift[3];
    int16_t quantised[4][4];
} SQUARE = {
    {{0, 0, 0}, {0, 0, 4}, {4, 0, 0}, {4, 0, 4}},
    {0, 1, 2, 2, 1, 3},
    {1},
    {0, 0.5f, 4},
    {{0, 0, 0}, {0, 0, 32767}, {32767, 0, 0}, {32767, 0, 32767}},
};

static void provide_neighbours(void) {
    static const char *const MESHES[] = {"wedge.obj", "square.gltf"};
    static bool provided;
    if (provided) return;
    provided = true;
    scratch_bytes("square.bin", &SQUARE, sizeof SQUARE);
    for (size_t i = 0; i < COUNT_OF(MESHES); i++) {
        Bytes sample = read_sample(MESHES[i]);
        scratch_bytes(MESHES[i], sample.data, sample.size);
        bytes_free(&sample);
    }
}

static bool try_level(const char *path, Error *error) {
    Tuning tuning = stock_tuning();
    // The search for spawns reads no file, and would take nearly all the time.
    Level *level = level_open(path, &tuning, SPAWNS_UNNEEDED, NULL, error);
    if (!level) return false;
    play_briefly(level, &tuning);
    level_destroy(level);
    return true;
}

static bool try_scenario(const char *path, Error *error) {
    Scenario scenario;
    Playback playback = {0};
    bool read = scenario_read_file(path, stock_ruleset(), &scenario, error);
    if (read && playback_start(&playback, &scenario, (ScriptLog){0}, &(Error){0})) {
        while (playback.ticks_done < SCENARIO_TICKS_PLAYED && playback_step(&playback))
            require_finite_world(playback.world);
    }
    playback_free(&playback);
    scenario_free(&scenario);
    return read;
}

// The flags beat the file, so no name is ever looked up.
static bool try_config(const char *path, Error *error) {
    const char *words[] = {"server", "--config", path, "--bind", "127.0.0.1", "--admin-bind", "127.0.0.1"};
    Config *config = NULL;
    OptionsResult result = config_load(COUNT_OF(words), (char **)words, &config, error);
    config_free(config);
    return result != OPTIONS_BAD;
}

static bool try_bans(const char *path, Error *error) {
    Json document = json_read_file(path, error);
    if (!json_present(document)) return false;
    JSON_FOR_EACH (item, ban_export_items(document))
        ban_export_read_item(item, 0);
    bool read = json_check(document, error);
    json_free(document);
    return read;
}

static bool run(const uint8_t *bytes, size_t size) {
    if (size == 0) return false;
    provide_neighbours();
    int sort = bytes[0] % SORT_COUNT;
    const char *path = scratch_bytes(INPUT_NAMES[sort], bytes + 1, size - 1);
    Error error = {""};
    bool read = (sort == SORT_SCENARIO ? try_scenario
                 : sort == SORT_CONFIG ? try_config
                 : sort == SORT_BANS   ? try_bans
                                       : try_level)(path, &error);
    remove(path); // so that a later input cannot depend on it
    assert(read || *error.message);
    for (const char *at = error.message; *at; at++)
        assert((uint8_t)*at >= ' '); // it is bound for a terminal
    return read;
}

// In these, single quotes stand for double ones.
#define GLTF_SCENE                                                                                           \
    "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'children': [1], 'rotation': "     \
    "[0, 0.6, 0, 0.8]}, {'mesh': 0, 'matrix': [2,0,0,0, 0,1,0,0, 0,0,-2,0, 0,1,0,1]}], 'meshes': "           \
    "[{'weights': [0.5], 'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1, 'targets': "           \
    "[{'POSITION': 2}]}, {'attributes': {'POSITION': 2}, 'mode': 5}]}], 'accessors': [{'bufferView': 0, "    \
    "'componentType': 5126, 'type': 'VEC3', 'count': 4, 'sparse': {'count': 1, 'indices': {'bufferView': "   \
    "0, 'byteOffset': 60, 'componentType': 5121}, 'values': {'bufferView': 0, 'byteOffset': 64}}}, "         \
    "{'bufferView': 0, 'byteOffset': 48, 'componentType': 5123, 'type': 'SCALAR', 'count': 6}, "             \
    "{'bufferView': 1, 'componentType': 5122, 'normalized': true, 'type': 'VEC3', 'count': 4}], "            \
    "'extensionsRequired': ['KHR_mesh_quantization'], 'bufferViews': [{'buffer': 0, 'byteLength': 76}, "     \
    "{'buffer': 0, 'byteOffset': 76, 'byteLength': 32, 'byteStride': 8}], 'buffers': [{'byteLength': 108"

#define GLTF_LEVEL                                                                                           \
    "{'asset': {'version': '2.0'}, 'nodes': [{'name': 'a-platform', 'children': [1, 2], 'extras': {'spin': " \
    "9, "                                                                                                    \
    "'path': [[0, 4, 0]]}}, {'name': 'waypoint.001', 'translation': [3, 0, 0]}, {'name': 'b-nohook', "       \
    "'extensions': {'OMI_physics_body': {'collider': {'shape': 0}}}}, {'name': 'crate', 'scale': [1, 2, "    \
    "1]}, "                                                                                                  \
    "{'name': 'Spawn-team1'}, {'name': 'checkpoint2', 'extensions': {'OMI_physics_body': {'trigger': "       \
    "{'shape': 1}}}}, "                                                                                      \
    "{'extras': {'grapnel': 'jump_pad', 'speed': 9, 'size': 3}}, {'extensions': {'OMI_physics_shape': "      \
    "{'shape': 1}}}], "                                                                                      \
    "'extensions': {'OMI_physics_shape': {'shapes': [{'type': 'capsule', 'capsule': {'radius': 1, "          \
    "'height': 3}}, "                                                                                        \
    "{'type': 'box', 'size': [9, 1, 9]}]}}}"

static const struct {
    uint8_t sort;
    const char *text;
} TEXTS[] = {
    {SORT_GLTF, GLTF_SCENE ", 'uri': 'squ%61re.bin'}]}"},
    {SORT_GLTF, GLTF_LEVEL},
    {SORT_OBJ,
     "\xef\xbb\xbfv 0 0 0 1\r\nv 0 0 4e0\nv 4 0 \\\n4\nv 1 0 1\nv 4 0 -.5 # concave\nvt 0 0\nvn 0 1 0\n"
     "g floor\nf 1/1/1 2//1 -3/1 -2 -1\nl 1 2\n"},
    {SORT_LEVEL, "{/* a */ 'name': '\\u00e9\\ud83d\\ude00\\n', // b\n'meshes': [{'file': 'square.gltf'},],}"},
    {SORT_SCENARIO,
     "{'level': 'wedge.obj', 'ticks': 9, 'tuning': {'rope': {'obstruction': 'wrap'}}, 'players': "
     "[{'position': [1, 3, -2], 'inputs': [{'tick': 0, 'hold': ['fire', 'throw', 'hook2'], "
     "'aim': [0, -80]}]}, {'position': [9, 50, 0], 'aircraft': true}], "
     "'bullets': [{'position': [1, 9, -2], 'velocity': [0, -300, 0], 'collision': 'speculative'}]}"},
};

static void put_text(Stream *seed, const char *text) {
    for (; *text; text++)
        stream_u8(seed, *text == '\'' ? '"' : (uint8_t)*text);
}

static Stream start_seed(uint8_t *buffer, uint8_t sort) {
    Stream seed = stream_writer(buffer, SCRIPT_BYTES_MAX);
    stream_u8(&seed, sort);
    return seed;
}

static void deliver_glb(const char *json, const void *data, size_t size, SeedSink sink) {
    uint8_t buffer[SCRIPT_BYTES_MAX];
    Stream seed = start_seed(buffer, SORT_GLB);
    uint32_t padding = -(uint32_t)strlen(json) % 4, json_size = (uint32_t)strlen(json) + padding;
    put_text(&seed, "glTF");
    stream_u32(&seed, 2);
    stream_u32(&seed, 28 + json_size + (uint32_t)size);
    stream_u32(&seed, json_size);
    put_text(&seed, "JSON");
    put_text(&seed, json);
    stream_bits(&seed, 0x202020, 8 * padding);
    stream_u32(&seed, (uint32_t)size);
    stream_bytes(&seed, (char[]){"BIN"}, 4);
    for (size_t i = 0; i < size; i++)
        stream_u8(&seed, ((const uint8_t *)data)[i]);
    script_deliver(&seed, sink);
}

static void deliver_compressed_glb(SeedSink sink) {
    static const unsigned INDICES[] = {0, 1, 2, 2, 1, 3};
    uint8_t packed[2][256] = {0};
    size_t vertex_bytes =
        meshopt_encodeVertexBuffer(packed[0], sizeof packed[0], SQUARE.corners, 4, sizeof SQUARE.corners[0]);
    size_t index_bytes = meshopt_encodeIndexBuffer(packed[1], sizeof packed[1], INDICES, COUNT_OF(INDICES));
    char json[2048];
    snprintf(json, sizeof json,
             "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0}], 'meshes': "
             "[{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]}], 'accessors': "
             "[{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 4}, {'bufferView': 1, "
             "'componentType': 5123, 'type': 'SCALAR', 'count': 6}], 'buffers': [{'byteLength': 512}], "
             "'bufferViews': [{'extensions': {'EXT_meshopt_compression': {'buffer': 0, 'byteLength': %zu, "
             "'mode': 'ATTRIBUTES', 'filter': 'NONE', 'count': 4, 'byteStride': 12}}}, {'extensions': "
             "{'EXT_meshopt_compression': {'buffer': 0, 'byteOffset': 256, 'byteLength': %zu, 'mode': "
             "'TRIANGLES', 'count': 6, 'byteStride': 2}}}]}",
             vertex_bytes, index_bytes);
    deliver_glb(json, packed, sizeof packed, sink);
}

static void make_seeds(SeedSink sink) {
    static const struct {
        uint8_t sort;
        const char *name;
    } SAMPLES[] = {
        {SORT_LEVEL, "level_format_1.json"},
        {SORT_SCENARIO, "scenario_format_1.json"},
        {SORT_CONFIG, "config_format_1.json"},
        {SORT_BANS, "bans_format_1.json"},
        {SORT_OBJ, "wedge.obj"},
        {SORT_GLTF, "square.gltf"},
        {SORT_GLTF, "khr_physics.gltf"},
        {SORT_GLTF, "hidden_nodes.gltf"},
        {SORT_GLTF, "skinned_rest_pose.gltf"},
        {SORT_GLB, "blender_level.glb"},
        {SORT_GLB, "skinned_flag_packed.glb"},
        {SORT_GLB, "skinned_flag_draco.glb"},
    };

    uint8_t buffer[SCRIPT_BYTES_MAX];
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        Stream seed = start_seed(buffer, SAMPLES[i].sort);
        Bytes sample = read_sample(SAMPLES[i].name);
        stream_bytes(&seed, sample.data, sample.size);
        bytes_free(&sample);
        script_deliver(&seed, sink);
    }
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        Stream seed = start_seed(buffer, TEXTS[i].sort);
        put_text(&seed, TEXTS[i].text);
        script_deliver(&seed, sink);
    }
    deliver_glb(GLTF_SCENE "}]}", &SQUARE, sizeof SQUARE, sink);
    deliver_compressed_glb(sink);
}

const FuzzTarget FILES_TARGET = {"files", run, make_seeds};
