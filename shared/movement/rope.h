// Attaching, reeling and letting go.
#pragma once

#include "world/mechanic.h"

// A rope's fixed part in the world: the anchor, then each wrap.
typedef struct {
    uint32_t count;
    Vec3 points[1 + ROPE_WRAPS_MAX];
    double wrapped_length;
} RopeLine;

void rope_line_from(const Rope *rope, const Pose *body, RopeLine *line);
// False if its body is gone.
bool rope_line(const World *world, const Rope *rope, RopeLine *line);

// The anchor or the last wrap, over the tick in progress.
typedef struct {
    Vec3 start, end, velocity;
} RopePivot;

RopePivot rope_pivot(const World *world, const Rope *rope, const RopeLine *line);
// NULL unless the rope can move its body.
Entity *rope_draggable_body(const World *world, const Rope *rope);

void rope_release(World *world, Player *player, uint32_t hand, Reason reason);

// Tells apart the events of the hand's latest press.
static inline uint16_t rope_serial(const Player *player, uint32_t hand) {
    return (uint16_t)(player->ropes[hand].presses * HANDS + hand);
}
