// What --record adds to a server.
#pragma once

#include "front/server.h"

// Sets the server's archive, if it is to record.
bool replays_open(Server *server, Error *error);
