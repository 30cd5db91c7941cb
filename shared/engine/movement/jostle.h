// Solid players. One never pushes another: each only holds back from the others, and then moves as usual, so
// nobody can be put through a wall. Two who overlap both step apart.
#pragma once

#include "movement/motion.h"

// Before a player's move. It changes only their velocity, which on foot stays level.
void jostle(Motion *motion, bool on_foot);

// Whether those two players block each other.
bool players_block(const World *world, const Entity *a, const Entity *b);
