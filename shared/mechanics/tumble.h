// The move of an upright box that falls, rests, stacks and rides. A solid one shoves the players in its way.
#pragma once

#include "world/world.h"

typedef enum { TUMBLE_RESTS, TUMBLE_GOES_ON, TUMBLE_IS_LOST } Tumble;

// One tick. It RESTS while it is asleep where no platform comes, and IS_LOST outside the world. One that is
// `held` does not rub on the ground or fall asleep.
Tumble tumble(World *world, Entity *entity, bool held, double friction, uint16_t *still_ticks);

// Puts it to sleep at once if it stands on firm ground, so that a new world has nothing to send or remember.
void tumble_settle(World *world, Entity *entity);

// Wakes what rests on a body that is about to go, or has gone.
void drop_what_it_bore(World *world, const Entity *entity);
