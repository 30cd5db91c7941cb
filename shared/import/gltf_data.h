// The inside of the glTF reader: a file's lists, and its binary data, which is loaded only when needed.
// Failures are recorded in the JSON document.
#pragma once

#include <string.h>

#include "base/json.h"
#include "import/draco_mesh.h"
#include "import/mesh_file.h"
#include "import/node_marks.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} Span;

enum { NODE_DEPTH_MAX = 512 };

typedef struct GltfItem {
    Json json;
    Span span;        // of a buffer, a view, a sparse accessor or a skin's matrices, once loaded
    Bytes owned;      // behind the span, unless something else holds it
    DracoMesh *draco; // of a view, once decoded
    // Of a node.
    const struct GltfItem *parent;
    bool is_root, marked;
    bool has_mesh;
    bool holds_parents_mesh;          // and has no part of its own
    bool has_colliders, has_triggers; // it, or one below it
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
    GltfList buffers, views, accessors, meshes, nodes, scenes, skins, omi_shapes, khr_shapes;
    size_t bytes_held;

    uint32_t *vertex_map; // an accessor's element -> `vertices_placed` just after it was placed
    uint32_t vertex_map_size;
    uint32_t vertices_placed, primitives_placed, primitives_without_area, meshes_undeclared, meshes_hidden;
    bool is_quantised, needs_khr_meshopt, has_collider_shapes;
    uint64_t triangles_read;
    const Ruleset *ruleset;
} Gltf;

// Zeroed elements if `data` is NULL.
typedef struct {
    const uint8_t *data;
    size_t stride;
    uint32_t count, component_type;
    bool normalized;
    bool is_triangle_list; // Draco's indices, whatever the primitive's mode
} Accessor;

// The item that an index names. NULL if the index is absent, or once the document has failed.
GltfItem *gltf_item(const GltfList *list, Json index);

// `type` is "SCALAR" for indices, "TIME" for other scalars, "VEC3", "VEC4" or "MAT4". False if the index is
// absent or the accessor is refused.
bool gltf_accessor(Gltf *gltf, Json index, const char *type, Accessor *accessor);
// The same for a primitive's attribute, or with a NULL name for its indices. Draco may hold either.
bool gltf_attribute(Gltf *gltf, Json primitive, const char *name, const char *type, Accessor *accessor);
double accessor_number(const Accessor *accessor, uint32_t element, uint32_t component);
Vec3 accessor_vec3(const Accessor *accessor, uint32_t element);

// A buffer view's bytes, decompressed.
bool gltf_view(Gltf *gltf, GltfItem *view);
// NULL if it is refused.
const DracoMesh *gltf_draco_view(Gltf *gltf, Json index);
// Gives an item zeroed bytes of its own, within the file's allowance.
uint8_t *gltf_allocate(Gltf *gltf, GltfItem *item, uint64_t size);

// gltf_scene.c
void gltf_place_scene(Gltf *gltf, const MeshTarget *target);

// gltf_mesh.c
Affine gltf_node_transform(Json node);
// Adds one instance of the mesh that a node or a shape names.
void gltf_place_mesh(Gltf *gltf, Json node, const MeshTarget *target);
// Adds every instance.
void gltf_place_node_mesh(Gltf *gltf, const GltfItem *node, const MeshTarget *target);
// The meshes of a node and of all below it, in that node's frame.
void gltf_place_subtree(Gltf *gltf, const GltfItem *node, const MeshTarget *target);

// gltf_shapes.c
typedef struct {
    Json collider, trigger; // each the index of an OMI shape, a KHR geometry, or absent
    bool is_trigger;        // it says so itself
    bool is_trigger_body;   // or else one above it does
} NodeShapes;

NodeShapes gltf_node_shapes(Json node, bool under_trigger);
void gltf_place_shape(Gltf *gltf, Json reference, const MeshTarget *target);

// gltf_markers.c
typedef struct {
    Json node;
    const NodeMarks *marks;
    Affine transform;
    Aabb bounds;     // of what it holds, in its own frame; may be empty
    uint32_t number; // from gltf_add_node
} Marker;

// A spawn, or an entity of one size, which stands on the marker.
void gltf_add_standing(LevelBuilder *builder, const Marker *marker);
// An entity that comes in sizes. False, with a warning, if none can have that shape.
bool gltf_add_box(LevelBuilder *builder, const Marker *marker);
// One of a kind's sorts, whose centre is that of what the marker holds.
void gltf_add_sort(LevelBuilder *builder, const Marker *marker);
// For modes.
uint32_t gltf_add_node(LevelBuilder *builder, const Marker *marker);
void gltf_add_volume(LevelBuilder *builder, const Marker *marker);
// Among the volumes from `first` on.
void gltf_order_checkpoints(LevelBuilder *builder, uint32_t first, const char *file);

typedef struct {
    Vec3 path[PLATFORM_PATH_MAX], spin;
    double orders[PLATFORM_PATH_MAX], speed;
    uint32_t count;
} Course;

// How a platform moves. False if it does not.
bool gltf_read_course(Gltf *gltf, const Marker *marker, Course *course);

// gltf_animation.c
typedef struct {
    Keyframe *items; // from malloc
    uint32_t count;
} Keyframes;

// How a node moves from where it is at rest, with whatever moves its ancestors. None if nothing does.
Keyframes gltf_read_keyframes(Gltf *gltf, const GltfItem *node, const Affine *file, Warnings *warnings);

static inline Json gltf_extension(Json object, const char *name) {
    return json_get(json_get(object, "extensions"), name);
}

// `list` is "extensionsUsed" or "extensionsRequired".
static inline bool gltf_lists_extension(const Gltf *gltf, const char *list, const char *name) {
    JSON_FOR_EACH (listed, json_get(gltf->root, list))
        if (json_is_text(listed) && strcmp(json_text(listed, ""), name) == 0) return true;
    return false;
}

// A shape on a node that has been scaled to a point is switched off.
static inline bool gltf_disables_shapes(const Affine *transform) {
    return vec3_is_zero(transform->x) && vec3_is_zero(transform->y) && vec3_is_zero(transform->z);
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
