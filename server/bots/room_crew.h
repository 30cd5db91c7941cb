// Drives a room's bots. It costs nothing until the room has one.
#pragma once

#include "bots/crew.h"
#include "room/referee.h"

typedef struct RoomCrew RoomCrew;

// For the room's present level. NULL when out of memory, and its bots then stand still.
RoomCrew *room_crew_start(Room *room, const CrewOptions *options, uint64_t seed);
// Before the room ends or changes its level. Takes NULL.
void room_crew_stop(RoomCrew *crew);
