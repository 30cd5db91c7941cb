// A level in play, by its digest: a faster way to it than the game's connection, and one that caches keep.
#pragma once

#include "host/server.h"
#include "http/http.h"

#define LEVEL_ROUTE "/levels/"

void level_route_serve(const Server *server, HttpRequest *request);
