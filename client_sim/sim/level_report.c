#include "sim/level_report.h"

#include <inttypes.h>

#include "base/json_writer.h"
#include "sim/level_ways.h"

static uint32_t count_volumes(const Level *level, VolumeKind kind) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < level->source.volume_count; i++)
        count += level->source.volumes[i].kind == kind;
    return count;
}

static uint32_t unhookable_triangles(const Mesh *mesh) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        count += (mesh->triangles[i].surface & SURFACE_UNHOOKABLE) != 0;
    return count;
}

void print_warnings(const Warnings *warnings, FILE *out) {
    for (uint32_t i = 0; i < warnings->count && i < WARNINGS_KEPT; i++)
        fprintf(out, "warning: %s\n", warnings->kept[i].message);
    if (warnings->count > WARNINGS_KEPT)
        fprintf(out, "warning: and %" PRIu32 " more\n", warnings->count - WARNINGS_KEPT);
}

static void print_volumes(const Level *level, FILE *out) {
    static const char *const LABELS[VOLUME_KINDS] = {"triggers", "checkpoints", "kill zones", "jump pads"};
    for (uint32_t kind = 0; kind < VOLUME_KINDS; kind++) {
        fprintf(out, "%-11s %" PRIu32, LABELS[kind], count_volumes(level, kind));
        const char *separator = ":";
        for (uint32_t i = 0; i < level->source.volume_count; i++) {
            const Volume *volume = &level->source.volumes[i];
            if (volume->kind != kind || !volume->name[0]) continue;
            fprintf(out, "%s %s", separator, volume->name);
            separator = ",";
        }
        fputc('\n', out);
    }
}

static void print_ignored(const IgnoredNodes *ignored, FILE *out) {
    for (uint32_t i = 0; i < ignored->count && i < IGNORED_NODES_KEPT; i++)
        fprintf(out, "ignored     \"%s\": %s\n", ignored->kept[i].name, ignored->kept[i].reason);
    if (ignored->count > IGNORED_NODES_KEPT)
        fprintf(out, "ignored     and %" PRIu32 " more\n", ignored->count - IGNORED_NODES_KEPT);
}

void level_report_text(const Level *level, const Ruleset *ruleset, const LevelNotes *notes,
                       const Navigation *navigation, FILE *out) {
    const LevelSource *source = &level->source;
    Survey survey = notes->exported;
    Vec3 min = survey.bounds.min, max = survey.bounds.max, size = vec3_sub(max, min);
    fprintf(out, "name        %s\n", source->name);
    fprintf(out, "triangles   %" PRIu32 "\n", survey.triangles);
    fprintf(out, "size        %.2f x %.2f x %.2f m\n", size.x, size.y, size.z);
    fprintf(out, "bounds      (%.2f, %.2f, %.2f) to (%.2f, %.2f, %.2f)\n", min.x, min.y, min.z, max.x, max.y,
            max.z);
    fprintf(out, "floor area  %.2f m²\n", survey.floor_area);
    fprintf(out, "collision   %" PRIu32 " triangles (unhookable: %" PRIu32 "; solid boxes: %" PRIu32 ")\n",
            level->mesh.triangle_count, unhookable_triangles(&level->mesh), level->mesh.solid_count);
    fprintf(out, "platforms   %" PRIu32 "\n", source->platform_count);
    for (uint32_t number = KINDS_MAX; number-- > 0;) {
        const EntityKind *kind = placeable_kind(ruleset, number);
        if (kind)
            fprintf(out, "%-11s %" PRIu32 "\n", kind->plural,
                    placements_count(&source->entities, kind->name));
    }
    fprintf(out, "spawns      %" PRIu32 "%s\n", source->spawns.count,
            notes->spawns_were_found ? " (found by the loader)" : "");
    print_volumes(level, out);
    fprintf(out, "navigation  %" PRIu32 " polygons", navigation->polygon_count);
    for (LinkType type = 0; type < LINK_TYPES; type++)
        fprintf(out, ", %" PRIu32 " %s", ways_count(navigation, type),
                type == LINK_PAD ? "throws by pads" : LINK_NAMES[type]);
    fputc('\n', out);
    print_ignored(&notes->ignored, out);
    print_warnings(&notes->warnings, out);
}

