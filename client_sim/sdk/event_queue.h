// Events on their way to the game. One of the player's own may be predicted, replayed and then reported by
// the server, and comes out once.
#pragma once

#include "mode_messages.h"
#include "schema.h"

enum {
    EVENTS_QUEUED_MAX = 1024,
    EVENTS_REMEMBERED = 512,
    CUES_REMEMBERED = 128,
    CHAT_LINES_KEPT = 256, // with the mode's messages, all that a stall can bunch together
    FOREIGN_TYPES_KEPT = 64
};

// Types that the client makes itself.
extern const EventType EVENT_LEVEL_CHANGED, EVENT_CHAT, EVENT_MESSAGE;

typedef struct {
    const EventType *type; // NULL for none
    uint64_t identity;     // the rest of it
    uint64_t until_tick;   // a prediction of it on a later tick is another event
} RememberedEvent;

typedef struct {
    uint64_t identity, tick;
} RememberedCue;

// A type that only the server has. An event may outlast the schema that named it.
typedef struct {
    EventType type;
    char name[FIELD_NAME_MAX + 1];
} ForeignType;

// Zeroed, it is empty.
typedef struct {
    Event events[EVENTS_QUEUED_MAX];
    uint32_t first, count;
    RememberedEvent remembered[EVENTS_REMEMBERED];
    uint32_t remembered_next;
    RememberedCue cues[CUES_REMEMBERED]; // the player's own
    uint64_t own_cue_count, predicted_cue_count;
    ModeMessage lines[CHAT_LINES_KEPT]; // a ring, by the serial of a chat or message event
    uint16_t next_line;
    ForeignType foreign_types[FOREIGN_TYPES_KEPT];
} EventQueue;

// The player's own event, on the tick that the world is at.
void event_queue_add_predicted(EventQueue *queue, const Event *event, const World *world);
// One of the player's own that is about to be predicted and reported, and that the game is not to get.
void event_queue_withhold(EventQueue *queue, const Event *event, const World *world);
void event_queue_add_reported(EventQueue *queue, const Event *event, const Schema *schema, EntityId player,
                              uint64_t tick);

typedef enum { CUE_PREDICTED, CUE_REPLAYED, CUE_REPORTED } CueSource;

// A tick's first prediction gives all of its cues. A replay or the server adds only what that missed.
void event_queue_add_own_cue(EventQueue *queue, const Event *cue, const World *world, CueSource source,
                             uint64_t tick);

void event_queue_add_level_change(EventQueue *queue);
void event_queue_add_chat(EventQueue *queue, const ChatLine *line);
// Each takes a whole message, and returns false if it is malformed.
bool event_queue_receive_chat(EventQueue *queue, const uint8_t *bytes, size_t size);
bool event_queue_receive_message(EventQueue *queue, const uint8_t *bytes, size_t size);
// For a new player or a new match, whose serials count from the start again.
void event_queue_forget(EventQueue *queue);

bool event_queue_holds(const EventQueue *queue, const EventType *type);
bool event_queue_take(EventQueue *queue, Event *event);
// A chat or message event's name and text, or NULL if newer ones have taken its place.
const ModeMessage *event_queue_line(const EventQueue *queue, const Event *event);
