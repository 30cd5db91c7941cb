// The last resort for a body that is inside geometry, or wedged in it.
#pragma once

#include "world/scenery.h"

// A nearby place where the mover's shape touches nothing. The way there crosses as little as it can: nothing,
// or else bodies and the `pusher`, or else any platform, and only then the level's walls. Through
// those it goes sideways or up, to where there is ground beneath.
Vec3 find_free_spot(const Scenery *scenery, const Mover *mover, Vec3 from, EntityId pusher);
