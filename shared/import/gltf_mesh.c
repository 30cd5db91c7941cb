// A node's mesh, as triangles in the level.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "import/gltf_data.h"

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP,
    MODE_FAN,
    MORPHS_MAX = 32,
    JOINT_SETS_MAX = 8, // of four joints each
    JOINTS_MAX = 65536,
    TRIANGLES_READ_MAX = 4 * LEVEL_TRIANGLES_MAX
};

// For each joint, what takes a vertex from the mesh to its place in the file. No joints if the mesh has no
// skin.
typedef struct {
    const Affine *joints;
    uint32_t count;
} Skin;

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
    Skin skin;
    Accessor joints[JOINT_SETS_MAX], joint_weights[JOINT_SETS_MAX];
    uint32_t joint_set_count;
} Primitive;

static Affine world_transform(const GltfItem *node) {
    Affine transform = AFFINE_IDENTITY;
    for (int depth = 1; node && !json_failed(node->json); node = node->parent, depth++) {
        if (depth > NODE_DEPTH_MAX) json_fail(node->json, "nodes may nest only %d deep", NODE_DEPTH_MAX);
        Affine local = gltf_node_transform(node->json);
        transform = affine_multiply(&local, &transform);
    }
    return transform;
}

static Affine affine_from_matrix(const double m[16]) {
    return (Affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

static void pose_joints(Gltf *gltf, GltfItem *skin) {
    Json list = json_need(skin->json, "joints"), matrices = json_get(skin->json, "inverseBindMatrices");
    uint32_t count = json_list(list, 1, JOINTS_MAX), index = 0;
    Accessor binds = {0};
    if (gltf_accessor(gltf, matrices, "MAT4", &binds) && binds.count < count)
        json_fail(matrices, "a skin needs a matrix for each of its %" PRIu32 " joints", count);
    Affine *joints = (Affine *)gltf_allocate(gltf, skin, count * sizeof(Affine));
    if (!joints) return;
    JSON_FOR_EACH (joint, list) {
        double m[16];
        for (uint32_t i = 0; i < 16; i++)
            m[i] = accessor_number(&binds, index, i);
        Affine bind = json_present(matrices) ? affine_from_matrix(m) : AFFINE_IDENTITY;
        Affine world = world_transform(gltf_item(&gltf->nodes, joint));
        joints[index++] = affine_multiply(&world, &bind);
    }
}

static Skin read_skin(Gltf *gltf, Json index) {
    GltfItem *skin = gltf_item(&gltf->skins, index);
    if (skin && !skin->span.data) pose_joints(gltf, skin);
    if (!skin || json_failed(index)) return (Skin){0};
    return (Skin){(const Affine *)skin->span.data, (uint32_t)(skin->span.size / sizeof(Affine))};
}

static void read_joint_sets(Gltf *gltf, Primitive *primitive) {
    for (uint32_t set = 0; primitive->skin.count; set++) {
        char joints_name[24], weights_name[24];
        snprintf(joints_name, sizeof joints_name, "JOINTS_%" PRIu32, set);
        snprintf(weights_name, sizeof weights_name, "WEIGHTS_%" PRIu32, set);
        Accessor joints, weights;
        if (!gltf_attribute(gltf, primitive->json, joints_name, "VEC4", &joints)) return;
        if (!gltf_attribute(gltf, primitive->json, weights_name, "VEC4", &weights) ||
            joints.count != primitive->positions.count || weights.count != joints.count)
            json_fail(primitive->json, "%s and %s need one element for each vertex", joints_name,
                      weights_name);
        if (set == JOINT_SETS_MAX)
            json_fail(primitive->json, "a vertex may have only %d joints", 4 * JOINT_SETS_MAX);
        if (json_failed(primitive->json)) return;
        primitive->joints[set] = joints;
        primitive->joint_weights[set] = weights;
        primitive->joint_set_count++;
    }
}

// Quantised weights need not add up to one. A vertex with none follows its first joint, as in viewers.
static Vec3 skin_point(const Primitive *primitive, uint32_t element, Vec3 point) {
    Vec3 sum = VEC3_ZERO, first = point;
    double total = 0;
    for (uint32_t i = 0; i < 4 * primitive->joint_set_count; i++) {
        double weight = accessor_number(&primitive->joint_weights[i / 4], element, i % 4),
               joint = accessor_number(&primitive->joints[i / 4], element, i % 4);
        bool known = joint >= 0 && joint < primitive->skin.count;
        if (weight != 0 && !known)
            json_fail(primitive->json, "the joint %g is out of range: the skin has %" PRIu32, joint,
                      primitive->skin.count);
        if (!known) continue;
        Vec3 moved = affine_point(&primitive->skin.joints[(uint32_t)joint], point);
        if (i == 0) first = moved;
        sum = vec3_add_scaled(sum, moved, weight);
        total += weight;
    }
    return total != 0 ? vec3_scale(sum, 1 / total) : first;
}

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
        point = skin_point(primitive, element, point);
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
    bool mirrored = primitive->joint_set_count && affine_mirrors(primitive->skin.joints);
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
        bool reversed = (mode == MODE_STRIP && i % 2) != mirrored;
        if (!json_failed(primitive->json))
            target_face(primitive->target, a, reversed ? c : b, reversed ? b : c);
    }
    if (builder->problem) json_fail(primitive->json, "%s", builder->problem);
}

