// Things that happen once, as opposed to state.
#pragma once

#include "world/entity.h"

// The numbers of both enums are on the wire and in the client's header: add to the end.
typedef enum {
    EVENT_HOOK_ATTACHED, // subject: the body; point: the anchor; value: the hand
    EVENT_HOOK_REFUSED,  // reason; value: the hand
    EVENT_HOOK_RELEASED, // reason; value: the hand
    EVENT_HOOK_MISSED,   // pressed with nothing to hook; value: the hand
    EVENT_SQUEEZED,      // moved out from between a platform and something else
    EVENT_HURT,          // subject: the attacker; value: the health lost
    EVENT_DIED,          // subject: the attacker
    EVENT_RESPAWNED,
    EVENT_TYPES,
} EventType;

typedef enum {
    REASON_NONE,
    REASON_OUT_OF_RANGE,
    REASON_NO_SURFACE,
    REASON_NOT_HOOKABLE,
    REASON_OBSTRUCTED,
    REASON_OUTSIDE_AIM,
    REASON_COOLDOWN,
    REASON_BAD_LENGTH,
    REASON_BAD_RELEASE,
    REASON_LET_GO,
    REASON_BROKEN,
    REASON_ANCHOR_GONE,
    REASON_TOO_MANY_WRAPS,
    REASON_INTERRUPTED,
    REASON_COUNT,
} Reason;

// Type, actor and serial are its identity. The serial comes from simulated state, so a client's
// prediction, its replay and the server's own copy of an event are known to be one.
typedef struct {
    uint8_t type, reason;
    uint16_t serial;
    EntityId actor; // a player, or none
    EntityId subject;
    int32_t value;
    Vec3 point;
} Event;

typedef enum {
    AUDIENCE_INVOLVED, // the actor and the subject
    AUDIENCE_EVERYONE,
} Audience;

// These three take any number.
const char *event_name(uint32_t type);
Audience event_audience(uint32_t type);
const char *reason_name(uint32_t reason);
