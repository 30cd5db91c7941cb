// What a mode and its clients tell each other, on the reliable channel: messages, and values that last.
// Whatever is read here has been made plain text.
#pragma once

#include "talk.h"

enum {
    MODE_NAME_MAX = 31, // bytes, of a message's name or a value's; so are the next two
    MODE_TEXT_MAX = 800,
    VALUE_TEXT_MAX = 100,
    ROOM_VALUES_MAX = 32,
    PLAYER_VALUES_MAX = 8,
    MODE_MESSAGES_PER_SECOND = 10, // from a client, after a burst of:
    MODE_BURST_MESSAGES = 20,
};

typedef struct {
    char name[MODE_NAME_MAX + 1];
    char text[MODE_TEXT_MAX + 1];
} ModeMessage;

void mode_message_serialize(Stream *stream, ModeMessage *message);

// The numbers are on the wire and in the client's header: add to the end.
typedef enum {
    VALUE_NONE,
    VALUE_NUMBER,
    VALUE_TEXT,
    VALUE_POINT,
    VALUE_COUNTDOWN, // its number is the tick on which it reaches 0
    VALUE_STOPWATCH, // its number is the tick on which it was at 0
} ValueType;

typedef struct {
    EntityId owner; // a player, or 0 for the room
    uint32_t place; // among its owner's
    uint32_t type;
    double number;
    Vec3 point;
    char name[MODE_NAME_MAX + 1], text[VALUE_TEXT_MAX + 1];
} Value;

// A message of values is MESSAGE_VALUES and a list: each follows a one bit, and a zero ends it. A value
// stands until another has its slot.
void value_serialize(Stream *stream, Value *value);

enum { VALUE_BYTES_MAX = 192 };

// A table has the room's slots, and then those of each player index in turn.
static inline uint32_t value_slot_count(uint32_t players) {
    return ROOM_VALUES_MAX + players * PLAYER_VALUES_MAX;
}

static inline uint32_t value_first_slot(EntityId owner) {
    return owner ? value_slot_count(id_index(owner)) : 0;
}

static inline uint32_t value_places(EntityId owner) {
    return owner ? PLAYER_VALUES_MAX : ROOM_VALUES_MAX;
}

// A slot may still hold what an earlier player had.
static inline bool value_belongs_to(const Value *value, EntityId owner) {
    return value->type != VALUE_NONE && value->owner == owner;
}
