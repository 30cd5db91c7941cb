// The nearest point that keeps to the free side of a few planes.
#pragma once

#include "math/vec3.h"

enum { PLANES_MAX = 16 };

// Allows the points p with dot(normal, p) >= offset.
typedef struct {
    Vec3 normal;
    double offset;
} Plane;

typedef struct {
    Plane items[PLANES_MAX];
    uint32_t count;
} Planes;

void planes_add(Planes *planes, Vec3 normal, double offset);

// False, leaving `*point` alone, if no point satisfies them all.
bool planes_project(const Planes *planes, Vec3 *point);
