// Geometry indexed for queries. Immutable once built, so any number of worlds and threads may share it.
#pragma once

#include "collision/bvh.h"
#include "collision/geometry.h"

typedef struct {
    float corners[3][3];
    uint32_t index : 24; // faces first, then twelve for each box
    uint32_t surface : 8;
} MeshTriangle;

typedef struct {
    Pose pose;
    Vec3 half_size;
} MeshSolid;

typedef struct {
    MeshTriangle *triangles; // in the order of `triangle_tree`, without those of no area
    MeshSolid *solids;
    uint32_t triangle_count, solid_count;
    Bvh triangle_tree, solid_tree;
    Aabb bounds;
} Mesh;

// The geometry must be valid. False when out of memory; mesh_free is safe either way.
bool mesh_build(Mesh *mesh, const Geometry *geometry);
void mesh_free(Mesh *mesh);

// Whether a point is inside one of the mesh's solid boxes.
bool mesh_contains(const Mesh *mesh, Vec3 point);
