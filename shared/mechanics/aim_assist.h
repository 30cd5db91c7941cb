// Finds what a player meant to hook.
#pragma once

#include "world/input.h"
#include "world/scenery.h"

bool surface_is_hookable(const World *world, EntityId body, uint32_t surface);

// The hookable point in sight and in range that is nearest to the aim, and at most `cone` degrees from it.
bool aim_assist(const Scenery *scenery, Vec3 eye, Aim aim, double cone, double range, Contact *found);
