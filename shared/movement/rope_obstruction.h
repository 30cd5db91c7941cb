// What a rope does when something comes between its ends: let go, wrap or nothing.
#pragma once

#include "collision/collider.h"
#include "world/mechanic.h"

// `before` is the rope's free end at the start of the tick, from player to pivot.
void rope_meet_obstructions(World *world, Player *player, uint32_t hand, Ray before, Vec3 position);
