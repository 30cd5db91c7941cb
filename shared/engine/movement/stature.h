// Changes a player's size. The feet stay put, unless they hang. Shrinking takes effect at once, and growing
// waits for room.
#pragma once

#include "world/world.h"

// Asks for a height in place of body.height, until the next call or the next life; 0 asks for none. One that
// is less than twice body.radius narrows the player too. It changes nothing but the player's own slot.
void player_set_height(World *world, Player *player, const Tuning *tuning, double height);

// Takes on as much of the wanted size as there is room for.
void player_fit(const World *world, Player *player, const Tuning *tuning);

// For a new life: the tuning's size, whether there is room or not.
void player_reset_size(Player *player, const Tuning *tuning);

// About the same centre, until there is room to grow again.
void player_drop_excess(Player *player);
// After a teleport. Spawns are made for the default size, so one who does not fit stands there at that size,
// and grows when there is room.
void player_make_room(const World *world, Player *player, const Tuning *tuning);

// Gives it another size, wherever that may reach.
void player_resize(const World *world, Entity *player, double radius, double height);
