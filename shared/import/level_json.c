#include "import/level_json.h"

#include <string.h>

#include "base/json_copy.h"
#include "base/tuning_json.h"
#include "import/mesh_file.h"
#include "text/plain_text.h"

#define BOX_SIZE_MIN 0.001
#define SCALE_MAX 1e6
#define TURN_MAX 3600.0
#define TURN_STEP 2.0 // degrees between the keyframes of a turn

static Vec3 read_rotation(Json object) {
    return json_vec3(json_get(object, "rotation"), -ANGLE_MAX, ANGLE_MAX, VEC3_ZERO);
}

static uint32_t read_surface(Json object) {
    return json_bool(json_get(object, "hookable"), true) ? 0 : SURFACE_UNHOOKABLE;
}

static void read_file(Json json, LevelBuilder *builder, Vec3 position, Vec3 rotation) {
    Vec3 scale = json_size(json_get(json, "scale"), -SCALE_MAX, SCALE_MAX);
    if (scale.x == 0 || scale.y == 0 || scale.z == 0)
        json_fail(json_get(json, "scale"), "a scale cannot be zero");
    MeshTarget target = {builder, affine_make(position, quat_from_euler(rotation), scale),
                         read_surface(json)};
    Json file = json_need(json, "file");
    char path[PATH_SIZE];
    Error error;
    if (json_path(file, path) && !mesh_file_read(path, &target, &error)) json_fail(file, "%s", error.message);
}

static void read_mesh(Json json, LevelBuilder *builder) {
    JSON_OBJECT_OF(json, "file", "position", "rotation", "scale", "hookable");
    read_file(json, builder, json_position(json_get(json, "position")), read_rotation(json));
}

static void read_platform_shape(Json json, LevelBuilder *builder) {
    Json size = json_get(json, "size"), scale = json_get(json, "scale");
    if (!json_present(json_get(json, "file"))) {
        if (json_present(scale)) json_fail(scale, "a scale goes with a \"file\"; a box has a \"size\"");
        builder_platform_box(builder,
                             (SolidBox){.size = json_size(size, BOX_SIZE_MIN, 2 * PLATFORM_RADIUS_MAX),
                                        .surface = read_surface(json)});
        return;
    }
    if (json_present(size))
        json_fail(size, "a platform is a box with a \"size\" or a mesh with a \"scale\", not both");
    LevelBuilder piece = {builder->ruleset};
    read_file(json, &piece, VEC3_ZERO, VEC3_ZERO);
    if (piece.source.geometry.face_count + piece.source.geometry.box_count == 0)
        json_fail(json, "the platform's file has no fixed geometry");
    builder_platform_geometry(builder, &piece);
}

static void read_box(Json json, LevelBuilder *builder) {
    JSON_OBJECT_OF(json, "position", "size", "rotation", "hookable");
    SolidBox box = {.position = json_position(json_get(json, "position"))};
    box.size = json_size(json_get(json, "size"), BOX_SIZE_MIN, 2 * WORLD_LIMIT);
    box.rotation = read_rotation(json);
    box.surface = read_surface(json);
    builder_box(builder, box);
}

static const char *read_name(Json object) {
    Json name = json_get(object, "name");
    if (strlen(json_text(name, "")) > NODE_NAME_MAX) json_expected(name, "at most %d bytes", NODE_NAME_MAX);
    return json_text(name, "");
}

// A swing about a hinge, as keyframes.
static void read_turn(Json platform, LevelBuilder *builder, Vec3 centre) {
    Vec3 turn = json_vec3(json_get(platform, "turn"), -TURN_MAX, TURN_MAX, VEC3_ZERO);
    Vec3 hinge = json_vec3(json_get(platform, "hinge"), -PLATFORM_RADIUS_MAX, PLATFORM_RADIUS_MAX, VEC3_ZERO);
    uint32_t steps = 1 + (uint32_t)(vec3_length(turn) / TURN_STEP);
    for (uint32_t i = 0; i <= steps && json_present(json_get(platform, "turn")); i++) {
        Quat rotation = quat_from_turn(vec3_scale(turn, i / (double)steps));
        Keyframe key = {i, {vec3_sub(vec3_add(centre, hinge), quat_rotate(rotation, hinge)), rotation}};
        builder_platform_keyframes(builder, &key, 1);
    }
}

