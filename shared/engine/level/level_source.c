#include "level/level_source.h"

#include <stdlib.h>
#include <string.h>

uint32_t placements_count(const Placements *placements, const char *kind) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < placements->count; i++)
        count += strcmp(placements->items[i].kind, kind) == 0;
    return count;
}

const Placement *placements_find(const Placements *placements, const char *kind, uint32_t index) {
    for (uint32_t i = 0; i < placements->count; i++)
        if (strcmp(placements->items[i].kind, kind) == 0 && index-- == 0) return &placements->items[i];
    return NULL;
}

static bool size_within(Vec3 size, double low, double high) {
    return vec3_within(size, high) && size.x >= low && size.y >= low && size.z >= low;
}

static const char *geometry_problem(const Geometry *geometry, double limit) {
    for (uint32_t i = 0; i < geometry->vertex_count; i++)
        if (!vec3_within(vec3_from_floats(geometry->vertices[i].xyz), limit))
            return "a vertex is out of bounds";
    for (uint32_t i = 0; i < geometry->face_count; i++)
        for (int corner = 0; corner < 3; corner++)
            if (geometry->faces[i].corners[corner] >= geometry->vertex_count)
                return "a face names a missing vertex";
    for (uint32_t i = 0; i < geometry->box_count; i++) {
        const SolidBox *box = &geometry->boxes[i];
        if (!vec3_within(box->position, limit) || !vec3_within(box->rotation, 1e6))
            return "a box is out of bounds";
        if (!size_within(box->size, 0, 2 * limit)) return "a box has an impossible size";
    }
    return NULL;
}

static const char *keyframes_problem(const PlatformSource *platform) {
    if (platform->keyframe_count == 1 || platform->keyframe_count > PLATFORM_KEYFRAMES_MAX)
        return "a platform's keyframes are too few or too many";
    for (uint32_t i = 0; i < platform->keyframe_count; i++) {
        const Keyframe *key = &platform->keyframes[i];
        Quat turn = key->pose.rotation;
        bool in_order = i ? key->seconds - key[-1].seconds >= KEYFRAME_GAP_MIN / 2 : key->seconds == 0;
        if (!in_order || !(key->seconds <= KEYFRAME_SECONDS_MAX) ||
            !vec3_within(key->pose.position, WORLD_LIMIT) ||
            !(fabs(vec3_length_squared(vec3(turn.x, turn.y, turn.z)) + turn.w * turn.w - 1) < 1e-6))
            return "a platform's keyframe is out of order or out of range";
    }
    return NULL;
}

static const char *platform_problem(const PlatformSource *platform) {
    if (platform->path_count == 0 || platform->path_count > PLATFORM_PATH_MAX)
        return "a platform's path is empty or too long";
    for (uint32_t i = 0; i < platform->path_count; i++)
        if (!vec3_within(platform->path[i], WORLD_LIMIT)) return "a platform's path is out of bounds";
    if (!vec3_within(platform->rotation, 1e6) || !vec3_within(platform->spin, PLATFORM_SPIN_MAX))
        return "a platform's rotation or spin is out of range";
    if (!(platform->speed >= 0 && platform->speed <= PLATFORM_SPEED_MAX))
        return "a platform's speed is out of range";
    const char *problem = keyframes_problem(platform);
    return problem ? problem : geometry_problem(&platform->geometry, PLATFORM_RADIUS_MAX);
}

static bool placements_valid(const Placements *placements, uint32_t count_max) {
    for (uint32_t i = 0; i < placements->count; i++)
        if (!vec3_within(placements->items[i].position, WORLD_LIMIT) ||
            !(fabs(placements->items[i].yaw) <= 1e6))
            return false;
    return placements->count <= count_max;
}

static bool volume_valid(const Volume *volume) {
    return volume->kind < VOLUME_KINDS && vec3_within(volume->position, WORLD_LIMIT) &&
           size_within(volume->size, 0, 2 * WORLD_LIMIT) && vec3_within(volume->rotation, 1e6) &&
           vec3_within(volume->velocity, JUMP_PAD_SPEED_MAX);
}

static uint64_t triangles_in(const Geometry *geometry) {
    return geometry->face_count + (uint64_t)geometry->box_count * BOX_FACES;
}

uint64_t level_source_triangles(const LevelSource *source) {
    uint64_t triangles = triangles_in(&source->geometry);
    for (uint32_t i = 0; i < source->platform_count; i++)
        triangles += triangles_in(&source->platforms[i].geometry);
    return triangles;
}

const char *level_source_problem(const LevelSource *source) {
    if (source->platform_count > LEVEL_PLATFORMS_MAX) return "too many platforms";
    for (uint32_t i = 0; i < source->platform_count; i++) {
        const char *problem = platform_problem(&source->platforms[i]);
        if (problem) return problem;
    }
    if (level_source_triangles(source) > LEVEL_TRIANGLES_MAX) return "too many triangles";
    if (!placements_valid(&source->spawns, LEVEL_SPAWNS_MAX)) return "spawns are too many or out of bounds";
    if (!placements_valid(&source->entities, LEVEL_ENTITIES_MAX))
        return "entities are too many or out of bounds";
    for (uint32_t i = 0; i < source->entities.count; i++) {
        const Placement *each = &source->entities.items[i];
        if ((uint64_t)each->first_preset + each->preset_count > source->preset_count)
            return "an entity's presets are missing";
        Vec3 size = each->size;
        if (!vec3_is_zero(size) && !size_within(size, BODY_SIZE_MIN, BODY_SIZE_MAX))
            return "an entity's size is out of range";
    }
    if (source->volume_count > LEVEL_VOLUMES_MAX) return "too many volumes";
    for (uint32_t i = 0; i < source->volume_count; i++)
        if (!volume_valid(&source->volumes[i])) return "a volume is out of range";
    return geometry_problem(&source->geometry, WORLD_LIMIT);
}

void level_source_free(LevelSource *source) {
    geometry_free(&source->geometry);
    for (uint32_t i = 0; i < source->platform_count; i++) {
        geometry_free(&source->platforms[i].geometry);
        free(source->platforms[i].path);
        free(source->platforms[i].keyframes);
    }
    for (uint32_t i = 0; i < source->node_count; i++)
        free(source->nodes[i].properties);
    for (uint32_t i = 0; i < source->scene_count; i++) {
        free(source->scenes[i].path);
        free(source->scenes[i].nodes);
    }
    free(source->scenes);
    free(source->nodes);
    free(source->presets);
    free(source->platforms);
    free(source->volumes);
    free(source->spawns.items);
    free(source->entities.items);
    *source = (LevelSource){0};
}
