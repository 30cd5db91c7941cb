// Judges a place as somewhere for a player to start.
#pragma once

#include "level/level.h"
#include "world/ruleset.h"

// From worst to best.
typedef enum {
    STANDING_NONE,
    STANDING_BEHIND_FACES, // inside a closed mesh, or cramped on the back of a face
    STANDING_UPSIDE_DOWN,  // roomy, on the back of a face: an inside-out block, or the outside of a cave
    STANDING_SHUT_IN,      // in a small room with no way out in sight
    STANDING_CRAMPED,      // on a ledge, or against a wall
    STANDING_ROOMY,
} Standing;

// Judges the first floor below `point`. `spawn` gets the capsule's centre there, facing the longest view.
Standing standing_below(const Level *level, const Tuning *tuning, Vec3 point, Placement *spawn);

// Whether a player here would be more than `depth` into the level's fixed geometry.
bool player_is_embedded(const Level *level, Vec3 position, double depth);
// Whether most of what a player here would see is the backs of faces, as from inside a closed mesh.
bool player_is_behind_faces(const Level *level, Vec3 position);
bool player_is_in_volume(const Level *level, Vec3 position, VolumeKind kind);
