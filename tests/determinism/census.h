// Counts what really happened in a run. A hash says nothing about a mechanic that never came into play.
#pragma once

#include "mechanics/gun.h"
#include "world/world.h"

typedef enum {
    SIGHT_WALKING,
    SIGHT_SWINGING,
    SIGHT_TWO_ROPES,
    SIGHT_WRAPPED_ROPE,
    SIGHT_HOOKED_PLATFORM,
    SIGHT_HOOKED_CRATE,
    SIGHT_RIDING,
    SIGHT_CRATE_RIDING,
    SIGHT_CRATE_HELD,
    SIGHT_FLYING,
    SIGHT_REWIND,
    SIGHTS,
} Sight;

typedef struct {
    uint32_t sights[SIGHTS], events[EVENT_TYPES_MAX];
    uint32_t players_shot[COLLISION_MODES];
    Past past; // the world's own
} Census;

// Stands between the world and its past, so it must stay where it is.
void census_start(Census *census, World *world);
// After each step.
void census_take(Census *census, const World *world);
// Prints the counts. False if anything that is required never happened.
bool census_report(const Census *census);
