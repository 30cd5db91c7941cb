#include "collision/mesh.h"

#include <stdlib.h>
#include <string.h>

static void add_triangle(Mesh *mesh, const Vec3 corners[3], uint32_t index, uint32_t surface) {
    MeshTriangle triangle = {.index = index & 0xffffff, .surface = surface & 0xff};
    Vec3 stored[3];
    for (int i = 0; i < 3; i++) {
        triangle.corners[i][0] = (float)corners[i].x;
        triangle.corners[i][1] = (float)corners[i].y;
        triangle.corners[i][2] = (float)corners[i].z;
        stored[i] = vec3_from_floats(triangle.corners[i]);
    }
    Vec3 area = vec3_cross(vec3_sub(stored[1], stored[0]), vec3_sub(stored[2], stored[0]));
    if (vec3_length(area) > 1e-10) mesh->triangles[mesh->triangle_count++] = triangle;
}

static void add_box(Mesh *mesh, const SolidBox *box, uint32_t first_index) {
    MeshSolid solid = {{box->position, quat_from_euler(box->rotation)}, vec3_scale(box->size, 0.5)};
    mesh->solids[mesh->solid_count++] = solid;
    Vec3 corners[BOX_CORNERS];
    box_corners(&solid.pose, solid.half_size, corners);
    for (uint32_t i = 0; i < BOX_FACES; i++) {
        const uint8_t *face = BOX_FACE_CORNERS[i];
        add_triangle(mesh, (Vec3[]){corners[face[0]], corners[face[1]], corners[face[2]]}, first_index + i,
                     box->surface);
    }
}

static Aabb triangle_bounds(const void *item) {
    const float(*corners)[3] = ((const MeshTriangle *)item)->corners;
    return aabb_include(aabb_between(vec3_from_floats(corners[0]), vec3_from_floats(corners[1])),
                        vec3_from_floats(corners[2]));
}

static Aabb solid_bounds(const void *item) {
    const MeshSolid *solid = item;
    return pose_box_to_world(&solid->pose, aabb_around(VEC3_ZERO, solid->half_size));
}

// Builds a tree over the items, and puts them in its order.
static bool index_items(Bvh *tree, void *items, uint32_t count, size_t size,
                        Aabb (*bounds_of)(const void *)) {
    BvhBox *boxes = calloc(count + 1, sizeof *boxes);
    uint32_t *order = calloc(count + 1, sizeof *order);
    uint8_t *unsorted = calloc(count + 1, size);
    bool built = boxes && order && unsorted;
    if (built) {
        memcpy(unsorted, items, count * size);
        for (uint32_t i = 0; i < count; i++)
            boxes[i] = bvh_box(bounds_of(unsorted + i * size));
        built = bvh_build(tree, boxes, count, order);
    }
    for (uint32_t i = 0; built && i < count; i++)
        memcpy((uint8_t *)items + i * size, unsorted + order[i] * size, size);
    free(boxes);
    free(order);
    free(unsorted);
    return built;
}

bool mesh_build(Mesh *mesh, const Geometry *geometry) {
    *mesh = (Mesh){
        .triangles = calloc(geometry->face_count + geometry->box_count * BOX_FACES + 1, sizeof(MeshTriangle)),
        .solids = calloc(geometry->box_count + 1, sizeof(MeshSolid)),
        .bounds = AABB_EMPTY,
    };
    if (!mesh->triangles || !mesh->solids) return false;
    for (uint32_t i = 0; i < geometry->face_count; i++) {
        const Face *face = &geometry->faces[i];
        Vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = vec3_from_floats(geometry->vertices[face->corners[k]].xyz);
        add_triangle(mesh, corners, i, face->surface);
    }
    for (uint32_t i = 0; i < geometry->box_count; i++)
        add_box(mesh, &geometry->boxes[i], geometry->face_count + i * BOX_FACES);
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        mesh->bounds = aabb_union(mesh->bounds, triangle_bounds(&mesh->triangles[i]));
    return index_items(&mesh->triangle_tree, mesh->triangles, mesh->triangle_count, sizeof(MeshTriangle),
                       triangle_bounds) &&
           index_items(&mesh->solid_tree, mesh->solids, mesh->solid_count, sizeof(MeshSolid), solid_bounds);
}

void mesh_free(Mesh *mesh) {
    free(mesh->triangles);
    free(mesh->solids);
    bvh_free(&mesh->triangle_tree);
    bvh_free(&mesh->solid_tree);
    *mesh = (Mesh){0};
}

typedef struct {
    const Mesh *mesh;
    Vec3 point;
    bool inside;
} Containment;

static double test_solids(void *context, uint32_t first, uint32_t count) {
    Containment *query = context;
    for (uint32_t i = first; i < first + count; i++) {
        const MeshSolid *solid = &query->mesh->solids[i];
        Vec3 local = pose_to_local(&solid->pose, query->point);
        Aabb box = aabb_around(VEC3_ZERO, solid->half_size);
        query->inside |= aabb_contains(&box, &(Aabb){local, local});
    }
    return 1;
}

bool mesh_contains(const Mesh *mesh, Vec3 point) {
    if (mesh->solid_count == 0) return false;
    Containment query = {mesh, point, false};
    bvh_query_box(&mesh->solid_tree, &(Aabb){point, point}, test_solids, &query);
    return query.inside;
}
