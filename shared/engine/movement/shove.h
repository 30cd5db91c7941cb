// Moving bodies do not stop for players. They shove them aside, in the tick in which they meet.
#pragma once

#include "world/world.h"

// After a body's move from the pose `before`. The players have made theirs.
void shove_players(World *world, Entity *body, const Pose *before);

// After a player's move from `start`. The bodies that are solid only at rest have made theirs.
void shove_by_traffic(World *world, Entity *player, Vec3 start);

// For a player who has been put down without a look at what is there.
void shove_out_of_bodies(World *world, Entity *player);
