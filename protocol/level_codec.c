#include "level_codec.h"

#include <stdlib.h>

#include "mesh_codec.h"
#include "plain_text.h"
#include "protocol.h"
#include "stream.h"
#include "world/field.h"

// A count, and for a reader the zeroed array. Each item takes at least `bits_min`, which keeps a short
// message from claiming much memory.
static void *serialize_array(Stream *stream, void *items, uint32_t *count, uint32_t max, size_t size,
                             double bits_min) {
    uint32_t found = stream_count(stream, *count, max);
    if (stream->writing || found == 0) return items;
    items = stream_require(stream, found * bits_min <= (double)stream_bits_left(stream)) ? calloc(found, size)
                                                                                         : NULL;
    *count = items ? found : 0;
    stream_require(stream, items != NULL);
    return items;
}

// What the rest of a level's geometry may still claim, and what has been learnt from it so far.
typedef struct {
    uint32_t vertices_left, triangles_left;
    MeshModel *model;
} Meshes;

static void serialize_vec3(Stream *stream, Vec3 *v) {
    v->x = stream_real(stream, v->x);
    v->y = stream_real(stream, v->y);
    v->z = stream_real(stream, v->z);
}

static void serialize_geometry(Stream *stream, Meshes *meshes, Geometry *geometry) {
    const double bits_min = 8.0 / MESH_ITEMS_PER_BYTE_MAX;
    geometry->vertices = serialize_array(stream, geometry->vertices, &geometry->vertex_count,
                                         meshes->vertices_left, sizeof(Vertex), bits_min);
    geometry->faces = serialize_array(stream, geometry->faces, &geometry->face_count, meshes->triangles_left,
                                      sizeof(Face), bits_min);
    meshes->vertices_left -= geometry->vertex_count;
    meshes->triangles_left -= geometry->face_count;
    mesh_serialize(stream, meshes->model, geometry);
    geometry->boxes = serialize_array(stream, geometry->boxes, &geometry->box_count,
                                      meshes->triangles_left / BOX_FACES, sizeof(SolidBox), 10);
    meshes->triangles_left -= geometry->box_count * BOX_FACES;
    for (uint32_t i = 0; i < geometry->box_count; i++) {
        SolidBox *box = &geometry->boxes[i];
        serialize_vec3(stream, &box->position);
        serialize_vec3(stream, &box->size);
        serialize_vec3(stream, &box->rotation);
        box->surface = stream_small(stream, box->surface, 0);
    }
}

static void serialize_keyframe(Stream *stream, Keyframe *key) {
    key->seconds = stream_real(stream, key->seconds);
    serialize_vec3(stream, &key->pose.position);
    Quat *turn = &key->pose.rotation;
    double *parts[] = {&turn->x, &turn->y, &turn->z, &turn->w};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = stream_real(stream, *parts[i]);
}

static void serialize_platform(Stream *stream, uint32_t format, Meshes *meshes, PlatformSource *platform) {
    serialize_geometry(stream, meshes, &platform->geometry);
    serialize_vec3(stream, &platform->rotation);
    serialize_vec3(stream, &platform->spin);
    platform->speed = stream_real(stream, platform->speed);
    platform->path =
        serialize_array(stream, platform->path, &platform->path_count, PLATFORM_PATH_MAX, sizeof(Vec3), 3);
    for (uint32_t i = 0; i < platform->path_count; i++)
        serialize_vec3(stream, &platform->path[i]);
    if (format == 1) return;
    plain_text_serialize(stream, platform->name, NODE_NAME_MAX);
    platform->driven = stream_bool(stream, platform->driven);
    platform->keyframes = serialize_array(stream, platform->keyframes, &platform->keyframe_count,
                                          PLATFORM_KEYFRAMES_MAX, sizeof(Keyframe), 8);
    for (uint32_t i = 0; i < platform->keyframe_count; i++)
        serialize_keyframe(stream, &platform->keyframes[i]);
}

static void serialize_placements(Stream *stream, Placements *placements, uint32_t max, bool with_kinds) {
    placements->items =
        serialize_array(stream, placements->items, &placements->count, max, sizeof(Placement), 7);
    for (uint32_t i = 0; i < placements->count; i++) {
        Placement *each = &placements->items[i];
        if (with_kinds && i > 0 && stream_bool(stream, !strcmp(each->kind, each[-1].kind)))
            memcpy(each->kind, each[-1].kind, sizeof each->kind);
        else if (with_kinds)
            plain_text_serialize(stream, each->kind, KIND_NAME_MAX);
        serialize_vec3(stream, &each->position);
        each->yaw = stream_real(stream, each->yaw);
        serialize_vec3(stream, &each->size);
        each->team = stream_count(stream, each->team, SPAWN_TEAM_MAX);
        if (!with_kinds || !stream_bool(stream, each->sort[0])) continue;
        plain_text_serialize(stream, each->sort, KIND_NAME_MAX);
        plain_text_serialize(stream, each->name, NODE_NAME_MAX);
        each->first_preset = stream_count(stream, each->first_preset, LEVEL_PRESETS_MAX);
        each->preset_count = stream_count(stream, each->preset_count, LAYOUT_FIELDS_MAX);
    }
}

