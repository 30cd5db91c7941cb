// The events that scripts have emitted, waiting for a backend to read them. Only the newest are kept.
#pragma once

#include "content/json_writer.h"

enum {
    OUTBOX_EVENTS_MAX = 16384,
    OUTBOX_BYTES_MAX = 8 << 20,
    OUTBOX_PAGE_EVENTS_MAX = 500,
    OUTBOX_RUN_DIGITS = 16,
};

typedef struct {
    char run[OUTBOX_RUN_DIGITS + 1]; // random, so that an id from before a restart is known as one
    char **events;                   // a ring of JSON objects, by number; NULL until the first
    uint64_t dropped, newest;        // events are numbered from 1, and those up to `dropped` are gone
    uint64_t delivered;              // a reader has asked for what follows this one
    size_t bytes;
    // Optional. It is called after each event is added.
    void (*on_event)(void *context);
    void *context;
} Outbox;

typedef struct {
    const char *room, *mode, *level, *type;
    const char *data; // JSON
} Emission;

// A place in the stream.
typedef struct {
    uint64_t after;
    bool restarted; // the reader's id was from another run
} OutboxCursor;

void outbox_init(Outbox *outbox);
void outbox_free(Outbox *outbox);

// False when out of memory.
bool outbox_add(Outbox *outbox, const Emission *emission);

// From the id of the last event that a reader has, or "" for none. That event and all before it count as
// delivered. False if it is not an id that a server could have given.
bool outbox_resume(Outbox *outbox, const char *id, OutboxCursor *cursor);
// The members of the API's answer.
void outbox_write_page(const Outbox *outbox, OutboxCursor cursor, JsonWriter *writer);
