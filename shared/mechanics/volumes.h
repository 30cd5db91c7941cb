// Players in the level's volumes: the events of entering and leaving, kill zones and jump pads.
#pragma once

#include "world/world.h"

extern const EventType EVENT_VOLUME_ENTERED, EVENT_VOLUME_LEFT;
extern const Mechanic VOLUMES_MECHANIC;
