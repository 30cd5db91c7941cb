// One match. It has no socket and no clock: it takes bytes and ticks, and gives bytes and notices.
#pragma once

#include "level_codec.h"
#include "protocol.h"
#include "room/conduct.h"
#include "world/world.h"

typedef struct Room Room;
typedef struct Seat Seat;

typedef enum { NOTICE_JOINED, NOTICE_RESUMED, NOTICE_DROPPED, NOTICE_LEFT, NOTICE_VIOLATION } NoticeType;

// Something for the log.
typedef struct {
    NoticeType type;
    uint32_t seat;
    const char *name; // the player's own text
    uint32_t detail;  // a CloseReason, or a Violation
    const Conduct *conduct;
} Notice;

// `peer` is the host's name for a connection.
typedef struct {
    void *context;
    void (*send)(void *context, void *peer, Channel channel, const void *bytes, size_t size);
    // The room is done with the peer, and the host must not pass on its seat again.
    void (*close)(void *context, void *peer, CloseReason reason);
    void (*notice)(void *context, const Notice *notice);
    void (*fill_random)(void *context, void *bytes, size_t size);
} RoomHost;

typedef struct {
    RoomHost host;
    const Level *level; // this and `compiled` must outlive the room
    const CompiledLevel *compiled;
    Tuning tuning;
    uint32_t size, tick_rate, snapshot_rate;
    double rewind_seconds_max;
    double kick_score; // 0 for never
    bool refuse_other_simulations;
    uint64_t first_tick;
} RoomOptions;

// Totals since the room began, but for the first two.
typedef struct {
    uint32_t players, ropes;
    uint64_t player_ticks;
    uint64_t inputs_guessed, inputs_late, inputs_stale, inputs_too_early;
    uint64_t snapshots, snapshot_bytes, records, exact_states, mismatches;
    uint64_t hooks_accepted, events_lost, spawns_refused;
    uint64_t violations[VIOLATION_COUNT];
} RoomStats;

// NULL when out of memory.
Room *room_create(const RoomOptions *options);
// Closes every connection.
void room_destroy(Room *room);

// Takes a connection's first message. Returns its seat, or NULL with the reason.
Seat *room_admit(Room *room, void *peer, const uint8_t *bytes, size_t size, CloseReason *refusal);
void room_receive(Room *room, Seat *seat, const uint8_t *bytes, size_t size);
// The connection ended. Unless the player chose to leave, their place is kept for RESUME_SECONDS.
void room_disconnected(Room *room, Seat *seat, uint32_t reason);

void room_tick(Room *room);

RoomStats room_stats(const Room *room);
World *room_world(const Room *room);