static void write_collision(JsonWriter *writer, const Level *level, const Ruleset *ruleset) {
    json_open_object(writer, "collision");
    json_put_integer(writer, "triangles", level->mesh.triangle_count);
    json_put_integer(writer, "unhookable_triangles", unhookable_triangles(&level->mesh));
    json_put_integer(writer, "boxes", level->mesh.solid_count);
    json_put_integer(writer, "platforms", level->source.platform_count);
    for (uint32_t number = KINDS_MAX; number-- > 0;) {
        const EntityKind *kind = placeable_kind(ruleset, number);
        if (kind)
            json_put_integer(writer, kind->plural, placements_count(&level->source.entities, kind->name));
    }
    json_close_object(writer);
}

static void write_volumes(JsonWriter *writer, const Level *level) {
    json_open_list(writer, "volumes");
    for (uint32_t i = 0; i < level->source.volume_count; i++) {
        const Volume *volume = &level->source.volumes[i];
        json_open_object(writer, NULL);
        json_put_text(writer, "kind", VOLUME_KIND_NAMES[volume->kind]);
        json_put_text(writer, "name", volume->name);
        json_put_vec3(writer, "position", volume->position);
        json_put_vec3(writer, "size", volume->size);
        json_put_vec3(writer, "rotation", volume->rotation);
        if (volume->kind == VOLUME_JUMP_PAD) json_put_vec3(writer, "velocity", volume->velocity);
        json_close_object(writer);
    }
    json_close_list(writer);
}

static void write_ignored(JsonWriter *writer, const IgnoredNodes *ignored) {
    json_put_integer(writer, "ignored_count", ignored->count);
    json_open_list(writer, "ignored");
    for (uint32_t i = 0; i < ignored->count && i < IGNORED_NODES_KEPT; i++) {
        json_open_object(writer, NULL);
        json_put_text(writer, "node", ignored->kept[i].name);
        json_put_text(writer, "reason", ignored->kept[i].reason);
        json_close_object(writer);
    }
    json_close_list(writer);
}

void level_report_json(const Level *level, const Ruleset *ruleset, const LevelNotes *notes,
                       const Navigation *navigation, FILE *out) {
    Survey survey = notes->exported;
    JsonWriter writer = {.out = out};
    json_open_object(&writer, NULL);
    json_put_text(&writer, "name", level->source.name);
    json_put_integer(&writer, "triangles", survey.triangles);
    json_put_vec3(&writer, "min", survey.bounds.min);
    json_put_vec3(&writer, "max", survey.bounds.max);
    json_put_number(&writer, "floor_area", survey.floor_area);
    write_collision(&writer, level, ruleset);
    json_put_bool(&writer, "spawns_found", notes->spawns_were_found);
    json_open_list(&writer, "spawns");
    for (uint32_t i = 0; i < level->source.spawns.count; i++) {
        json_open_object(&writer, NULL);
        json_put_vec3(&writer, "position", level->source.spawns.items[i].position);
        json_put_number(&writer, "yaw", level->source.spawns.items[i].yaw);
        json_put_integer(&writer, "team", level->source.spawns.items[i].team);
        json_close_object(&writer);
    }
    json_close_list(&writer);
    write_volumes(&writer, level);
    json_open_object(&writer, "navigation");
    json_put_integer(&writer, "polygons", navigation->polygon_count);
    for (LinkType type = 0; type < LINK_TYPES; type++)
        json_put_integer(&writer, LINK_NAMES[type], ways_count(navigation, type));
    json_close_object(&writer);
    write_ignored(&writer, &notes->ignored);
    json_put_integer(&writer, "warning_count", notes->warnings.count);
    json_open_list(&writer, "warnings");
    for (uint32_t i = 0; i < notes->warnings.count && i < WARNINGS_KEPT; i++)
        json_put_text(&writer, NULL, notes->warnings.kept[i].message);
    json_close_list(&writer);
    json_close_object(&writer);
}
