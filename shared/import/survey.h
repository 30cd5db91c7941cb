// Measures a level's fixed geometry as its files give it.
#pragma once

#include "collision/geometry.h"

typedef struct {
    uint32_t triangles; // those of no area too; a box counts twelve
    Aabb bounds;
    double floor_area; // of the faces whose front is flat enough to stand on
} Survey;

// A zeroed survey is an empty one.
void survey_face(Survey *survey, const Geometry *geometry, uint32_t face);
void survey_box(Survey *survey, const SolidBox *box);
void survey_merge(Survey *survey, const Survey *other);

void face_corners(const Geometry *geometry, uint32_t face, Vec3 corners[3]);

// The face's normal, with twice its area for a length.
Vec3 face_area_vector(const Geometry *geometry, uint32_t face);
