// Copies of a level side by side, so that a bigger room can have the same density.
#pragma once

#include "level/level.h"

// Each tile has all of the original, and their bounds touch.
Level *level_tiled(const Level *level, uint32_t columns, uint32_t rows);
