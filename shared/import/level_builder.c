#include "import/level_builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

void builder_platform_box(LevelBuilder *builder, SolidBox box) {
    LevelSource *source = &builder->source;
    if (!builder->problem) add_box(builder, &source->platforms[source->platform_count - 1].geometry, box);
}

void builder_platform_geometry(LevelBuilder *builder, LevelBuilder *piece) {
    if (!builder->problem) builder->problem = piece->problem;
    if (builder_has_room(builder, piece->triangles)) {
        builder->triangles += piece->triangles;
        builder->source.platforms[builder->source.platform_count - 1].geometry = piece->source.geometry;
        piece->source.geometry = (Geometry){0};
    }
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
