// The inside of the glTF reader: a file's lists, and its binary data, which is loaded only when needed.
// Failures are recorded in the JSON document.
#pragma once

#include "content/json.h"
#include "content/mesh_file.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} Span;

typedef struct {
    Json json;
    Span span;   // of a buffer, a view or a sparse accessor, once loaded
    Bytes owned; // behind the span, unless something else holds it
    bool marked; // a node that has been placed
    bool is_child;
} GltfItem;

// One of the file's top-level lists, indexed.
typedef struct {
    const char *name;
    GltfItem *items;
    uint32_t count;
} GltfList;

typedef struct {
    Json root;
    Span binary_chunk;
    GltfList buffers, views, accessors, meshes, nodes, scenes;
    size_t bytes_held;

    uint32_t *vertex_map; // an accessor's element -> 1 + its index in the builder
    uint32_t vertex_map_size;
    uint32_t primitives_placed, primitives_without_area;
} Gltf;

// Zeroed elements if `data` is NULL.
typedef struct {
    const uint8_t *data;
    size_t stride;
    uint32_t count, component_type;
    bool normalized;
} Accessor;

// The item that an index names. NULL if the index is absent, or once the document has failed.
GltfItem *gltf_item(const GltfList *list, Json index);

// `type` is "SCALAR" for indices, "VEC3" or "VEC4". False if the index is absent or the accessor is refused.
bool gltf_accessor(Gltf *gltf, Json index, const char *type, Accessor *accessor);
double accessor_number(const Accessor *accessor, uint32_t element, uint32_t component);
Vec3 accessor_vec3(const Accessor *accessor, uint32_t element);

// A buffer view's bytes, decompressed.
bool gltf_view(Gltf *gltf, GltfItem *view);
// Gives an item zeroed bytes of its own, within the file's allowance.
uint8_t *gltf_allocate(Gltf *gltf, GltfItem *item, uint64_t size);

// Adds one instance of a node's mesh.
void gltf_place_mesh(Gltf *gltf, Json node, const MeshTarget *target);

static inline Json gltf_extension(Json object, const char *name) {
    return json_get(json_get(object, "extensions"), name);
}

static inline uint64_t gltf_size(Json json) {
    return (uint64_t)json_integer(json, 0, UINT32_MAX, 0);
}

static inline uint32_t little_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}
