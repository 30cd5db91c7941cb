// Says how a simulated world differs from what was recorded of it.
#pragma once

#include "replay/digest.h"
#include "schema.h"

typedef struct {
    char field[96];       // the first, such as "player.velocity"
    char detail[384];     // the other fields, or the values; may be empty
    const Entity *entity; // NULL unless it is known
} Difference;

// Each returns false if there is none.
bool difference_from_digest(const World *world, const Digest *recorded, Difference *difference);
bool difference_from_keyframe(const World *world, const World *recorded, Difference *difference);
