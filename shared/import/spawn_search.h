// Finds places to start in a level that names none.
#pragma once

#include "level/level.h"
#include "world/ruleset.h"

enum { SPAWNS_FOUND_MAX = 64 };

// Gives the level its spawns, which may be none. The same level always gets the same ones. False when out of
// memory.
bool level_find_spawns(Level *level, const Tuning *tuning);
