// Draco's decoder, which is C++, for C.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const uint8_t *data; // tightly packed
    uint32_t id, count, components;
    uint32_t component_type; // as glTF numbers them, or 0 if it has no such type
} DracoArray;

typedef struct {
    DracoArray indices; // three for each triangle
    const DracoArray *attributes;
    size_t attribute_count, bytes_held;
} DracoMesh;

// NULL if the data is refused or would take more than `bytes_max`, and `problem` then says why.
DracoMesh *draco_mesh_decode(const uint8_t *data, size_t size, size_t bytes_max, char *problem,
                             size_t problem_size);
// Takes NULL.
void draco_mesh_free(DracoMesh *mesh);

#ifdef __cplusplus
}
#endif
