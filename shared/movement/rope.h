// Attaching, reeling and letting go.
#pragma once

#include "movement/rope_path.h"
#include "world/mechanic.h"

// A rope's fixed part as it is stored and drawn: the anchor, then each wrap, or a corner round a run of them.
typedef struct {
    uint32_t count;
    Vec3 points[1 + ROPE_WRAPS_MAX];
    double wrapped_length;
} RopeLine;

void rope_line_from(const Rope *rope, const Pose *body, RopeLine *line);
// False if its body is gone.
bool rope_line(const World *world, const Rope *rope, RopeLine *line);

// Every edge that an attached rope lies on. False if the hand holds none.
bool rope_trace(const World *world, const Player *player, uint32_t hand, RopePath *path);

// Over the tick in progress.
typedef struct {
    Vec3 start, end, velocity;
} RopeAnchor;

// False if its body is gone.
bool rope_anchor(const World *world, const Rope *rope, RopeAnchor *anchor);

void rope_release(World *world, Player *player, uint32_t hand, Reason reason);

// Tells apart the events of the hand's latest press.
static inline uint16_t rope_serial(const Player *player, uint32_t hand) {
    return (uint16_t)(player->ropes[hand].presses * HANDS + hand);
}
