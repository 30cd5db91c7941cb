// Events on their way to the game. One of the player's own may be predicted, replayed and then reported by
// the server, and comes out once.
#pragma once

#include "world/event.h"

enum { EVENTS_QUEUED_MAX = 1024, EVENTS_REMEMBERED = 512 };

// Zeroed, it is empty.
typedef struct {
    Event events[EVENTS_QUEUED_MAX];
    uint32_t first, count;
    uint32_t remembered[EVENTS_REMEMBERED], remembered_next;
} EventQueue;

// Returns false for a repeat.
bool event_queue_add(EventQueue *queue, const Event *event, EntityId player);
bool event_queue_take(EventQueue *queue, Event *event);
