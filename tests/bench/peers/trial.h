// Grapnel beside a peer on one mesh. The two take turns in short rounds, so a busy machine slows both alike.
#pragma once

#include "level/level.h"

typedef struct {
    const char *name;
    const Level *level; // with nothing that moves
    const float *triangles;
} Trial;

// Each prints a row of its table, and returns false if the two sides did not do the same work.
bool trial_walk(const Trial *trial);
bool trial_rays(const Trial *trial);

static inline void store_floats(Vec3 v, float floats[3]) {
    floats[0] = (float)v.x;
    floats[1] = (float)v.y;
    floats[2] = (float)v.z;
}
