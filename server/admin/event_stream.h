// GET /api/events: what scripts have emitted. A reader who has it all may wait for more.
#pragma once

#include "host/server.h"
#include "http/http.h"

enum { EVENT_READERS_MAX = 16 };

typedef struct {
    HttpRequest *request;
    OutboxCursor cursor;
    uint64_t until_ms;
} EventReader;

typedef struct {
    Server *server;
    uv_timer_t timer;
    uint32_t reader_count;
    EventReader readers[EVENT_READERS_MAX]; // those that wait
} EventStream;

void event_stream_open(EventStream *stream, Server *server);
// Answers those that wait. The stream must last until the loop has run out.
void event_stream_close(EventStream *stream);

void event_stream_read(EventStream *stream, HttpRequest *request);