static void check_drive(Json json, bool driven, uint32_t path_count) {
    Json turn = json_get(json, "turn"), hinge = json_get(json, "hinge");
    if (json_present(hinge) && !json_present(turn)) json_fail(hinge, "a hinge goes with a \"turn\"");
    if (json_present(turn) && !driven)
        json_fail(
            turn,
            "a turn is for a platform with \"driven\": true; one that goes round by itself has a \"spin\"");
    if (!driven) return;
    if (json_present(turn) == (path_count > 1))
        json_fail(json, "a driven platform needs either a \"path\" of two points or more, or a \"turn\"");
    if (json_present(json_get(json, "spin")))
        json_fail(json_get(json, "spin"), "a driven platform has a \"turn\", and no spin");
    if (!read_name(json)[0])
        json_fail(json, "a driven platform needs a \"name\", by which the mode finds it");
}

static void read_platform(Json json, LevelBuilder *builder) {
    JSON_OBJECT_OF(json, "position", "path", "size", "file", "scale", "rotation", "spin", "speed", "hookable",
                   "name", "driven", "turn", "hinge");
    Json position = json_get(json, "position"), points = json_get(json, "path");
    Vec3 path[PLATFORM_PATH_MAX] = {json_position(position)};
    uint32_t count = 0;
    json_list(points, 1, PLATFORM_PATH_MAX);
    JSON_FOR_EACH (point, points)
        path[count++] = json_position(point);
    if (json_present(position) && vec3_distance(json_position(position), path[0]) > 0)
        json_fail(position,
                  "a platform starts at its path's first point; give a position or a path, not both");
    Vec3 spin = json_vec3(json_get(json, "spin"), -PLATFORM_SPIN_MAX, PLATFORM_SPIN_MAX, VEC3_ZERO);
    double speed =
        json_number(json_get(json, "speed"), 0, PLATFORM_SPEED_MAX, count > 1 ? PATH_SPEED_DEFAULT : 0);
    builder_platform(builder, read_rotation(json), spin, path, count ? count : 1, speed);
    bool driven = json_bool(json_get(json, "driven"), false);
    builder_platform_name(builder, read_name(json), driven);
    read_turn(json, builder, path[0]);
    check_drive(json, driven, count);
    read_platform_shape(json, builder);
}

static Placement read_placement(Json json) {
    Placement placement = {.position = json_position(json_get(json, "position"))};
    placement.yaw = json_number(json_get(json, "yaw"), -ANGLE_MAX, ANGLE_MAX, 0);
    return placement;
}

static void read_sort(Json json, LevelBuilder *builder, const EntityKind *kind) {
    const Placing *placing = &kind->placing;
    JSON_OBJECT_OF(json, "kind", "name", "position", "size", "yaw", "properties");
    const char *names[SORTS_MAX + 1];
    Json size = json_get(json, "size"), properties = json_get(json, "properties");
    Placement placement = read_placement(json);
    if (json_present(size)) placement.size = json_size(size, placing->size_min, placing->size_max);
    plain_text_copy(placement.name, NODE_NAME_MAX, read_name(json));
    json_object(properties);
    char text[NODE_PROPERTIES_MAX + 1];
    if (json_present(properties)) json_to_text(properties, text, NODE_PROPERTIES_MAX);
    Json sort = json_need(json, "kind");
    if (json_text(sort, NULL) && !ruleset_sort_names(builder->ruleset, placing->sorts, names)[0])
        json_fail(sort, "no %s is declared; name the game whose game.lua has it, as with --game", kind->name);
    if (json_failed(json)) return;
    int number = json_choice(sort, names, 0);
    if (json_failed(json)) return;
    plain_text_copy(placement.sort, KIND_NAME_MAX, names[number]);
    placement.node = builder_node(builder, placement.name, placement.position, placement.yaw, properties);
    builder_place_sort(builder, kind, placement, properties);
}

static void read_entity(Json json, LevelBuilder *builder, const EntityKind *kind) {
    const Placing *placing = &kind->placing;
    if (placing->size_max > 0)
        JSON_OBJECT_OF(json, "position", "size", "yaw");
    else
        JSON_OBJECT_OF(json, "position", "yaw");
    Placement placement = read_placement(json);
    if (placing->size_max > 0)
        placement.size = json_size(json_get(json, "size"), placing->size_min, placing->size_max);
    builder_place(builder, kind->name, placement);
}

// Each kind that can be placed has a list.
static void read_entities(Json level, LevelBuilder *builder) {
    for (uint32_t number = 0; number < KINDS_MAX; number++) {
        const EntityKind *kind = placeable_kind(builder->ruleset, number);
        if (!kind) continue;
        json_list(json_get(level, kind->plural), 0, kind->placing.count_max);
        JSON_FOR_EACH (item, json_get(level, kind->plural))
            (kind->placing.sorts ? read_sort : read_entity)(item, builder, kind);
    }
}

