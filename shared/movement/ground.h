// A capsule's move along the ground: over slopes and steps, and back down onto whatever is below.
#pragma once

#include "movement/motion.h"

// `normal` is the contact that it stands on. Returns false if it has left the ground, and otherwise fills in
// the new contact.
bool ground_move(Motion *motion, Vec3 delta, Vec3 normal, Contact *ground);

// The flattest of a slide's contacts that is ground, or NULL.
const Contact *slide_ground(const Slide *slide);
