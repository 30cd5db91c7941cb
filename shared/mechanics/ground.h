// A capsule's move along the ground: over slopes and steps, and back down onto whatever is below.
#pragma once

#include "mechanics/walk.h"
#include "movement/motion.h"

typedef struct {
    EntityId body;
    Vec3 normal; // of the contact
    Vec3 slope;  // level, uphill, and as long as the rise per metre
} Footing;

Vec3 ground_slope(const Mover *mover, const Contact *ground);

// Moves for one tick at the motion's level velocity, and leaves it the true one, along the slope. Returns
// false if it has left the ground, which only a skid does at a crest.
bool ground_move(Motion *motion, const WalkTuning *tuning, Footing *footing, bool skidding);

// Whether surfaces hold the body up between them, though each may be too steep to stand on.
bool ground_cradles(const Motion *motion);

// The flattest of a slide's contacts that is ground, or NULL.
const Contact *slide_ground(const Mover *mover, const Slide *slide);
