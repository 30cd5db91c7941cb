// A level seen from above, for the operator's map.
#pragma once

#include "base/json_writer.h"
#include "level/level.h"

enum { HEIGHT_MAP_SIDE_MAX = 256 };

// Adds members to the open object. It casts a ray for each cell, so it takes tens of milliseconds.
void height_map_write(JsonWriter *writer, const Level *level);