static void place_primitive(Gltf *gltf, Json json, Json weights, Skin skin, const MeshTarget *target) {
    int64_t mode = json_integer(json_get(json, "mode"), 0, MODE_FAN, MODE_TRIANGLES);
    Json positions = json_get(json_need(json, "attributes"), "POSITION");
    if (mode < MODE_TRIANGLES || !json_present(positions)) {
        gltf->primitives_without_area++;
        return;
    }
    Primitive primitive = {.json = json,
                           .target = target,
                           .skin = skin,
                           .first_vertex = target->builder->source.geometry.vertex_count,
                           .vertices_before = gltf->vertices_placed};
    if (!gltf_attribute(gltf, json, "POSITION", "VEC3", &primitive.positions)) return;
    // An extension would have filled in the zeros.
    if (!primitive.positions.data && primitive.positions.count) {
        JSON_FOR_EACH (extension, json_get(json, "extensions"))
            json_fail(extension, "this geometry extension is not supported; export without it");
    }
    primitive.indexed = gltf_attribute(gltf, json, NULL, "SCALAR", &primitive.indices);
    if (primitive.indices.is_triangle_list) mode = MODE_TRIANGLES;
    read_joint_sets(gltf, &primitive);
    read_morphs(gltf, &primitive, weights);
    add_triangles(gltf, &primitive, mode);
}

// Counted apart from triangles, so that instances of nothing cannot take for ever.
static void count_primitives(Gltf *gltf, Json node, uint32_t count) {
    gltf->primitives_placed += 1 + count;
    if (gltf->primitives_placed > 2 * LEVEL_TRIANGLES_MAX)
        json_fail(node, "the scene is over the limit of %d instances and primitives",
                  2 * LEVEL_TRIANGLES_MAX);
}

void gltf_place_mesh(Gltf *gltf, Json node, const MeshTarget *target) {
    const GltfItem *mesh = gltf_item(&gltf->meshes, json_get(node, "mesh"));
    if (!mesh) return;
    Json weights = json_get(node, "weights"), primitives = json_need(mesh->json, "primitives");
    if (!json_present(weights)) weights = json_get(mesh->json, "weights");
    json_list(weights, 0, 1024);
    count_primitives(gltf, node, json_list(primitives, 0, JSON_VALUES_MAX));
    Skin skin = read_skin(gltf, json_get(node, "skin"));
    MeshTarget placed = *target;
    if (skin.count) placed.transform = target->root;
    JSON_FOR_EACH (primitive, primitives)
        place_primitive(gltf, primitive, weights, skin, &placed);
}

Affine gltf_node_transform(Json node) {
    const double limit = 1e12; // loose: what counts is where the vertices land
    double m[16] = {0}, q[4] = {0, 0, 0, 1};
    if (json_numbers(json_get(node, "matrix"), 16, -limit, limit, m)) return affine_from_matrix(m);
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

static void place_meshes(Gltf *gltf, const GltfItem *item, const MeshTarget *target, bool all_below,
                         int depth) {
    Json node = item->json,
         instances = json_need(gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    if (depth > NODE_DEPTH_MAX) json_fail(node, "nodes may nest only %d deep", NODE_DEPTH_MAX);
    if (json_present(instances) && json_present(json_get(node, "mesh")) &&
        !json_present(json_get(node, "skin")))
        place_instances(gltf, node, instances, target);
    else
        gltf_place_mesh(gltf, node, target);
    JSON_FOR_EACH (index, json_get(node, "children")) {
        const GltfItem *child = gltf_item(&gltf->nodes, index);
        if (!child || !(all_below || child->holds_parents_mesh)) continue;
        count_primitives(gltf, node, 0);
        Affine local = gltf_node_transform(child->json);
        MeshTarget inner = *target;
        inner.transform = affine_multiply(&target->transform, &local);
        place_meshes(gltf, child, &inner, all_below, depth + 1);
    }
}

void gltf_place_node_mesh(Gltf *gltf, const GltfItem *node, const MeshTarget *target) {
    place_meshes(gltf, node, target, false, 1);
}

void gltf_place_subtree(Gltf *gltf, const GltfItem *node, const MeshTarget *target) {
    place_meshes(gltf, node, target, true, 1);
}
