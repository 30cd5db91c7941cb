// A blast that hurts targets, and throws players and crates.
#pragma once

#include "world/mechanic.h"

// The thrower is thrown like anyone else, but not hurt. `serial` is the event's.
void bomb_explode(World *world, Vec3 centre, EntityId thrower, uint16_t serial);
