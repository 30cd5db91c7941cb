// Measures a level's fixed geometry as its files give it.
#pragma once

#include "collision/geometry.h"

typedef struct {
    uint32_t triangles; // those of no area too; a box counts twelve
    Aabb bounds;
    double floor_area; // of the faces whose front is flat enough to stand on
} Survey;

Survey geometry_survey(const Geometry *geometry);

// The face's normal, with twice its area for a length.
Vec3 face_area_vector(const Geometry *geometry, uint32_t face);
