// Events on their way to the game. One of the player's own may be predicted, replayed and then reported by
// the server, and comes out once.
#pragma once

#include "mode_messages.h"
#include "world/world.h"

enum { EVENTS_QUEUED_MAX = 1024, EVENTS_REMEMBERED = 512, CHAT_LINES_KEPT = 64 };

// Types that the client makes itself, and no snapshot may carry.
enum { EVENT_LEVEL_CHANGED = 253, EVENT_CHAT, EVENT_MESSAGE };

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
    ModeMessage lines[CHAT_LINES_KEPT]; // a ring, by the serial of a chat or message event
    uint16_t next_line;
} EventQueue;

// The player's own event, on the tick that the world is at.
void event_queue_add_predicted(EventQueue *queue, const Event *event, const World *world);
// One of the player's own that is about to be predicted and reported, and that the game is not to get.
void event_queue_withhold(EventQueue *queue, const Event *event, const World *world);
void event_queue_add_reported(EventQueue *queue, const Event *event, EntityId player, uint64_t tick);
void event_queue_add_level_change(EventQueue *queue);
void event_queue_add_chat(EventQueue *queue, const ChatLine *line);
// Each takes a whole message, and returns false if it is malformed.
bool event_queue_receive_chat(EventQueue *queue, const uint8_t *bytes, size_t size);
bool event_queue_receive_message(EventQueue *queue, const uint8_t *bytes, size_t size);
// For a new player or a new match, whose serials count from the start again.
void event_queue_forget(EventQueue *queue);

bool event_queue_holds(const EventQueue *queue, uint8_t type);
bool event_queue_take(EventQueue *queue, Event *event);
// A chat or message event's name and text, or NULL if newer ones have taken its place.
const ModeMessage *event_queue_line(const EventQueue *queue, const Event *event);
