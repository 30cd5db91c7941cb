// A match with no server. The client has a room of its own, and the two take each tick together, so nothing
// waits in an input buffer and nothing is drawn late.
#pragma once

#include "client_state.h"
#include "room/room.h"

typedef struct {
    StandIn stand_in;
    Cached *level, *game;
    CompiledLevel compiled; // without bytes: the client has the level already
    Room *room;
    Seat *seat;
    bool opened;
    BadLink down; // a perfect one, as a queue
    Downloads downloads;
    double present; // in ticks
} Offline;
