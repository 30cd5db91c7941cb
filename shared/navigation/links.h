// Looking for links. Rays and the mesh suggest them, and only those that the prover gets through are kept.
#pragma once

#include "navigation/prover.h"

void find_leaps(Prover *prover); // drops and jumps
void find_pads(Prover *prover);
void find_rides(Prover *prover);
// Last, since it spends its time on where the others do not lead. The graph must have those.
void find_swings(Prover *prover);

// All of it, from the level to the graph. It takes seconds. NULL if it was cancelled, or there is no memory.
Navigation *navigation_build(const Terrain *terrain);
