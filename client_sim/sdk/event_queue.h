// Events on their way to the game. One of the player's own may be predicted, replayed and then reported by
// the server, and comes out once.
#pragma once

#include "world/world.h"

enum { EVENTS_QUEUED_MAX = 1024, EVENTS_REMEMBERED = 512 };

typedef struct {
    uint64_t identity; // 0 for none
    uint64_t tick;
} RememberedEvent;

// Zeroed, it is empty.
typedef struct {
    Event events[EVENTS_QUEUED_MAX];
    uint32_t first, count;
    RememberedEvent remembered[EVENTS_REMEMBERED];
    uint32_t remembered_next;
} EventQueue;

// The player's own event, on the tick that the world is at.
void event_queue_add_predicted(EventQueue *queue, const Event *event, const World *world);
void event_queue_add_reported(EventQueue *queue, const Event *event, EntityId player, uint64_t tick);
bool event_queue_take(EventQueue *queue, Event *event);
