// Something to collide with, placed in the world: a mesh or a plain box.
#pragma once

#include "collision/mesh.h"
#include "collision/shape.h"

typedef struct {
    uint32_t body;    // copied into triangles and contacts; 0 is the fixed level, whose pose is not read
    const Mesh *mesh; // NULL for a box
    Vec3 half_size;   // of a box
    Pose pose;
} Collider;

typedef struct {
    Vec3 from, to;
    // Surfaces whose plane passes this near to `to` do not count. It lets a ray end on a surface.
    double end_tolerance;
} Ray;

typedef void TriangleVisitor(void *context, const Triangle *triangle);

// Visits the triangles whose bounds overlap `box`, in world coordinates.
void collider_visit(const Collider *collider, const Aabb *box, TriangleVisitor *visit, void *context);

// Each query replaces `*best` when it finds something better, and says whether it did. Start with
// CONTACT_NONE, so that one result can gather over many colliders.
#define CONTACT_NONE ((Contact){.fraction = 2, .gap = 1e300})

static inline bool contact_found(const Contact *contact) {
    return contact->fraction <= 1;
}

bool collider_cast_ray(const Collider *collider, const Ray *ray, Contact *best);
bool collider_sweep(const Collider *collider, const Shape *shape, Vec3 from, Vec3 to, Contact *best);
// The smallest gap, if it is at most `reach`.
bool collider_nearest(const Collider *collider, const Shape *shape, Vec3 position, double reach,
                      Contact *best);

// Whether a point is inside a solid box. A mesh's faces have no inside.
bool collider_contains(const Collider *collider, Vec3 point);

// Where an edge passes through a triangle ABC.
typedef struct {
    Vec3 point;
    Vec3 edge;                 // its direction, toward the side from which ABC runs anticlockwise
    Vec3 face_normal;          // of a face that has the edge
    double toward_b, toward_c; // the point is A + toward_b * AB + toward_c * AC
    double squareness;         // the sine of the angle between the edge and ABC
} Piercing;

typedef void PiercingVisitor(void *context, const Piercing *piercing);

// An edge comes once for each face that has it.
void collider_visit_piercings(const Collider *collider, Vec3 a, Vec3 b, Vec3 c, PiercingVisitor *visit,
                              void *context);

// The two visitors behind the queries above, for callers that bring their own triangles.
typedef struct {
    const Shape *shape;
    Vec3 from, delta;
    double limit; // a sweep's clearance, or the reach of a search for the nearest
    Contact *best;
    bool improved;
} ShapeQuery;

Aabb shape_query_bounds(const ShapeQuery *query);
void shape_query_sweep(void *query, const Triangle *triangle);
void shape_query_nearest(void *query, const Triangle *triangle);
