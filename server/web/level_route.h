// GET /levels/DIGEST.level: a compiled level, for a client that would rather fetch it than be sent it.
#pragma once

#include "front/server.h"
#include "http/http.h"

#define LEVEL_ROUTE "/levels/"

// These downloads yield to play just as the rooms' own do.
typedef struct {
    uv_timer_t timer;
    Server *server;
    Downloads downloads;
} LevelRoute;

void level_route_open(LevelRoute *route, Server *server);
// It must last until the loop has run out.
void level_route_close(LevelRoute *route);

void level_route_serve(LevelRoute *route, HttpRequest *request);
