#include "content/mesh_file.h"

bool is_mesh_file(const char *path) {
    return path_has_extension(path, ".obj") || path_has_extension(path, ".gltf") ||
           path_has_extension(path, ".glb");
}

static uint64_t things_in(const LevelBuilder *builder) {
    const LevelSource *source = &builder->source;
    return (uint64_t)builder->triangles + builder->exported.triangles + source->volume_count +
           source->spawns.count + source->crates.count + source->aircraft.count;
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

bool target_vertex(const MeshTarget *target, Vec3 local, Error *error) {
    Vec3 point = affine_point(&target->transform, local);
    if (!isfinite(local.x + local.y + local.z)) return FAIL(error, "a vertex is not a finite number");
    if (!vec3_within(point, target->measuring ? 1e30 : WORLD_LIMIT))
        return FAIL(error,
                    "a vertex lands at (%g, %g, %g), beyond the world's %g m; if the mesh is not in metres, "
                    "give it a \"scale\" in a level file",
                    point.x, point.y, point.z, WORLD_LIMIT);
    builder_vertex(target->builder, point);
    return !target->builder->problem || FAIL(error, "%s", target->builder->problem);
}

void target_face(const MeshTarget *target, uint32_t a, uint32_t b, uint32_t c) {
    bool mirrored = affine_mirrors(&target->transform);
    builder_face(target->builder, (Face){{a, mirrored ? c : b, mirrored ? b : c}, target->surface});
}
