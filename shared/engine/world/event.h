// Things that happen once, as opposed to state.
#pragma once

#include "world/entity.h"

enum { EVENT_NAME_MAX = 31 }; // bytes

typedef enum { EVENT_VALUE_NUMBER, EVENT_VALUE_ENTITY, EVENT_VALUE_VOLUME } EventValue;

// A mechanic defines its own, and lists them. The texts say what the members of such an event hold, and are
// NULL for those that it leaves empty.
typedef struct {
    const char *name;
    const char *subject, *point;
    const char *value; // one word, which is its key in a trace
    EventValue value_type;
    const char *const *reasons; // their names by number, from "none"; ends with NULL
    bool is_blow;               // its name is a weapon's, and its reason a BodyPart
    bool is_public;             // everyone is told, and not only its actor and its subject
    // It is for sounds and effects. Bystanders get it as they see it happen, and it may be lost. It has no
    // serial, and reaches a game as a "cue" of this type's name.
    bool is_cue;
} EventType;

// Type, actor, subject and serial are its identity. The serial comes from simulated state, so a client's
// prediction, its replay and the server's own copy of an event are known to be one.
typedef struct {
    const EventType *type;
    EntityId actor; // a player, or none
    EntityId subject;
    int32_t value;
    uint16_t serial;
    uint8_t reason;
    Vec3 point;
    char name[EVENT_NAME_MAX + 1]; // empty for most types
} Event;

extern const char *const BODY_PART_NAMES[];

// The number may have come from a newer server.
static inline const char *event_reason_name(const Event *event) {
    for (uint32_t i = 0; event->type->reasons && event->type->reasons[i]; i++)
        if (i == event->reason) return event->type->reasons[i];
    return event->reason ? "unknown" : "none";
}
