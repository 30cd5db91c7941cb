#include "import/mesh_target.h"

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
