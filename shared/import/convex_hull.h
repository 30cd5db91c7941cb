// Convex hulls, by Qhull.
#pragma once

#include "import/level_builder.h"

enum { HULL_VERTICES_MAX = 1000000 };

// Adds the hull of a mesh. One that is flat, or is its own hull already, keeps its triangles.
void builder_convex_hull(LevelBuilder *builder, const Geometry *mesh, uint32_t surface);
