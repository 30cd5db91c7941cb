// What goes by its digest: /levels/DIGEST.level, for a client that would rather fetch a compiled level than
// be sent it, and all under /art/.
#pragma once

#include "front/server.h"
#include "http/http.h"

// These downloads yield to play just as the rooms' own do.
typedef struct {
    uv_timer_t timer;
    Server *server;
    Downloads downloads;
} FileRoute;

void file_route_open(FileRoute *route, Server *server);
// It must last until the loop has run out.
void file_route_close(FileRoute *route);

bool file_route_has(const char *path);
void file_route_serve(FileRoute *route, HttpRequest *request);
