// Cutting a level into tiles, and baking each as finely as it needs and as time allows.
#pragma once

#include "navigation/navigation.h"

// Fills in the shape and the tiles. False if it was cancelled, or there is no memory.
bool tiling_bake(Navigation *navigation, const Terrain *terrain);

// It only turns on the spot, and is broad enough to be floor whichever way it faces.
bool platform_is_floor(const Platform *platform);
