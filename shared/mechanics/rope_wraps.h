// A rope's path as state: a few grid points, however many edges it lies on.
#pragma once

#include "mechanics/rope.h"

// Starts a rope straight, from an anchor that is in sight of the player.
void rope_wraps_start(const World *world, Rope *rope, Vec3 anchor, Vec3 position);
// A hook that grazed past something starts its line on the near side. Left there, the line would later wrap
// what the rope is nowhere near, so it follows the straight rope until that is clear.
void rope_wraps_reroot(const World *world, Rope *rope, Vec3 anchor, Vec3 position);

// For a rope that passes through things, in case the tuning changes.
void rope_wraps_clear(Rope *rope, Vec3 anchor);

// The tight path to a player who has not moved since it was stored.
void rope_wraps_load(const World *world, const Rope *rope, Vec3 anchor, Vec3 position, RopePath *path);

// REASON_TOO_MANY_WRAPS if the path is on too many obstacles, or too winding to keep. REASON_OBSTRUCTED if
// what it stored passes through something.
Reason rope_wraps_store(Rope *rope, const RopePath *path, uint32_t obstacles_max);
