// The level format.
#pragma once

#include "base/json.h"
#include "import/level_builder.h"
#include "world/tuning.h"

enum { LEVEL_FORMAT = 1, LEVEL_MESHES_MAX = 65536 };

#define ANGLE_MAX 36000.0 // degrees each way

// Adds a level object to the builder, and applies its tuning. Meshes are relative to the document's file.
bool level_json_read(Json level, LevelBuilder *builder, Tuning *tuning, Error *error);

// Refuses an object whose "format" is beyond `newest`. Call it first: a newer format has unknown keys too.
void json_check_format(Json object, int newest);

static inline Vec3 json_position(Json json) {
    return json_vec3(json, -WORLD_LIMIT, WORLD_LIMIT, VEC3_ZERO);
}