static void read_spawn(Json json, LevelBuilder *builder) {
    JSON_OBJECT_OF(json, "position", "yaw", "team");
    Placement spawn = read_placement(json);
    spawn.team = (uint32_t)json_integer(json_get(json, "team"), 0, SPAWN_TEAM_MAX, 0);
    builder_place(builder, NULL, spawn);
}

static void read_volume(Json json, LevelBuilder *builder, Volume volume) {
    volume.position = json_position(json_get(json, "position"));
    volume.size = json_size(json_get(json, "size"), BOX_SIZE_MIN, 2 * WORLD_LIMIT);
    volume.rotation = read_rotation(json);
    Json name = volume.kind == VOLUME_TRIGGER ? json_need(json, "name") : json_get(json, "name");
    if (strlen(json_text(name, "")) > VOLUME_NAME_MAX)
        json_expected(name, "at most %d bytes", VOLUME_NAME_MAX);
    builder_volume(builder, volume, json_text(name, ""));
}

static void read_trigger(Json json, LevelBuilder *builder) {
    JSON_OBJECT_OF(json, "name", "position", "size", "rotation");
    read_volume(json, builder, (Volume){.kind = VOLUME_TRIGGER});
}

static void read_checkpoint(Json json, LevelBuilder *builder) {
    JSON_OBJECT_OF(json, "name", "position", "size", "rotation");
    read_volume(json, builder, (Volume){.kind = VOLUME_CHECKPOINT});
}

static void read_kill_zone(Json json, LevelBuilder *builder) {
    JSON_OBJECT_OF(json, "name", "position", "size", "rotation");
    read_volume(json, builder, (Volume){.kind = VOLUME_KILL_ZONE});
}

static void read_jump_pad(Json json, LevelBuilder *builder) {
    JSON_OBJECT_OF(json, "name", "position", "size", "rotation", "velocity");
    Vec3 velocity = json_vec3(json_get(json, "velocity"), -JUMP_PAD_SPEED_MAX, JUMP_PAD_SPEED_MAX,
                              vec3(0, JUMP_PAD_SPEED_DEFAULT, 0));
    read_volume(json, builder, (Volume){.kind = VOLUME_JUMP_PAD, .velocity = velocity});
}

// Meshes come last, so that a slip in the level's own text is reported without waiting for them.
static const struct {
    const char *key;
    uint32_t count_max;
    void (*read)(Json json, LevelBuilder *builder);
} LISTS[] = {
    {"boxes", LEVEL_TRIANGLES_MAX / BOX_FACES, read_box},
    {"platforms", LEVEL_PLATFORMS_MAX, read_platform},
    {"spawns", LEVEL_SPAWNS_MAX, read_spawn},
    {"triggers", LEVEL_VOLUMES_MAX, read_trigger},
    {"checkpoints", LEVEL_VOLUMES_MAX, read_checkpoint},
    {"kill_zones", LEVEL_VOLUMES_MAX, read_kill_zone},
    {"jump_pads", LEVEL_VOLUMES_MAX, read_jump_pad},
    {"meshes", LEVEL_MESHES_MAX, read_mesh},
};

void json_check_format(Json object, int newest) {
    Json format = json_get(object, "format");
    int64_t version = json_integer(format, 1, INT32_MAX, 1);
    if (version > newest)
        json_fail(format, "format %d needs a newer Grapnel; this one reads up to format %d", (int)version,
                  newest);
}

static void refuse_unknown_keys(Json level, const Ruleset *ruleset) {
    const char *keys[4 + COUNT_OF(LISTS) + KINDS_MAX + 1] = {"$schema", "format", "name", "tuning"};
    size_t count = 4;
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        keys[count++] = LISTS[i].key;
    for (uint32_t number = 0; number < KINDS_MAX; number++)
        if (placeable_kind(ruleset, number)) keys[count++] = ruleset->kinds[number]->plural;
    json_object_of(level, keys);
}

bool level_json_read(Json level, LevelBuilder *builder, Tuning *tuning, Error *error) {
    json_check_format(level, LEVEL_FORMAT);
    refuse_unknown_keys(level, builder->ruleset);
    const char *name = json_text(json_get(level, "name"), NULL);
    if (name) builder_name(builder, name);
    if (!tuning_read(json_get(level, "tuning"), tuning, error)) return false;
    read_entities(level, builder);
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        Json list = json_get(level, LISTS[i].key);
        json_list(list, 0, LISTS[i].count_max);
        JSON_FOR_EACH (item, list) {
            LISTS[i].read(item, builder);
            if (builder->problem) json_fail(item, "%s", builder->problem);
        }
    }
    return json_check(level, error);
}
