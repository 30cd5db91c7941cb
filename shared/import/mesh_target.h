// Where a mesh reader puts its triangles.
#pragma once

#include "import/affine.h"
#include "import/level_builder.h"

typedef struct {
    LevelBuilder *builder;
    Affine transform;
    uint32_t surface;
    bool measuring; // the triangles will be dropped, and so may lie outside the world
    Affine root;    // of the file: joints place a skinned mesh from there, whatever `transform` is
} MeshTarget;

// The error does not say where; the reader does.
bool target_vertex(const MeshTarget *target, Vec3 local, Error *error);
// Keeps a mirrored face's front where it was.
void target_face(const MeshTarget *target, uint32_t a, uint32_t b, uint32_t c);
