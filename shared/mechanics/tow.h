// A rope from one player to another. Before either moves, it changes their velocities by equal and opposite
// amounts, so momentum is kept whoever moves first, and walls stop each as they always do.
#pragma once

#include "mechanics/rope.h"

extern const Mechanic TOW_MECHANIC;

// Whether either has a rope on the other.
bool players_are_roped(const World *world, const Player *a, const Player *b);
