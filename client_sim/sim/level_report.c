#include "sim/level_report.h"

#include <inttypes.h>

#include "content/json_writer.h"
#include "content/survey.h"

static Survey survey_level(const Level *level) {
    Survey survey = geometry_survey(&level->source.geometry);
    if (aabb_is_empty(survey.bounds)) survey.bounds = (Aabb){VEC3_ZERO, VEC3_ZERO};
    return survey;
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

void level_report_text(const Level *level, const LevelNotes *notes, FILE *out) {
    const LevelSource *source = &level->source;
    Survey survey = survey_level(level);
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
    fprintf(out, "crates      %" PRIu32 "\n", source->crates.count);
    fprintf(out, "aircraft    %" PRIu32 "\n", source->aircraft.count);
    fprintf(out, "spawns      %" PRIu32 "%s\n", source->spawns.count,
            notes->spawns_were_found ? " (found by the loader)" : "");
    print_warnings(&notes->warnings, out);
}

static void write_collision(JsonWriter *writer, const Level *level) {
    json_open_object(writer, "collision");
    json_put_integer(writer, "triangles", level->mesh.triangle_count);
    json_put_integer(writer, "unhookable_triangles", unhookable_triangles(&level->mesh));
    json_put_integer(writer, "boxes", level->mesh.solid_count);
    json_put_integer(writer, "platforms", level->source.platform_count);
    json_put_integer(writer, "crates", level->source.crates.count);
    json_put_integer(writer, "aircraft", level->source.aircraft.count);
    json_close_object(writer);
}

void level_report_json(const Level *level, const LevelNotes *notes, FILE *out) {
    Survey survey = survey_level(level);
    JsonWriter writer = {.out = out};
    json_open_object(&writer, NULL);
    json_put_text(&writer, "name", level->source.name);
    json_put_integer(&writer, "triangles", survey.triangles);
    json_put_vec3(&writer, "min", survey.bounds.min);
    json_put_vec3(&writer, "max", survey.bounds.max);
    json_put_number(&writer, "floor_area", survey.floor_area);
    write_collision(&writer, level);
    json_put_bool(&writer, "spawns_found", notes->spawns_were_found);
    json_open_list(&writer, "spawns");
    for (uint32_t i = 0; i < level->source.spawns.count; i++) {
        json_open_object(&writer, NULL);
        json_put_vec3(&writer, "position", level->source.spawns.items[i].position);
        json_put_number(&writer, "yaw", level->source.spawns.items[i].yaw);
        json_close_object(&writer);
    }
    json_close_list(&writer);
    json_put_integer(&writer, "warning_count", notes->warnings.count);
    json_open_list(&writer, "warnings");
    for (uint32_t i = 0; i < notes->warnings.count && i < WARNINGS_KEPT; i++)
        json_put_text(&writer, NULL, notes->warnings.kept[i].message);
    json_close_list(&writer);
    json_close_object(&writer);
}
