#include "event_queue.h"

// Remembers it, too. The top bit tells an identity from an empty place.
static bool is_repeat(EventQueue *queue, const Event *event) {
    uint32_t identity = 1u << 24 | (uint32_t)event->type << 16 | event->serial;
    for (uint32_t i = 0; i < EVENTS_REMEMBERED; i++)
        if (queue->remembered[i] == identity) return true;
    queue->remembered[queue->remembered_next++ % EVENTS_REMEMBERED] = identity;
    return false;
}

bool event_queue_add(EventQueue *queue, const Event *event, EntityId player) {
    if (event->actor == player && is_repeat(queue, event)) return false;
    if (queue->count == EVENTS_QUEUED_MAX) event_queue_take(queue, &(Event){0});
    queue->events[(queue->first + queue->count++) % EVENTS_QUEUED_MAX] = *event;
    return true;
}

bool event_queue_take(EventQueue *queue, Event *event) {
    if (queue->count == 0) return false;
    *event = queue->events[queue->first++ % EVENTS_QUEUED_MAX];
    queue->count--;
    return true;
}
