// glTF 2.0 and GLB: the container, the extensions and the tree of nodes.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "content/gltf_data.h"

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, NODE_DEPTH_MAX = 512 };

// A required extension whose name starts with one of these is either read here or changes no triangle.
static const char *const HARMLESS_EXTENSIONS[] = {
    "KHR_mesh_quantization",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_animation_pointer",
    "KHR_techniques_webgl",
    "KHR_audio",
    "KHR_xmp",
    "KHR_physics_",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "OMI_",
    "GODOT_single_root",
    "MSFT_packing_",
    "MSFT_lod",
    "MOZ_",
};

static bool is_harmless(const char *extension) {
    for (size_t i = 0; i < COUNT_OF(HARMLESS_EXTENSIONS); i++)
        if (strncmp(extension, HARMLESS_EXTENSIONS[i], strlen(HARMLESS_EXTENSIONS[i])) == 0) return true;
    return strstr(extension, "_materials_") || strstr(extension, "_texture_") ||
           strstr(extension, "_lights_");
}

static void check_support(Json root) {
    Json version = json_need(json_need(root, "asset"), "version"),
         required = json_get(root, "extensionsRequired");
    if (strncmp(json_text(version, "2."), "2.", 2) != 0) json_expected(version, "glTF version 2.0");
    json_list(required, 0, JSON_VALUES_MAX);
    JSON_FOR_EACH (name, required)
        if (!is_harmless(json_text(name, "")))
            json_fail(name, "the extension %.80s is not supported; export without it", json_text(name, ""));
}

static GltfList index_list(Json root, const char *name) {
    Json json = json_get(root, name);
    GltfList list = {name, calloc(json_list(json, 0, JSON_VALUES_MAX) + 1, sizeof(GltfItem)), 0};
    if (!list.items) {
        json_fail(root, "out of memory");
        return list;
    }
    JSON_FOR_EACH (item, json)
        if (json_object(item)) list.items[list.count++].json = item;
    return list;
}

static void free_list(GltfList *list) {
    for (uint32_t i = 0; i < list->count; i++)
        bytes_free(&list->items[i].owned);
    free(list->items);
}

