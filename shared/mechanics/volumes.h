// Players in the level's volumes: the events of entering and leaving, kill zones and jump pads.
#pragma once

#include "world/world.h"

extern const EventType EVENT_VOLUME_ENTERED, EVENT_VOLUME_LEFT;
extern const Mechanic VOLUMES_MECHANIC;

typedef void OccupiedVisitor(void *context, const Player *player, uint32_t volume);

// Those that the player has entered, and not yet left.
void volumes_visit_occupied(const World *world, Player *player, OccupiedVisitor *visit, void *context);
