// What the engine knows of a player. Each mechanic's part follows it in the same slot, so copy a player as an
// AnyEntity, and never as this struct.
#pragma once

#include "collision/shape.h"
#include "world/event.h"

#define PLAYER_RADIUS 0.4
#define PLAYER_HEIGHT 1.8

typedef struct {
    Entity entity; // its yaw is the body's facing
    double aim_yaw, aim_pitch;
    int32_t score, health;
    uint32_t tuning_hash; // 0 unless they have tuning of their own
    EntityId vehicle;     // that they are inside
    uint16_t dead_ticks;
    uint16_t serial; // counts wounds, squeezes and respawns, to tell their events apart
    uint8_t team;    // 0 for none
    uint8_t frozen;  // no control but the aim has any effect
} Player;

extern const EventType EVENT_HURT, EVENT_DIED, EVENT_RESPAWNED, EVENT_CUE;

static inline Shape player_shape(void) {
    return shape_capsule(PLAYER_RADIUS, PLAYER_HEIGHT);
}
