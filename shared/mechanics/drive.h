// Where a driven platform has been sent. It is an entity, one for each such platform that has moved, so that
// it reaches clients, late joiners and replays as any state does.
#pragma once

#include "world/world.h"

enum { KIND_DRIVE = 8 };

#define DRIVE_SECONDS_MAX 3600.0

extern const Mechanic DRIVE_MECHANIC;

// The move starts that many ticks from now, from wherever the platform is by then. Clients that hear of it
// sooner than that predict it exactly.
static inline Order drive_order(const Platform *platform, double share, double seconds,
                                uint32_t warning_ticks) {
    return (Order){.target = platform->index, .vector = {share, seconds, warning_ticks}};
}

// Where it was last sent, from 0 to 1.
double drive_goal(const World *world, const Platform *platform);
