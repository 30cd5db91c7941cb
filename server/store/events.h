// The events that scripts have emitted: one numbered stream for all servers that share the database.
// Delivered events stay until newer ones need their place, so a reader may go back, and there may be several.
#pragma once

#include "base/json_writer.h"
#include "store/database.h"

enum {
    EVENTS_KEPT_MAX = 100000,
    EVENTS_BYTES_MAX = 64 << 20,
    EVENTS_PER_PAGE_MAX = 500,
    STREAM_NAME_DIGITS = 16,
};

// An event's id is the stream's name and its number, which counts from 1.
typedef struct {
    char name[STREAM_NAME_DIGITS + 1]; // random, so that an id from another database is known as one
    int64_t newest;
    int64_t delivered; // a backend has asked for what follows this one
    int64_t dropped;   // those up to this one are gone
} EventStream;

EventStream events_stream(Database *database);

static inline int64_t events_waiting(const EventStream *stream) {
    return stream->newest - (stream->delivered > stream->dropped ? stream->delivered : stream->dropped);
}

typedef struct {
    int64_t time;
    const char *room, *mode, *level, *type;
    const char *data; // JSON
} Emission;

// Returns how many undelivered events were dropped to make room.
int64_t events_add(Database *database, const Emission *emission);
void events_deliver(Database *database, int64_t up_to);

// A reader's place.
typedef struct {
    int64_t after;
    bool known;     // it came from an id of this stream
    bool restarted; // it came from an id of another
} EventCursor;

// From the id of the last event that a reader has. Without one of this stream it is `start`. False if the
// text is neither empty nor an id.
bool event_cursor_read(const EventStream *stream, const char *id, int64_t start, EventCursor *cursor);
// The members of the API's answer.
void events_write_page(Database *database, EventCursor cursor, JsonWriter *writer);
