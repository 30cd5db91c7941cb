// What a bullet or a boomerang meets in one tick of its flight.
#pragma once

#include "collision/collider.h"
#include "world/world.h"

typedef enum {
    COLLISION_DISCRETE,
    COLLISION_CONTINUOUS,
    COLLISION_CONTINUOUS_DYNAMIC,
    COLLISION_SPECULATIVE,
    COLLISION_MODES,
} CollisionMode;

extern const EventType CUE_IMPACT;

// Ends with NULL.
extern const char *const COLLISION_MODE_NAMES[COLLISION_MODES + 1];

typedef struct {
    Vec3 from, to; // at the start of this tick, and at its end
    double radius;
    CollisionMode mode;
    EntityId shooter, vehicle; // it passes through both
    uint16_t view_lag;         // targets are where the shooter saw them
    bool passes_targets;       // it meets only the level and its platforms
    bool is_instant;           // all of it is at the end of the tick. Its radius counts only against targets
} Shot;

// The first contact, with its point and normal in the world at that instant. Changes no state. Every target
// must have taken its step.
bool shot_cast(World *world, const Shot *shot, Contact *contact);

// Where that was on a player, as the shooter saw them. PART_NONE for anything else.
BodyPart shot_part(const World *world, const Shot *shot, const Contact *contact);

// False if the shooter saw no such target.
bool shot_sees(const World *world, const Entity *target, EntityId shooter, uint16_t view_lag, Entity *seen);

// Streamed ticks keep only their low half, so this subtracts in 32 bits. It is never negative.
static inline double seconds_since(uint32_t tick, Moment moment) {
    return max_of((int32_t)((uint32_t)moment.tick - tick) + moment.fraction, 0) / moment.tick_rate;
}
