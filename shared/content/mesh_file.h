// Triangles from OBJ, glTF and GLB files.
#pragma once

#include "content/affine.h"
#include "content/file.h"
#include "content/level_builder.h"

#define MESH_FILE_SIZE_MAX (1024 * MEBIBYTE)

// Where a mesh's triangles go.
typedef struct {
    LevelBuilder *builder;
    Affine transform;
    uint32_t surface;
    bool measuring; // the triangles will be dropped, and so may lie outside the world
} MeshTarget;

// By its extension.
bool is_mesh_file(const char *path);
// Refuses a file that adds nothing to the level.
bool mesh_file_read(const char *path, const MeshTarget *target, Error *error);

// The same for a file in memory. They may change or take the bytes, which the caller frees all the same.
bool obj_read(const char *path, Bytes *bytes, const MeshTarget *target, Error *error);
bool gltf_read(const char *path, Bytes *bytes, const MeshTarget *target, Error *error);

// For the readers. The error does not say where; they do.
bool target_vertex(const MeshTarget *target, Vec3 local, Error *error);
// Keeps a mirrored face's front where it was.
void target_face(const MeshTarget *target, uint32_t a, uint32_t b, uint32_t c);
