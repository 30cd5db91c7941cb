// Health and death.
#pragma once

#include "world/mechanic.h"

// Call world_hurt instead, which leaves a client's prediction alone.
void player_hurt(World *world, Entity *entity, EntityId attacker, double damage);
