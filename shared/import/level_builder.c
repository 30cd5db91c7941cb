#include "import/level_builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_copy.h"
#include "base/text.h"
#include "text/plain_text.h"

void warn(Warnings *warnings, const char *format, ...) {
    if (warnings->count++ >= WARNINGS_KEPT) return;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&warnings->kept[warnings->count - 1], format, arguments);
    va_end(arguments);
}

// Returns the array with the item at its end. It doubles whenever its count is a power of two, and so needs
// no capacity.
static void *append(LevelBuilder *builder, void *items, uint32_t *count, const void *item, size_t size) {
    if (builder->problem) return items;
    if ((*count & (*count - 1)) == 0) {
        void *grown = realloc(items, (*count ? 2 * (size_t)*count : 1) * size);
        if (!grown) {
            builder->problem = "out of memory";
            return items;
        }
        items = grown;
    }
    memcpy((uint8_t *)items + (*count)++ * size, item, size);
    return items;
}

void builder_name(LevelBuilder *builder, const char *name) {
    memset(builder->source.name, 0, sizeof builder->source.name);
    plain_text_copy(builder->source.name, LEVEL_NAME_MAX, name);
}

bool builder_has_room(LevelBuilder *builder, uint64_t triangles) {
    if (builder->triangles + triangles > LEVEL_TRIANGLES_MAX)
        builder->problem = "the level is over the limit of 8,000,000 triangles";
    return !builder->problem;
}

uint32_t builder_vertex(LevelBuilder *builder, Vec3 point) {
    Geometry *geometry = &builder->source.geometry;
    if (geometry->vertex_count == LEVEL_VERTICES_MAX)
        builder->problem = "the level is over the limit of 24,000,000 vertices";
    Vertex vertex = {{(float)point.x, (float)point.y, (float)point.z}};
    geometry->vertices = append(builder, geometry->vertices, &geometry->vertex_count, &vertex, sizeof vertex);
    return geometry->vertex_count - 1;
}

void builder_face(LevelBuilder *builder, Face face) {
    if (!builder_has_room(builder, 1)) return;
    builder->triangles++;
    Geometry *geometry = &builder->source.geometry;
    geometry->faces = append(builder, geometry->faces, &geometry->face_count, &face, sizeof face);
    if (!builder->problem) survey_face(&builder->exported, geometry, geometry->face_count - 1);
}

static void add_box(LevelBuilder *builder, Geometry *geometry, SolidBox box) {
    if (!builder_has_room(builder, BOX_FACES)) return;
    builder->triangles += BOX_FACES;
    geometry->boxes = append(builder, geometry->boxes, &geometry->box_count, &box, sizeof box);
}

void builder_box(LevelBuilder *builder, SolidBox box) {
    add_box(builder, &builder->source.geometry, box);
    survey_box(&builder->exported, &box);
}

void builder_platform(LevelBuilder *builder, Vec3 rotation, Vec3 spin, const Vec3 *path, uint32_t path_count,
                      double speed) {
    LevelSource *source = &builder->source;
    if (source->platform_count == LEVEL_PLATFORMS_MAX)
        builder->problem = "the level is over the limit of 1,024 platforms";
    PlatformSource blank = {.rotation = rotation, .spin = spin, .speed = speed};
    source->platforms = append(builder, source->platforms, &source->platform_count, &blank, sizeof blank);
    for (uint32_t i = 0; i < path_count && !builder->problem; i++) {
        PlatformSource *platform = &source->platforms[source->platform_count - 1];
        platform->path = append(builder, platform->path, &platform->path_count, &path[i], sizeof *path);
    }
}

void builder_platform_keyframes(LevelBuilder *builder, const Keyframe *keyframes, uint32_t count) {
    for (uint32_t i = 0; i < count && !builder->problem; i++) {
        PlatformSource *platform = &builder->source.platforms[builder->source.platform_count - 1];
        platform->keyframes =
            append(builder, platform->keyframes, &platform->keyframe_count, &keyframes[i], sizeof *keyframes);
    }
}

void builder_platform_name(LevelBuilder *builder, const char *name, bool driven) {
    if (builder->problem) return;
    PlatformSource *platform = &builder->source.platforms[builder->source.platform_count - 1];
    plain_text_copy(platform->name, NODE_NAME_MAX, name);
    platform->driven = driven;
}

void builder_platform_box(LevelBuilder *builder, SolidBox box) {
    LevelSource *source = &builder->source;
    if (!builder->problem) add_box(builder, &source->platforms[source->platform_count - 1].geometry, box);
}

void builder_scene(LevelBuilder *builder, const char *path, const Affine *transform) {
    LevelSource *source = &builder->source;
    LevelScene scene = {.axes = {transform->x, transform->y, transform->z}, .origin = transform->origin};
    source->scenes = append(builder, source->scenes, &source->scene_count, &scene, sizeof scene);
    if (builder->problem) return;
    source->scenes[source->scene_count - 1].path = strdup(path);
    if (!source->scenes[source->scene_count - 1].path) builder->problem = "out of memory";
}

void builder_scene_node(LevelBuilder *builder, SceneNode node) {
    if (builder->problem) return;
    LevelScene *scene = &builder->source.scenes[builder->source.scene_count - 1];
    scene->nodes = append(builder, scene->nodes, &scene->node_count, &node, sizeof node);
}

// A platform's file brings nothing but its fixed geometry.
static void adopt_scene(LevelBuilder *builder, const LevelScene *scene) {
    builder_scene(builder, scene->path,
                  &(Affine){scene->axes[0], scene->axes[1], scene->axes[2], scene->origin});
    if (builder->problem) return;
    builder->source.scenes[builder->source.scene_count - 1].platform = builder->source.platform_count;
    for (uint32_t i = 0; i < scene->node_count; i++)
        builder_scene_node(builder, (SceneNode){scene->nodes[i].node});
}

