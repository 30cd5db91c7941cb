// GET /api/events: what scripts have emitted. A reader who has it all may wait for more.
#pragma once

#include "front/server.h"
#include "http/http.h"
#include "store/events.h"

enum { EVENT_READERS_MAX = 16 };

typedef struct {
    HttpRequest *request;
    EventCursor cursor;
    uint64_t until_ms;
} EventReader;

typedef struct {
    Server *server;
    uv_timer_t timer;
    int64_t delivered; // as the store has been told
    uint32_t count;
    EventReader waiting[EVENT_READERS_MAX];
} EventReaders;

void event_readers_open(EventReaders *readers, Server *server);
// Answers those that wait. They must last until the loop has run out.
void event_readers_close(EventReaders *readers);

void event_readers_serve(EventReaders *readers, HttpRequest *request);
