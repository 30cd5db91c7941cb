// A node's mesh, as triangles in the level.
#include <inttypes.h>
#include <stdlib.h>

#include "content/gltf_data.h"

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP,
    MODE_FAN,
    MORPHS_MAX = 32,
    TRIANGLES_READ_MAX = 4 * LEVEL_TRIANGLES_MAX
};

typedef struct {
    Json json;
    const MeshTarget *target;
    Accessor positions, indices;
    bool indexed;
    uint32_t first_vertex;    // in the builder
    uint32_t vertices_before; // that the file has placed, in any builder
    // The morph targets that have a weight.
    Accessor morphs[MORPHS_MAX];
    double weights[MORPHS_MAX];
    uint32_t morph_count;
} Primitive;

static void read_morphs(Gltf *gltf, Primitive *primitive, Json weights) {
    Json targets = json_get(primitive->json, "targets"), weight = json_first(weights);
    json_list(targets, 0, 1024);
    JSON_FOR_EACH (target, targets) {
        double amount = json_number(weight, -1e6, 1e6, 0);
        weight = json_next(weight);
        Accessor offsets;
        if (amount == 0 || !gltf_accessor(gltf, json_get(target, "POSITION"), "VEC3", &offsets)) continue;
        if (offsets.count != primitive->positions.count) {
            json_fail(target, "a morph target needs one position for each vertex");
        } else if (primitive->morph_count == MORPHS_MAX) {
            json_fail(target, "only %d morph targets may have a weight", MORPHS_MAX);
        } else {
            primitive->morphs[primitive->morph_count] = offsets;
            primitive->weights[primitive->morph_count++] = amount;
        }
    }
}

static bool reserve_vertex_map(Gltf *gltf, uint32_t count) {
    if (count <= gltf->vertex_map_size) return true;
    free(gltf->vertex_map);
    gltf->vertex_map = calloc(count, sizeof *gltf->vertex_map);
    gltf->vertex_map_size = gltf->vertex_map ? count : 0;
    return gltf->vertex_map != NULL;
}

// Adds a vertex when it is first used, since many primitives may share one large accessor. Entries that
// earlier primitives left in the map are at most `vertices_before`, so it never needs clearing.
static uint32_t vertex_at(Gltf *gltf, const Primitive *primitive, uint32_t corner) {
    uint32_t element =
        primitive->indexed ? (uint32_t)accessor_number(&primitive->indices, corner, 0) : corner;
    if (element >= primitive->positions.count) {
        json_fail(primitive->json, "the index %" PRIu32 " is out of range: there are %" PRIu32 " vertices",
                  element, primitive->positions.count);
        return 0;
    }
    if (gltf->vertex_map[element] <= primitive->vertices_before) {
        Vec3 point = accessor_vec3(&primitive->positions, element);
        for (uint32_t i = 0; i < primitive->morph_count; i++)
            point =
                vec3_add_scaled(point, accessor_vec3(&primitive->morphs[i], element), primitive->weights[i]);
        Error error;
        if (!target_vertex(primitive->target, point, &error)) json_fail(primitive->json, "%s", error.message);
        gltf->vertex_map[element] = ++gltf->vertices_placed;
    }
    return primitive->first_vertex + (gltf->vertex_map[element] - primitive->vertices_before - 1);
}

static void add_triangles(Gltf *gltf, const Primitive *primitive, int64_t mode) {
    uint32_t corners = primitive->indexed ? primitive->indices.count : primitive->positions.count;
    uint32_t count = mode == MODE_TRIANGLES ? corners / 3 : corners > 2 ? corners - 2 : 0;
    if (mode == MODE_TRIANGLES && corners % 3 != 0)
        json_fail(primitive->json, "%" PRIu32 " corners do not make whole triangles", corners);
    if (!reserve_vertex_map(gltf, primitive->positions.count)) json_fail(primitive->json, "out of memory");
    LevelBuilder *builder = primitive->target->builder;
    builder_has_room(builder, count);
    gltf->triangles_read += count;
    if (!builder->problem && gltf->triangles_read > TRIANGLES_READ_MAX)
        json_fail(primitive->json,
                  "the scene is over the limit of %d triangles, counting those that do not collide",
                  TRIANGLES_READ_MAX);
    for (uint32_t i = 0; i < count && !builder->problem && !json_failed(primitive->json); i++) {
        uint32_t first = mode == MODE_TRIANGLES ? 3 * i : i;
        uint32_t a = vertex_at(gltf, primitive, mode == MODE_FAN ? 0 : first);
        uint32_t b = vertex_at(gltf, primitive, first + 1);
        uint32_t c = vertex_at(gltf, primitive, first + 2);
        bool reversed = mode == MODE_STRIP && i % 2;
        if (!json_failed(primitive->json))
            target_face(primitive->target, a, reversed ? c : b, reversed ? b : c);
    }
    if (builder->problem) json_fail(primitive->json, "%s", builder->problem);
}