void builder_platform_geometry(LevelBuilder *builder, LevelBuilder *piece) {
    if (!builder->problem) builder->problem = piece->problem;
    if (builder_has_room(builder, piece->triangles)) {
        builder->triangles += piece->triangles;
        builder->source.platforms[builder->source.platform_count - 1].geometry = piece->source.geometry;
        piece->source.geometry = (Geometry){0};
    }
    if (piece->source.scene_count && !builder->problem) adopt_scene(builder, piece->source.scenes);
    for (uint32_t i = 0; i < piece->warnings.count && i < WARNINGS_KEPT; i++)
        warn(&builder->warnings, "%s", piece->warnings.kept[i].message);
    level_source_free(&piece->source);
}

const EntityKind *placeable_kind(const Ruleset *ruleset, uint32_t number) {
    const EntityKind *kind = ruleset ? ruleset->kinds[number] : NULL;
    return kind && kind->placing.place ? kind : NULL;
}

void builder_place(LevelBuilder *builder, const char *kind, Placement placement) {
    Placements *list = kind ? &builder->source.entities : &builder->source.spawns;
    snprintf(placement.kind, sizeof placement.kind, "%s", kind ? kind : "");
    list->items = append(builder, list->items, &list->count, &placement, sizeof placement);
}

// Other tools keep what they like in a glTF node, so what is too much is no reason to refuse the level.
static char *keep_properties(LevelBuilder *builder, const char *name, Json properties) {
    char text[NODE_PROPERTIES_MAX + 1];
    if (!json_present(properties) || json_failed(properties) || builder->problem) return NULL;
    if (json_to_text(properties, text, NODE_PROPERTIES_MAX)) {
        char *kept = strdup(text);
        if (!kept) builder->problem = "out of memory";
        return kept;
    }
    Error error;
    json_check(properties, &error);
    json_forget_failure(properties);
    warn(&builder->warnings, "%s; so modes cannot read the properties of \"%.60s\"", error.message, name);
    return NULL;
}

uint32_t builder_node(LevelBuilder *builder, const char *name, Vec3 position, double yaw, Json properties) {
    LevelSource *source = &builder->source;
    if (source->node_count == LEVEL_NODES_MAX) {
        warn(&builder->warnings, "modes can find only the first 262,144 nodes, and not \"%.60s\"", name);
        return 0;
    }
    Node node = {.position = position, .yaw = yaw};
    plain_text_copy(node.name, NODE_NAME_MAX, name);
    source->nodes = append(builder, source->nodes, &source->node_count, &node, sizeof node);
    if (builder->problem) return 0;
    source->nodes[source->node_count - 1].properties = keep_properties(builder, name, properties);
    return source->node_count;
}

const EntityKind *kind_with_sort(const Ruleset *ruleset, const char *sort) {
    for (uint32_t number = 0; number < KINDS_MAX; number++) {
        const EntityKind *kind = placeable_kind(ruleset, number);
        if (kind && kind->placing.sorts && ruleset_sort(ruleset, kind->placing.sorts, sort) >= 0) return kind;
    }
    return NULL;
}

static Vec3 read_preset(Json json, const Field *field) {
    double limit = INT32_MAX / field->steps;
    if (field_value_count(field) == 3) return json_vec3(json, -limit, limit, VEC3_ZERO);
    if (!field_is_flag(field)) return vec3(json_number(json, -limit, limit, 0), 0, 0);
    return vec3(json_is_number(json) ? (double)json_integer(json, 0, 1, 0) : json_bool(json, false), 0, 0);
}

void builder_place_sort(LevelBuilder *builder, const EntityKind *kind, Placement placement, Json properties) {
    LevelSource *source = &builder->source;
    const Ruleset *ruleset = builder->ruleset;
    const Installed *sort = mechanic_sort(
        ruleset, kind->placing.sorts, (uint32_t)ruleset_sort(ruleset, kind->placing.sorts, placement.sort));
    const Field *fields = &ruleset->layouts[sort->part_kind].fields[sort->first_field];
    placement.first_preset = source->preset_count;
    for (const Field *field = fields; field < fields + sort->field_count; field++) {
        Preset preset = {0};
        plain_text_copy(preset.field, KIND_NAME_MAX, strchr(field->name, '.') + 1);
        if (!json_present(json_get(properties, preset.field))) continue;
        preset.value = read_preset(json_get(properties, preset.field), field);
        source->presets = append(builder, source->presets, &source->preset_count, &preset, sizeof preset);
    }
    placement.preset_count = source->preset_count - placement.first_preset;
    builder_place(builder, kind->name, placement);
}

void builder_volume(LevelBuilder *builder, Volume volume, const char *name) {
    LevelSource *source = &builder->source;
    if (source->volume_count == LEVEL_VOLUMES_MAX)
        builder->problem =
            "the level is over the limit of 4,096 triggers, checkpoints, kill zones and jump pads";
    text_printable(volume.name, sizeof volume.name, name);
    source->volumes = append(builder, source->volumes, &source->volume_count, &volume, sizeof volume);
}

void builder_ignore(LevelBuilder *builder, const char *node, const char *reason) {
    IgnoredNodes *ignored = &builder->ignored;
    uint32_t place = ignored->count++;
    if (place >= IGNORED_NODES_KEPT) return;
    text_printable(ignored->kept[place].name, sizeof ignored->kept[place].name, node);
    ignored->kept[place].reason = reason;
}
