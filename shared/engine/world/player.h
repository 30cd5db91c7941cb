// A player's state. Each mechanic's file describes the members that it adds.
#pragma once

#include "collision/shape.h"
#include "world/input.h"

#define PLAYER_RADIUS 0.4
#define PLAYER_HEIGHT 1.8

enum { ROPE_WRAPS_MAX = 8 };

typedef struct {
    uint8_t attached;
    uint8_t wrap_count;
    uint16_t presses;       // tells this rope's events apart
    uint16_t ticks;         // since it attached or let go
    uint16_t blocked_ticks; // with something in its way
    EntityId body;
    GridPoint anchor; // in that body's frame
    double length;    // all of it, wraps included
    // A line through free space, from the anchor's end, that pulls tight to the rope.
    GridPoint root, wraps[ROPE_WRAPS_MAX];
} Rope;

typedef struct {
    Entity entity; // its yaw is the body's facing
    double aim_yaw, aim_pitch;
    int32_t score;
    uint32_t tuning_hash; // 0 unless they have tuning of their own
    uint8_t team;         // 0 for none
    uint8_t frozen;       // no control but the aim has any effect

    uint8_t grounded;
    uint16_t air_ticks;
    EntityId ground;
    Vec3 ground_normal;
    Vec3 ground_slope; // level, uphill, and as long as the rise per metre

    Rope ropes[HANDS];

    uint8_t sensed; // was alive at `sensed_at` when the level's volumes last looked
    uint8_t sensed_teleports;
    uint16_t crossings; // tells their events apart
    GridPoint sensed_at;

    EntityId held_crate;
    uint8_t held_face;

    int32_t health;
    uint16_t dead_ticks;
    uint16_t mishaps; // wounds, squeezes and respawns; tells their events apart

    EntityId vehicle;
    uint16_t boardings;

    uint16_t shots;
    double reload_time; // left until the next shot

    uint16_t throws;
} Player;

static inline Shape player_shape(void) {
    return shape_capsule(PLAYER_RADIUS, PLAYER_HEIGHT);
}
