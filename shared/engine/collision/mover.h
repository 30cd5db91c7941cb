// Moves a shape through triangles: sweep, collect the planes it meets, solve them together, sweep again.
#pragma once

#include "collision/collider.h"

// A shape rests at MOVER_SKIN from a surface, and a sweep stops only at MOVER_CLEARANCE. Sliding along a
// surface therefore passes over every seam in it, whichever boxes or meshes meet there.
#define MOVER_SKIN 0.004
#define MOVER_CLEARANCE 0.002
// A lip of up to this height is a seam, and a box goes over it. A capsule rolls over more.
#define SEAM_HEIGHT 0.03
// The default for what counts as ground, and what levels are surveyed by.
#define GROUND_NORMAL_Y 0.55

enum { MOVER_GATHER_MAX = 96, SLIDE_CONTACTS_MAX = 6 };

typedef void TriangleSource(const void *source, const Aabb *box, TriangleVisitor *visit, void *context);

typedef struct {
    Shape shape;
    double ground_normal_y; // mover_init sets the default
    TriangleSource *visit_source;
    const void *source;
    Aabb gathered;
    uint32_t nearby_count;
    Triangle nearby[MOVER_GATHER_MAX];
} Mover;

typedef struct {
    Vec3 position;
    uint32_t count;
    Contact contacts[SLIDE_CONTACTS_MAX]; // what it is left touching
} Slide;

typedef enum {
    SLIDE_FREE,
    SLIDE_WALKING, // a slope too steep to stand on acts as an upright wall
} SlideMode;

void mover_init(Mover *mover, Shape shape, TriangleSource *visit_source, const void *source);

// Gathering: name the region in which the shape's centre should stay, then pass each of the source's
// triangles that overlaps `gathered` to mover_keep. This only saves time: a query that leaves the region, or
// a region too dense to hold, goes to the source for the same result.
void mover_begin_gather(Mover *mover, Aabb region);
void mover_keep(void *context, const Triangle *triangle); // a TriangleVisitor, with the mover as its context

bool mover_sweep(const Mover *mover, Vec3 from, Vec3 delta, Contact *contact);
// Sweeps a speck instead of the shape.
bool mover_probe(const Mover *mover, Vec3 from, Vec3 delta, Contact *contact);
bool mover_nearest(const Mover *mover, Vec3 position, double reach, Contact *contact);
// Every surface within `reach`, nearest first, and once however many triangles it has.
void mover_touching(const Mover *mover, Vec3 position, double reach, Slide *slide);
void mover_slide(const Mover *mover, Vec3 from, Vec3 delta, SlideMode mode, Slide *slide);

// Pushes the shape out of what it overlaps, never far enough to cross a surface. Returns false, and leaves
// it at `from`, if it is wedged.
bool mover_separate(const Mover *mover, Vec3 from, Slide *slide);

static inline bool normal_is_ground(const Mover *mover, Vec3 normal) {
    return normal.y >= mover->ground_normal_y;
}