static void place_primitive(Gltf *gltf, Json json, Json weights, const MeshTarget *target) {
    int64_t mode = json_integer(json_get(json, "mode"), 0, MODE_FAN, MODE_TRIANGLES);
    Json positions = json_get(json_need(json, "attributes"), "POSITION");
    if (mode < MODE_TRIANGLES || !json_present(positions)) {
        gltf->primitives_without_area++;
        return;
    }
    Primitive primitive = {.json = json,
                           .target = target,
                           .first_vertex = target->builder->source.geometry.vertex_count,
                           .vertices_before = gltf->vertices_placed};
    if (!gltf_accessor(gltf, positions, "VEC3", &primitive.positions)) return;
    // An extension would have filled in the zeros.
    if (!primitive.positions.data) {
        JSON_FOR_EACH (extension, json_get(json, "extensions"))
            json_fail(extension, "this geometry extension is not supported; export without it");
    }
    primitive.indexed = gltf_accessor(gltf, json_get(json, "indices"), "SCALAR", &primitive.indices);
    read_morphs(gltf, &primitive, weights);
    add_triangles(gltf, &primitive, mode);
}

void gltf_place_mesh(Gltf *gltf, Json node, const MeshTarget *target) {
    const GltfItem *mesh = gltf_item(&gltf->meshes, json_get(node, "mesh"));
    if (!mesh) return;
    Json weights = json_get(node, "weights"), primitives = json_need(mesh->json, "primitives");
    if (!json_present(weights)) weights = json_get(mesh->json, "weights");
    json_list(weights, 0, 1024);
    // Counted apart from triangles, so that instances of nothing cannot take for ever.
    gltf->primitives_placed += 1 + json_list(primitives, 0, JSON_VALUES_MAX);
    if (gltf->primitives_placed > 2 * LEVEL_TRIANGLES_MAX)
        json_fail(node, "the scene is over the limit of %d instances and primitives",
                  2 * LEVEL_TRIANGLES_MAX);
    JSON_FOR_EACH (primitive, primitives)
        place_primitive(gltf, primitive, weights, target);
}

Affine gltf_node_transform(Json node) {
    const double limit = 1e12; // loose: what counts is where the vertices land
    double m[16] = {0}, q[4] = {0, 0, 0, 1};
    if (json_numbers(json_get(node, "matrix"), 16, -limit, limit, m))
        return (Affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
    json_numbers(json_get(node, "rotation"), 4, -limit, limit, q);
    Vec3 position = json_vec3(json_get(node, "translation"), -limit, limit, VEC3_ZERO);
    Vec3 scale = json_vec3(json_get(node, "scale"), -limit, limit, vec3_splat(1));
    return affine_make(position, quat_normalize((Quat){q[0], q[1], q[2], q[3]}), scale);
}

// EXT_mesh_gpu_instancing
static void place_instances(Gltf *gltf, Json node, Json attributes, const MeshTarget *target) {
    Accessor positions = {0}, rotations = {0}, scales = {0};
    gltf_accessor(gltf, json_get(attributes, "TRANSLATION"), "VEC3", &positions);
    gltf_accessor(gltf, json_get(attributes, "ROTATION"), "VEC4", &rotations);
    gltf_accessor(gltf, json_get(attributes, "SCALE"), "VEC3", &scales);
    uint32_t count = positions.count ? positions.count : rotations.count ? rotations.count : scales.count;
    if (!count || (rotations.count && rotations.count != count) || (scales.count && scales.count != count))
        json_fail(attributes, "instances need a translation, rotation or scale, and as many of each");
    for (uint32_t i = 0; i < count && !json_failed(node); i++) {
        Vec3 axis = accessor_vec3(&rotations, i);
        Quat rotation = quat_normalize((Quat){axis.x, axis.y, axis.z, accessor_number(&rotations, i, 3)});
        Affine local = affine_make(accessor_vec3(&positions, i), rotation,
                                   scales.count ? accessor_vec3(&scales, i) : vec3_splat(1));
        MeshTarget instance = *target;
        instance.transform = affine_multiply(&target->transform, &local);
        gltf_place_mesh(gltf, node, &instance);
    }
}

void gltf_place_node_mesh(Gltf *gltf, Json node, const MeshTarget *here, const MeshTarget *file) {
    if (!json_present(json_get(node, "mesh"))) return;
    Json instances = json_need(gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    if (json_present(json_get(node, "skin"))) {
        // Joints place a skinned mesh, and its own node's transform does not count.
        warn(&file->builder->warnings, "%s: the skinned mesh \"%.60s\" collides in its bind pose",
             json_file_name(node), json_text(json_get(node, "name"), ""));
        gltf_place_mesh(gltf, node, file);
    } else if (json_present(instances)) {
        place_instances(gltf, node, instances, here);
    } else {
        gltf_place_mesh(gltf, node, here);
    }
}
