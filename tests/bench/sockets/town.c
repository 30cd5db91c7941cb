#include "town.h"

#include <stdlib.h>

#include "base/json_writer.h"
#include "math/hash.h"
#include "support/scratch.h"

#define BLOCK 52.0
#define TOWER 26.0
#define STOREY 6.0

typedef void PutBlock(JsonWriter *json, Vec3 centre, uint32_t index);

static void put_box(JsonWriter *json, Vec3 foot, Vec3 size) {
    json_open_object(json, NULL);
    json_put_vec3(json, "position", vec3(foot.x, foot.y + size.y / 2, foot.z));
    json_put_vec3(json, "size", size);
    json_close_object(json);
}

static void put_buildings(JsonWriter *json, Vec3 centre, uint32_t index) {
    uint32_t storeys = 5 + (uint32_t)(hash_word(1, index) % 7);
    put_box(json, vec3(centre.x, -2, centre.z), vec3(BLOCK, 2, BLOCK));
    put_box(json, centre, vec3(TOWER, storeys * STOREY, TOWER));
    for (uint32_t i = 1; i < storeys; i++)
        put_box(json, vec3(centre.x, i * STOREY, centre.z), vec3(TOWER + 0.8, 0.4, TOWER + 0.8));
    // Beams give anchors over the streets.
    Vec3 roof = vec3(centre.x, storeys * STOREY, centre.z);
    put_box(json, roof, vec3(BLOCK - 6, 1, 1));
    put_box(json, roof, vec3(1, 1, BLOCK - 6));
}

static void put_turntable(JsonWriter *json, Vec3 centre, uint32_t index) {
    if (index % 4) return;
    json_open_object(json, NULL);
    json_put_vec3(json, "position", vec3_add(centre, vec3(20, 0.15, 20)));
    json_put_vec3(json, "size", vec3(8, 0.3, 8));
    json_put_vec3(json, "spin", vec3(0, 30, 0));
    json_close_object(json);
}

static void put_crate(JsonWriter *json, Vec3 centre, uint32_t index) {
    if (index % 2) put_box(json, vec3_add(centre, vec3(20, 0, 0)), vec3(1, 1, 1));
}

static void put_spawn(JsonWriter *json, Vec3 centre, uint32_t index) {
    json_open_object(json, NULL);
    json_put_vec3(json, "position", vec3_add(centre, vec3(-20, 0.91, -20)));
    json_put_number(json, "yaw", 90.0 * (index % 4));
    json_close_object(json);
}

static void put_blocks(JsonWriter *json, const char *key, uint32_t count, PutBlock *put) {
    uint32_t columns = (uint32_t)ceil(sqrt(count));
    json_open_list(json, key);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t column = i % columns, row = i / columns;
        put(json, vec3((column - columns / 2.0) * BLOCK, 0, (row - columns / 2.0) * BLOCK), i);
    }
    json_close_list(json);
}

const char *town_write(uint32_t players) {
    const char *path = scratch_path("town.json");
    JsonWriter json = {.out = fopen(path, "w")};
    if (!json.out) abort();
    json_open_object(&json, NULL);
    put_blocks(&json, "boxes", players, put_buildings);
    put_blocks(&json, "platforms", players, put_turntable);
    put_blocks(&json, "crates", players, put_crate);
    put_blocks(&json, "spawns", players, put_spawn);
    json_close_object(&json);
    fclose(json.out);
    return path;
}