// Format 1, which released replays and offline levels hold, has a list for each of two kinds.
static void read_list_of_kind(Stream *stream, Placements *all, const char *kind) {
    Placements list = {0};
    serialize_placements(stream, &list, LEVEL_ENTITIES_MAX, false);
    Placement *grown = realloc(all->items, (all->count + list.count + 1) * sizeof *grown);
    if (grown) all->items = grown;
    stream_require(stream, grown != NULL);
    for (uint32_t i = 0; grown && i < list.count; i++) {
        grown[all->count] = list.items[i];
        snprintf(grown[all->count++].kind, sizeof grown->kind, "%s", kind);
    }
    free(list.items);
}

static void serialize_volume(Stream *stream, Volume *volume) {
    // A newer server may have more kinds. Whatever they do reaches this client as corrections.
    uint32_t kind = stream_count(stream, volume->kind, UINT8_MAX);
    volume->kind = kind < VOLUME_KINDS ? kind : VOLUME_TRIGGER;
    stream_text(stream, volume->name, VOLUME_NAME_MAX);
    serialize_vec3(stream, &volume->position);
    serialize_vec3(stream, &volume->size);
    serialize_vec3(stream, &volume->rotation);
    serialize_vec3(stream, &volume->velocity);
}

static void serialize_source(Stream *stream, LevelSource *source) {
    uint32_t format = stream_u16(stream, LEVEL_FORMAT_VERSION);
    if (!stream_require(stream, format >= 1 && format <= LEVEL_FORMAT_VERSION)) return;
    plain_text_serialize(stream, source->name, LEVEL_NAME_MAX);
    Meshes meshes = {LEVEL_VERTICES_MAX, LEVEL_TRIANGLES_MAX, mesh_model_create()};
    if (!stream_require(stream, meshes.model != NULL)) {
        free(meshes.model);
        return;
    }
    serialize_geometry(stream, &meshes, &source->geometry);
    source->platforms = serialize_array(stream, source->platforms, &source->platform_count,
                                        LEVEL_PLATFORMS_MAX, sizeof(PlatformSource), 11);
    for (uint32_t i = 0; i < source->platform_count; i++)
        serialize_platform(stream, format, &meshes, &source->platforms[i]);
    free(meshes.model);
    serialize_placements(stream, &source->spawns, LEVEL_SPAWNS_MAX, false);
    if (format == 1) {
        read_list_of_kind(stream, &source->entities, "crate");
        read_list_of_kind(stream, &source->entities, "aircraft");
    } else {
        serialize_placements(stream, &source->entities, LEVEL_ENTITIES_MAX, true);
        source->presets = serialize_array(stream, source->presets, &source->preset_count, LEVEL_PRESETS_MAX,
                                          sizeof(Preset), 4);
        for (uint32_t i = 0; i < source->preset_count; i++) {
            plain_text_serialize(stream, source->presets[i].field, KIND_NAME_MAX);
            serialize_vec3(stream, &source->presets[i].value);
        }
    }
    source->volumes = serialize_array(stream, source->volumes, &source->volume_count, LEVEL_VOLUMES_MAX,
                                      sizeof(Volume), 14);
    for (uint32_t i = 0; i < source->volume_count; i++)
        serialize_volume(stream, &source->volumes[i]);
}

uint64_t level_hash(const uint8_t *bytes, size_t size) {
    LevelDigest digest = level_digest(bytes, size);
    return digest_hash(&digest);
}

bool level_encode(Level *level, CompiledLevel *compiled) {
    for (size_t capacity = 1 << 19; capacity <= LEVEL_BYTES_MAX; capacity *= 4) {
        Stream stream = stream_writer(malloc(capacity), capacity);
        if (!stream.data) return false;
        serialize_source(&stream, &level->source);
        if (!stream.failed) {
            size_t size = stream_bytes_used(&stream);
            LevelDigest digest = level_digest(stream.data, size);
            *compiled = (CompiledLevel){stream.data, (uint32_t)size, digest_hash(&digest), digest};
            return true;
        }
        free(stream.data);
    }
    return false;
}

Level *level_decode(const uint8_t *bytes, size_t size, const char **problem) {
    Stream stream = stream_reader(bytes, size);
    LevelSource source = {0};
    serialize_source(&stream, &source);
    if (!stream.failed) return level_create(&source, problem);
    level_source_free(&source);
    *problem = "it is damaged, or in a newer format";
    return NULL;
}
