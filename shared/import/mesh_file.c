#include "import/mesh_file.h"

bool is_mesh_file(const char *path) {
    return path_has_extension(path, ".obj") || path_has_extension(path, ".gltf") ||
           path_has_extension(path, ".glb");
}

static uint64_t things_in(const LevelBuilder *builder) {
    const LevelSource *source = &builder->source;
    return (uint64_t)builder->triangles + builder->exported.triangles + source->volume_count +
           source->spawns.count + source->entities.count;
}

bool mesh_file_read(const char *path, const MeshTarget *target, Error *error) {
    if (!is_mesh_file(path)) return FAIL(error, "%s: a mesh must be an .obj, .gltf or .glb file", path);
    Bytes bytes;
    if (!file_read(path, MESH_FILE_SIZE_MAX, &bytes, error)) return false;
    uint64_t things_before = things_in(target->builder);
    bool read = (path_has_extension(path, ".obj") ? obj_read : gltf_read)(path, &bytes, target, error);
    bytes_free(&bytes);
    if (!read) return false;
    return things_in(target->builder) > things_before || FAIL(error, "%s: the file has no triangles", path);
}
