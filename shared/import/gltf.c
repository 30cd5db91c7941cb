// glTF 2.0 and GLB: the container and the extensions.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "import/gltf_data.h"

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

// A required extension whose name starts with one of these is either read here or changes no triangle.
static const char *const HARMLESS_EXTENSIONS[] = {
    "KHR_mesh_quantization",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_draco_mesh_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_animation_pointer",
    "KHR_techniques_webgl",
    "KHR_audio",
    "KHR_xmp",
    "KHR_physics_",
    "KHR_collision_shapes",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "OMI_",
    "GODOT_single_root",
    "MSFT_packing_",
    "MSFT_lod",
    "MOZ_",
};

// Early drafts of the physics extensions.
static const char *const UNREAD_COLLIDERS[] = {"OMI_collider", "KHR_rigid_bodies", "MSFT_rigid_bodies", NULL};

static bool is_harmless(const char *extension) {
    if (names_find(UNREAD_COLLIDERS, extension) >= 0) return false;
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
    for (uint32_t i = 0; i < list->count; i++) {
        bytes_free(&list->items[i].owned);
        draco_mesh_free(list->items[i].draco);
    }
    free(list->items);
}

static bool read_document(Json root, Span binary_chunk, const MeshTarget *target, Error *error) {
    if (!json_present(root)) return false;
    check_support(root);
    Gltf gltf = {.root = root, .binary_chunk = binary_chunk, .ruleset = target->builder->ruleset};
    gltf.needs_khr_meshopt = gltf_lists_extension(&gltf, "extensionsRequired", "KHR_meshopt_compression");
    gltf.is_quantised = gltf_lists_extension(&gltf, "extensionsUsed", "KHR_mesh_quantization");
    GltfList *lists[] = {&gltf.buffers, &gltf.views,  &gltf.accessors, &gltf.meshes,
                         &gltf.nodes,   &gltf.scenes, &gltf.skins};
    static const char *const NAMES[] = {"buffers", "bufferViews", "accessors", "meshes",
                                        "nodes",   "scenes",      "skins"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *lists[i] = index_list(root, NAMES[i]);
    gltf.omi_shapes = index_list(gltf_extension(root, "OMI_physics_shape"), "shapes");
    Json khr = gltf_extension(root, "KHR_implicit_shapes"); // which had another name at first
    gltf.khr_shapes =
        index_list(json_present(khr) ? khr : gltf_extension(root, "KHR_collision_shapes"), "shapes");
    for (const char *const *name = UNREAD_COLLIDERS; *name; name++)
        if (gltf_lists_extension(&gltf, "extensionsUsed", *name))
            warn(&target->builder->warnings,
                 "%s: the colliders of %s are left out; export with KHR_physics_rigid_bodies or "
                 "OMI_physics_body",
                 json_file_name(root), *name);
    if (!json_failed(root)) gltf_place_scene(&gltf, target);
    if (gltf.primitives_without_area)
        warn(&target->builder->warnings, "%s: primitives of points or lines are left out (%" PRIu32 ")",
             json_file_name(root), gltf.primitives_without_area);
    if (gltf.scenes.count > 1)
        warn(&target->builder->warnings, "%s: only the default one of %" PRIu32 " scenes is read",
             json_file_name(root), gltf.scenes.count);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free_list(lists[i]);
    free_list(&gltf.omi_shapes);
    free_list(&gltf.khr_shapes);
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

// Takes the bytes of a file that is all JSON. Those of a GLB hold `binary`.
static Json open_document(const char *path, Bytes *bytes, Span *binary, Error *error) {
    Span text = {0};
    Bytes copy;
    if (strncmp(bytes->data, "glTF", 4) == 0)
        return split_glb(path, bytes, &text, binary, error) && bytes_copy(&copy, text.data, text.size, error)
                   ? json_read_bytes(path, &copy, error)
                   : (Json){0};
    if (!path_has_extension(path, ".glb") || bytes->data[0] == '{')
        return json_read_bytes(path, bytes, error);
    error_set(error, "%s: this is not a GLB file: it does not start with \"glTF\"", path);
    return (Json){0};
}

bool gltf_read(const char *path, Bytes *bytes, const MeshTarget *target, Error *error) {
    Span binary = {0};
    Json root = open_document(path, bytes, &binary, error);
    return read_document(root, binary, target, error);
}

Json gltf_read_json(const char *path, const Bytes *bytes, Error *error) {
    Bytes own = *bytes;
    bool is_glb = strncmp(bytes->data, "glTF", 4) == 0;
    if (!is_glb && !bytes_copy(&own, bytes->data, bytes->size, error)) return (Json){0};
    Json root = open_document(path, &own, &(Span){0}, error);
    if (!is_glb) bytes_free(&own);
    return root;
}
