// Whether something has come between a rope's ends that it has not wrapped round.
#pragma once

#include "mechanics/rope.h"

// At any instant of the tick, which began with the rope's ends at `anchor_start` and `player_start`.
bool rope_is_obstructed(const World *world, const Tuning *tuning, const Rope *rope, const RopePath *path,
                        Vec3 anchor_start, Vec3 player_start);
