// The last resort for a body that is inside geometry, or wedged in it.
#pragma once

#include "world/scenery.h"

// A nearby place where the mover's shape touches nothing, on this side of the level's walls if there is one.
Vec3 find_free_spot(const Scenery *scenery, const Mover *mover, Vec3 from);
