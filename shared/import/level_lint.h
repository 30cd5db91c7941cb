// What a designer would want to hear about a level that loads.
#pragma once

#include "import/level_builder.h"
#include "level/level.h"

// Meshes that seem to be in the wrong units, or to have the wrong axis up.
void lint_scale(const Level *level, const char *origin, Warnings *warnings);
// Spawns that are inside something, or over nothing.
void lint_spawns(const Level *level, const char *origin, Warnings *warnings);
