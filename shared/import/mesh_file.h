// Triangles from OBJ, glTF and GLB files.
#pragma once

#include "base/file.h"
#include "import/mesh_target.h"

#define MESH_FILE_SIZE_MAX (1024 * MEBIBYTE)

// By its extension.
bool is_mesh_file(const char *path);
// Refuses a file that adds nothing to the level.
bool mesh_file_read(const char *path, const MeshTarget *target, Error *error);

// The same for a file in memory. They may change or take the bytes, which the caller frees all the same.
bool obj_read(const char *path, Bytes *bytes, const MeshTarget *target, Error *error);
bool gltf_read(const char *path, Bytes *bytes, const MeshTarget *target, Error *error);

// Only the JSON of a .gltf or a .glb, which the caller frees. Absent on failure.
Json gltf_read_json(const char *path, const Bytes *bytes, Error *error);
