// Finds the targets near a shot without looking at them all. It is not state: it is built from the world on
// its first use in a step, which must come after every target has moved.
#pragma once

#include "world/entity.h"

enum { TARGET_GRID_SIDE = 32, TARGET_GRID_CELLS = TARGET_GRID_SIDE * TARGET_GRID_SIDE };

typedef struct TargetLink {
    const struct TargetLink *next;
    const Entity *entity;
    Vec3 position;
    double radius, speed;
} TargetLink;

typedef struct {
    bool built;
    TargetLink *links;                          // room for every entity
    const TargetLink *cells[TARGET_GRID_CELLS]; // seen from above, repeating in both directions
    const TargetLink *unwieldy;                 // those too large or too fast for a cell
} TargetGrid;

typedef void TargetVisitor(void *context, const Entity *target);

// Visits every living target that may have reached into the box in the last so many seconds.
void targets_visit(World *world, const Aabb *box, double seconds, TargetVisitor *visit, void *context);
