// A capsule's move along the ground: over slopes and steps, and back down onto whatever is below.
#pragma once

#include "movement/motion.h"

// Moves for one tick at the motion's velocity. `normal` is the contact that it stands on. Returns false if it
// has left the ground, and otherwise fills in the new contact.
bool ground_move(Motion *motion, Vec3 normal, Contact *ground);

// Whether surfaces hold the body up between them, though each may be too steep to stand on.
bool ground_cradles(const Motion *motion);

// The flattest of a slide's contacts that is ground, or NULL.
const Contact *slide_ground(const Mover *mover, const Slide *slide);
