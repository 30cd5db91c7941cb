// Cuts a polygon, concave or not, into triangles.
#pragma once

#include "import/mesh_target.h"

enum { POLYGON_CORNERS_MAX = 4096 };

typedef struct {
    uint32_t vertex; // in the builder
    // Working space.
    double u, v;
    uint32_t previous, next;
} PolygonCorner;

// Adds `count` - 2 faces. False if the outline crosses itself, which makes some of them a guess.
bool polygon_triangulate(const MeshTarget *target, PolygonCorner *corners, uint32_t count);
