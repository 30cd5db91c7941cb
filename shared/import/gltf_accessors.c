// Typed elements in buffer views: plain, sparse, or compressed by Draco.
#include <inttypes.h>
#include <string.h>

#include "import/gltf_data.h"

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

static size_t component_size(uint32_t type) {
    return type <= UNSIGNED_BYTE ? 1 : type <= UNSIGNED_SHORT ? 2 : 4;
}

static uint32_t read_component_type(Json owner, bool for_indices) {
    Json json = json_need(owner, "componentType");
    uint64_t type = gltf_size(json);
    if (type == UNSIGNED_BYTE || type == UNSIGNED_SHORT || type == UNSIGNED_INT) return (uint32_t)type;
    if (!for_indices && (type == BYTE || type == SHORT || type == FLOAT)) return (uint32_t)type;
    json_expected(json, "%s", for_indices ? "5121, 5123 or 5125" : "5120 to 5123, 5125 or 5126");
    return UNSIGNED_BYTE;
}

// Points an accessor, whose count is set, into the view that `json` names.
static bool locate(Gltf *gltf, Json json, size_t element_size, Accessor *accessor) {
    GltfItem *view = gltf_item(&gltf->views, json_need(json, "bufferView"));
    if (!view || !gltf_view(gltf, view)) return false;
    uint64_t offset = gltf_size(json_get(json, "byteOffset"));
    Json stride = json_get(view->json, "byteStride");
    // Some exporters write a stride of 0 for tightly packed elements.
    accessor->stride =
        gltf_size(stride) ? (size_t)json_integer(stride, (int64_t)element_size, 256, 0) : element_size;
    uint64_t end =
        accessor->count ? offset + (accessor->count - 1) * (uint64_t)accessor->stride + element_size : offset;
    if (end <= view->span.size)
        accessor->data = view->span.data + offset;
    else
        json_fail(json, "it ends at byte %" PRIu64 " of a buffer view of %zu", end, view->span.size);
    return !json_failed(json) && accessor->data;
}

// Writes out every element of a sparse accessor.
static bool expand_sparse(Gltf *gltf, GltfItem *item, Json sparse, size_t element_size,
                          const Accessor *base) {
    Json indices_json = json_need(sparse, "indices");
    Accessor values = {.count = (uint32_t)json_integer(json_need(sparse, "count"), 0, base->count, 0)};
    Accessor indices = {.count = values.count, .component_type = read_component_type(indices_json, true)};
    if (!locate(gltf, indices_json, component_size(indices.component_type), &indices) ||
        !locate(gltf, json_need(sparse, "values"), element_size, &values))
        return false;
    uint8_t *out = gltf_allocate(gltf, item, (uint64_t)base->count * element_size);
    if (!out) return false;
    for (uint32_t i = 0; base->data && i < base->count; i++)
        memcpy(out + i * element_size, base->data + i * base->stride, element_size);
    for (uint32_t i = 0; i < values.count; i++) {
        uint32_t element = (uint32_t)accessor_number(&indices, i, 0);
        if (element >= base->count) {
            json_fail(indices_json, "the index %" PRIu32 " is out of range: the accessor has %" PRIu32,
                      element, base->count);
            return false;
        }
        memcpy(out + element * element_size, values.data + i * values.stride, element_size);
    }
    return true;
}

static uint32_t components_of(const char *type) {
    return strcmp(type, "SCALAR") == 0 ? 1 : strcmp(type, "MAT4") == 0 ? 16 : (uint32_t)(type[3] - '0');
}

bool gltf_accessor(Gltf *gltf, Json index, const char *type, Accessor *accessor) {
    GltfItem *item = gltf_item(&gltf->accessors, index);
    if (!item) return false;
    Json json = item->json, sparse = json_get(json, "sparse");
    bool scalar = strcmp(type, "SCALAR") == 0;
    if (strcmp(type, "TIME") == 0) type = "SCALAR";
    json_choice(json_need(json, "type"), (const char *const[]){type, NULL}, 0);
    *accessor = (Accessor){
        .count = (uint32_t)json_integer(json_need(json, "count"), 0, LEVEL_VERTICES_MAX, 0),
        .component_type = read_component_type(json, scalar),
        .normalized = !scalar && json_bool(json_get(json, "normalized"), false),
    };
    size_t element_size = component_size(accessor->component_type) * components_of(type);
    if (json_present(json_get(json, "bufferView")) && !locate(gltf, json, element_size, accessor))
        return false;
    if (json_present(sparse)) {
        if (!item->span.data && !expand_sparse(gltf, item, sparse, element_size, accessor)) return false;
        accessor->data = item->span.data;
        accessor->stride = element_size;
    }
    return !json_failed(json);
}

static const DracoArray *find_draco_attribute(const DracoMesh *mesh, Json id) {
    for (size_t i = 0; i < mesh->attribute_count; i++)
        if (mesh->attributes[i].id == gltf_size(id)) return &mesh->attributes[i];
    return NULL;
}

bool gltf_attribute(Gltf *gltf, Json primitive, const char *name, const char *type, Accessor *accessor) {
    Json index = name ? json_get(json_get(primitive, "attributes"), name) : json_get(primitive, "indices");
    Json draco = gltf_extension(primitive, "KHR_draco_mesh_compression");
    Json ids = json_need(draco, "attributes"), id = name ? json_get(ids, name) : ids;
    *accessor = (Accessor){0};
    bool found = gltf_accessor(gltf, index, type, accessor);
    if (!json_present(id) || (name && !found)) return found;
    // A file may hold the mesh uncompressed too, in another order.
    const GltfItem *positions =
        gltf_item(&gltf->accessors, json_get(json_get(primitive, "attributes"), "POSITION"));
    if (!positions || json_present(json_get(positions->json, "bufferView"))) return found;
    const DracoMesh *mesh = gltf_draco_view(gltf, json_need(draco, "bufferView"));
    if (!mesh) return false;
    const DracoArray *array = name ? find_draco_attribute(mesh, id) : &mesh->indices;
    if (!array || !array->component_type || array->components != components_of(type)) {
        json_fail(id, "the Draco data has no %s attribute with this id", type);
        return false;
    }
    // Compression may merge or split vertices, and some exporters leave the accessor's count as it was.
    *accessor = (Accessor){array->data,          component_size(array->component_type) * array->components,
                           array->count,         array->component_type,
                           accessor->normalized, .is_triangle_list = !name};
    return !json_failed(draco);
}

double accessor_number(const Accessor *accessor, uint32_t element, uint32_t component) {
    if (!accessor->data) return 0;
    size_t size = component_size(accessor->component_type);
    uint32_t bits = little_endian(accessor->data + element * accessor->stride + component * size, size);
    if (accessor->component_type == FLOAT) {
        float value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    double values = (double)(UINT64_C(1) << 8 * size);
    if (accessor->component_type != BYTE && accessor->component_type != SHORT)
        return accessor->normalized ? bits / (values - 1) : bits;
    double value = bits < values / 2 ? bits : bits - values;
    return accessor->normalized ? max_of(value / (values / 2 - 1), -1) : value;
}

Vec3 accessor_vec3(const Accessor *accessor, uint32_t element) {
    return vec3(accessor_number(accessor, element, 0), accessor_number(accessor, element, 1),
                accessor_number(accessor, element, 2));
}