static Affine node_transform(Json node) {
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

static void place_node_mesh(Gltf *gltf, Json node, const MeshTarget *here, const MeshTarget *file) {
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

static void place_node(Gltf *gltf, GltfItem *item, const MeshTarget *parent, const MeshTarget *file,
                       int depth) {
    if (!item) return;
    Json node = item->json, children = json_get(node, "children");
    if (item->marked) json_fail(node, "the node has two parents, or is its own ancestor");
    if (depth > NODE_DEPTH_MAX) json_fail(node, "nodes may nest only %d deep", NODE_DEPTH_MAX);
    item->marked = true;
    if (!json_bool(json_get(gltf_extension(node, "KHR_node_visibility"), "visible"), true)) return;
    Affine local = node_transform(node);
    MeshTarget here = *parent;
    here.transform = affine_multiply(&parent->transform, &local);
    place_node_mesh(gltf, node, &here, file);
    json_list(children, 0, JSON_VALUES_MAX);
    JSON_FOR_EACH (child, children)
        place_node(gltf, gltf_item(&gltf->nodes, child), &here, file, depth + 1);
}

static void place_parentless_nodes(Gltf *gltf, const MeshTarget *target) {
    for (uint32_t i = 0; i < gltf->nodes.count; i++) {
        JSON_FOR_EACH (index, json_get(gltf->nodes.items[i].json, "children")) {
            GltfItem *child = gltf_item(&gltf->nodes, index);
            if (child) child->is_child = true;
        }
    }
    for (uint32_t i = 0; i < gltf->nodes.count; i++)
        if (!gltf->nodes.items[i].is_child) place_node(gltf, &gltf->nodes.items[i], target, target, 1);
}

static void place_scene(Gltf *gltf, const MeshTarget *target) {
    if (gltf->scenes.count == 0) {
        place_parentless_nodes(gltf, target);
        return;
    }
    const GltfItem *chosen = gltf_item(&gltf->scenes, json_get(gltf->root, "scene"));
    Json roots = json_get((chosen ? chosen : gltf->scenes.items)->json, "nodes");
    json_list(roots, 0, JSON_VALUES_MAX);
    JSON_FOR_EACH (index, roots)
        place_node(gltf, gltf_item(&gltf->nodes, index), target, target, 1);
}

static bool read_document(Json root, Span binary_chunk, const MeshTarget *target, Error *error) {
    if (!json_present(root)) return false;
    check_support(root);
    Gltf gltf = {.root = root, .binary_chunk = binary_chunk};
    GltfList *lists[] = {&gltf.buffers, &gltf.views, &gltf.accessors,
                         &gltf.meshes,  &gltf.nodes, &gltf.scenes};
    static const char *const NAMES[] = {"buffers", "bufferViews", "accessors", "meshes", "nodes", "scenes"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *lists[i] = index_list(root, NAMES[i]);
    if (!json_failed(root)) place_scene(&gltf, target);
    if (gltf.primitives_without_area)
        warn(&target->builder->warnings, "%s: primitives of points or lines are left out (%" PRIu32 ")",
             json_file_name(root), gltf.primitives_without_area);
    if (gltf.scenes.count > 1)
        warn(&target->builder->warnings, "%s: only the default one of %" PRIu32 " scenes is read",
             json_file_name(root), gltf.scenes.count);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free_list(lists[i]);
    free(gltf.vertex_map);
    bool read = json_check(root, error);
    json_free(root);
    return read;
}

static bool split_glb(const char *path, const Bytes *bytes, Span *text, Span *binary, Error *error) {
    const uint8_t *data = (const uint8_t *)bytes->data;
    if (bytes->size < GLB_HEADER_SIZE)
        return FAIL(error, "%s: the file is cut short within its header", path);
    uint32_t version = little_endian(data + 4, 4);
    size_t length = little_endian(data + 8, 4);
    if (version != 2)
        return FAIL(error, "%s: this is GLB version %" PRIu32 ", and only 2 is supported", path, version);
    if (length > bytes->size)
        return FAIL(error, "%s: the file is cut short: it has %zu of %zu bytes", path, bytes->size, length);
    for (size_t at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= length;) {
        Span chunk = {data + at + CHUNK_HEADER_SIZE, little_endian(data + at, 4)};
        if (chunk.size > length - at - CHUNK_HEADER_SIZE)
            return FAIL(error, "%s: the chunk at byte %zu is cut short", path, at);
        if (!text->data && memcmp(data + at + 4, "JSON", 4) == 0) *text = chunk;
        if (!binary->data && memcmp(data + at + 4, "BIN", 4) == 0) *binary = chunk;
        at += CHUNK_HEADER_SIZE + chunk.size;
    }
    // Some exporters pad the text with zeros instead of spaces.
    while (text->size > 0 && text->data[text->size - 1] == 0)
        text->size--;
    return text->data || FAIL(error, "%s: the file has no JSON chunk", path);
}

bool gltf_read(const char *path, Bytes *bytes, const MeshTarget *target, Error *error) {
    Span text = {0}, binary = {0};
    if (strncmp(bytes->data, "glTF", 4) != 0) {
        if (path_has_extension(path, ".glb") && bytes->data[0] != '{')
            return FAIL(error, "%s: this is not a GLB file: it does not start with \"glTF\"", path);
        return read_document(json_read_bytes(path, bytes, error), binary, target, error);
    }
    Bytes copy;
    return split_glb(path, bytes, &text, &binary, error) && bytes_copy(&copy, text.data, text.size, error) &&
           read_document(json_read_bytes(path, &copy, error), binary, target, error);
}
