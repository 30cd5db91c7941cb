// A small sphere's straight move against one thing that stands still, judged in one of three ways.
#pragma once

#include "collision/collider.h"

typedef enum {
    CAST_OVERLAP,     // only where it ends
    CAST_SWEEP,       // the first touch
    CAST_SPECULATIVE, // the first crossing of a plane that separated the two at the start
} CastMethod;

typedef struct {
    Vec3 from, to;
    double radius; // may be 0
    CastMethod method;
} SphereCast;

// A box about the origin, grown by a radius. A capsule is one whose box is a line.
typedef struct {
    Vec3 half_size;
    double radius;
} RoundedBox;

// Both fill in `*contact` when they return true. Its point is on the surface, or inside a solid.
bool sphere_cast_collider(const SphereCast *cast, const Collider *collider, Contact *contact);
bool sphere_cast_rounded_box(const SphereCast *cast, const RoundedBox *box, Contact *contact);

static inline Aabb sphere_cast_bounds(const SphereCast *cast) {
    return aabb_grow(aabb_between(cast->from, cast->to), vec3_splat(cast->radius));
}
