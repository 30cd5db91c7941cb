// The narrow phase: one convex shape against one triangle.
#pragma once

#include "math/aabb.h"

typedef struct {
    Vec3 a, b, c;
    Vec3 normal;
    Aabb bounds;
    uint32_t body;  // the caller's name for what the triangle belongs to
    uint32_t index; // within that body
    uint32_t surface;
} Triangle;

// An upright capsule or an upright box. A sphere is a capsule without height.
typedef struct {
    bool is_box;
    double radius, half_segment; // of a capsule
    Vec3 half_size;              // of a box
    SinCos yaw;                  // of a box
    Vec3 extent;                 // half the size of the axis-aligned box around it
} Shape;

typedef struct {
    double gap;  // negative when they overlap
    Vec3 normal; // toward the shape
    Vec3 point;  // on the triangle; for a box, only near the contact
} Separation;

typedef struct {
    double fraction; // of the way that a ray or a sweep travelled
    double gap;
    Vec3 point, normal;
    Vec3 face_normal; // on the same side as `normal`, from which it differs at an edge
    uint32_t body, index, surface;
} Contact;

Shape shape_capsule(double radius, double height);
Shape shape_sphere(double radius);
Shape shape_box(Vec3 half_size, double yaw);

// Of the largest sphere that fits inside.
static inline double shape_inner_radius(const Shape *shape) {
    Vec3 half = shape->half_size;
    return shape->is_box ? min_of(half.x, min_of(half.y, half.z)) : shape->radius;
}

static inline Vec3 triangle_normal(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_normalize(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
}

static inline Triangle triangle_make(Vec3 a, Vec3 b, Vec3 c) {
    return (Triangle){a, b, c, triangle_normal(a, b, c), aabb_include(aabb_between(a, b), c)};
}

// Between the point `along_first` on the first segment and the point on the second that it returns.
Vec3 segments_closest(Vec3 first_from, Vec3 first_to, Vec3 second_from, Vec3 second_to, Vec3 *along_first);

// Exact for a capsule. For a box the gap is a lower bound, and exact where they touch.
Separation shape_separation(const Shape *shape, Vec3 position, const Triangle *triangle);

// A quick test that errs toward yes: whether the gap can be this small anywhere along a move.
bool shape_may_come_within(const Shape *shape, Vec3 from, Vec3 delta, double gap, const Triangle *triangle);

// Finds when the gap first closes to `clearance`. A shape that starts nearer than that may still move
// along the triangle or away from it. A contact after `fraction_max` does not count.
bool shape_sweep(const Shape *shape, Vec3 from, Vec3 delta, double clearance, double fraction_max,
                 const Triangle *triangle, Contact *contact);

// The fraction of `delta` at which a ray meets either side, or a negative number.
static inline double ray_triangle(Vec3 from, Vec3 delta, Vec3 a, Vec3 b, Vec3 c) {
    const double overlap = 1e-10; // so that no ray slips between two triangles that share an edge
    Vec3 ab = vec3_sub(b, a), ac = vec3_sub(c, a), offset = vec3_sub(from, a);
    Vec3 across = vec3_cross(delta, ac), turned = vec3_cross(offset, ab);
    double volume = vec3_dot(ab, across);
    if (fabs(volume) < 1e-14) return -1;
    double inverse = 1 / volume, fraction = vec3_dot(ac, turned) * inverse;
    double u = vec3_dot(offset, across) * inverse, v = vec3_dot(delta, turned) * inverse;
    // One branch for all: each alone is a coin toss.
    double least = min_of(u, v), most = max_of(u, u + v);
    bool hits = (least >= -overlap) & (most <= 1 + overlap) & (fraction <= 1);
    return hits ? fraction : -1;
}

Contact contact_make(const Triangle *triangle, Separation separation, double fraction);

// Orders equally near contacts, so that no result depends on the order in which triangles are visited.
static inline bool contact_wins_tie(const Contact *a, const Contact *b) {
    return a->body != b->body ? a->body < b->body : a->index < b->index;
}

static inline bool contact_is_sooner(const Contact *a, const Contact *b) {
    return a->fraction != b->fraction ? a->fraction < b->fraction : contact_wins_tie(a, b);
}
