// Aircraft: parked until boarded, flown until destroyed or abandoned, then parked again.
#pragma once

#include "world/mechanic.h"

#define AIRCRAFT_HALF_SIZE ((Vec3){4, 1, 4.5})

typedef struct {
    Entity entity; // its whole attitude is its tilt, with the nose along -Z; its owner is its last pilot
    EntityId pilot;
    int32_t health;
    uint16_t empty_ticks; // in flight without a pilot
} Aircraft;

// A parked one that the level did not place. NULL when the pool is full.
Aircraft *aircraft_spawn(World *world, const Placement *placement);

// Puts a player on foot in a new aircraft where they are, in level flight at cruise speed along their
// facing. NULL when the pool is full.
Aircraft *aircraft_start_flying(World *world, Player *player);

static inline Vec3 aircraft_forward(const Aircraft *aircraft) {
    return quat_rotate(quat_normalize(aircraft->entity.tilt), vec3(0, 0, -1));
}
