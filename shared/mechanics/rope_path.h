// The way that a rope takes round the fixed level: pulled tight, from the anchor to the player.
#pragma once

#include "collision/collider.h"

// How far from an edge the path passes. It is more than rounding to the grid can take away.
#define ROPE_CLEARANCE 0.002

enum { ROPE_NODES_MAX = 256 };

typedef struct {
    Vec3 point;   // in free space. The straight lines between these cross no surface.
    Vec3 contact; // on the edge, or the anchor or the player. Lengths are measured between these.
    Vec3 edge;    // its direction, about which the rope turns anticlockwise
    bool tight;   // nothing beside it has moved since it was last pulled
} RopeNode;

typedef struct {
    Collider level;
    bool overflowed; // it needed more nodes, and no longer means anything
    uint32_t count;  // with both ends
    RopeNode nodes[ROPE_NODES_MAX];
} RopePath;

static inline bool rope_path_is_wrapped(const RopePath *path) {
    return path->count > 2;
}

// The last wrap, or else the anchor.
static inline const RopeNode *rope_path_pivot(const RopePath *path) {
    return &path->nodes[path->count - 2];
}

// From the anchor to the pivot.
double rope_path_wrapped_length(const RopePath *path);

// At a wrap, the way straight off its edge.
Vec3 rope_path_outward(const RopePath *path, uint32_t index);

// Each moves one end in a straight line, and the rope catches on whatever it sweeps. Tighten it afterwards.
void rope_path_move_anchor(RopePath *path, Vec3 anchor);
void rope_path_move_player(RopePath *path, Vec3 position);

// Makes it as short as it can become without passing through anything.
void rope_path_tighten(RopePath *path);
