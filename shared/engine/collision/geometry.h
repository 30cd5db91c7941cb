// Collision geometry as a level describes it, before it is indexed.
#pragma once

#include "math/pose.h"

enum {
    SURFACE_UNHOOKABLE = 1,
    SURFACE_HAS_ART = 1 << 1, // it is from one of the level's scenes
};

typedef struct {
    float xyz[3];
} Vertex;

// Both sides of a face collide.
typedef struct {
    uint32_t corners[3];
    uint32_t surface;
} Face;

// Unlike a mesh, a box has an inside.
typedef struct {
    Vec3 position, size;
    Vec3 rotation; // degrees, as quat_from_euler takes them
    uint32_t surface;
} SolidBox;

typedef struct {
    Vertex *vertices;
    Face *faces;
    SolidBox *boxes;
    uint32_t vertex_count, face_count, box_count;
} Geometry;

enum { BOX_CORNERS = 8, BOX_FACES = 12 };

// Indices into box_corners(), anticlockwise from outside.
extern const uint8_t BOX_FACE_CORNERS[BOX_FACES][3];

void box_corners(const Pose *pose, Vec3 half_size, Vec3 corners[BOX_CORNERS]);
void geometry_free(Geometry *geometry);
