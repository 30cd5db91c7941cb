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
    EVENT_BULLET_FIRED,       // point: the muzzle; value: the bullet's id
    EVENT_BULLET_HIT,         // actor: the shooter; subject: the body; point: on it; value: the bullet's id
    EVENT_AIRCRAFT_BOARDED,   // subject: the aircraft
    EVENT_AIRCRAFT_LEFT,      // subject: the aircraft
    EVENT_AIRCRAFT_DESTROYED, // actor: its last pilot; subject: the aircraft; value: the attacker's id
    EVENT_BOOMERANG_THROWN,   // subject: the target, if it has one; point: where it is bound
    EVENT_BOOMERANG_HIT,      // subject: the entity that it struck, or any body that it stuck in
    EVENT_BOOMERANG_BOUNCED,  // subject: the level or a platform
    EVENT_BOOMERANG_CAUGHT,
    EVENT_BOOMERANG_REPLACED, // it stuck or was lost, and the thrower has another
    EVENT_BOMB_EXPLODED,      // actor: whose bomb it was; value: the radius in centimetres
    EVENT_VOLUME_ENTERED,     // value: the volume's index in the level
    EVENT_VOLUME_LEFT,        // the same; also on dying in it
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

// Type, actor, subject and serial are its identity. The serial comes from simulated state, so a client's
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
