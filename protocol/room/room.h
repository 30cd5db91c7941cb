// One match. It has no socket and no clock: it takes bytes and ticks, and gives bytes and notices.
#pragma once

#include "handshake.h"
#include "level_codec.h"
#include "room/conduct.h"
#include "room/downloads.h"
#include "room/recorder.h"
#include "room/seat_report.h"
#include "snapshot.h"
#include "world/world.h"

typedef struct Room Room;
typedef struct Seat Seat;
typedef struct Referee Referee;

#define BOT_SKILL_USUAL 0.5

typedef enum {
    NOTICE_SEATED, // admitted, and yet to load the level
    NOTICE_HELD,   // ready to play, and waiting for room_release
    NOTICE_JOINED,
    NOTICE_RESUMED,
    NOTICE_DROPPED,
    NOTICE_LEFT,
    NOTICE_VACATED, // the seat is free again, whether or not its holder ever played
    NOTICE_VIOLATION,
    NOTICE_CHAT,
    NOTICE_RENAMED,
    NOTICE_TYPES,
} NoticeType;

// Something for the host to log or keep track of.
typedef struct {
    NoticeType type;
    uint32_t member;
    const char *name; // the player's own, as plain text
    uint32_t detail;  // a CloseReason, or a Violation
    const Conduct *conduct;
    const uint8_t *resume_token;
    bool spectator;
    const char *text; // of a chat line
} Notice;

// `peer` is the host's name for a connection.
typedef struct {
    void *context;
    void (*send)(void *context, void *peer, Channel channel, const void *bytes, size_t size);
    // The room is done with the peer, and the host must not pass on its seat again.
    void (*close)(void *context, void *peer, CloseReason reason);
    void (*notice)(void *context, const Notice *notice);
    void (*fill_random)(void *context, void *bytes, size_t size);
    // Optional. The peer may be busy, and answer nothing, for that much longer than usual.
    void (*set_patience)(void *context, void *peer, double seconds);
    Downloads *downloads; // which the host has send, after each tick
    ScriptLog game_log;
    void (*event)(void *context, const Event *event); // optional: each that happens in the world
} RoomHost;

typedef struct {
    RoomHost host;
    const Level *level; // this and `compiled` must last until the room ends or has another
    const CompiledLevel *compiled;
    Tuning tuning;
    uint32_t size, tick_rate, snapshot_rate;
    double rewind_seconds_max;
    double kick_score; // 0 for never
    bool refuse_other_simulations;
    uint64_t first_tick;
    uint32_t spectators;          // places, besides `size`
    uint32_t input_rate;          // 0 for the tick rate
    Recorder *recorder;           // may be NULL; must outlive the room, and stays through a change of level
    uint32_t capacity[KINDS_MAX]; // as in WorldOptions
    LevelDigest art;              // all zero for none
    uint32_t fill;                // bots make up the players to this many, while anyone is there
    double bot_skill;
    const Schema
        *schema; // optional, and lasting as `level` does: from room_create_schema, for rooms to share
} RoomOptions;

// Totals since the room began, but for the first four.
typedef struct {
    uint64_t players, spectators, bots, ropes;
    uint64_t player_ticks;
    uint64_t inputs_guessed, inputs_late, inputs_stale, inputs_too_early;
    uint64_t snapshots, snapshot_bytes, records, exact_states, mismatches;
    uint64_t hooks_accepted, events_lost, spawns_refused, hook_failures;
    uint64_t violations[VIOLATION_COUNT];
    uint64_t corrections[DIVERGENCES]; // times that a client began to need exact state, by cause
} RoomStats;

// NULL when out of memory.
Room *room_create(const RoomOptions *options);
// Closes every connection.
void room_destroy(Room *room);
// For free() to end. NULL when out of memory.
Schema *room_create_schema(const RoomOptions *options);

// `member` is the host's number for the player, which notices carry. A member who has a seat resumes it: the
// host checks their right to. Unless they show its resume token, it gets a new one. Returns the seat, or NULL
// with the reason.
Seat *room_admit(Room *room, void *peer, const Hello *hello, uint32_t member, CloseReason *refusal);
// The id by which a referee is to know them.
void seat_identify(Seat *seat, const char *id);
// This connection may load the level, but not play until it is released.
void seat_hold(Seat *seat);
void room_release(Room *room, Seat *seat);
// A message for that seat is about to come.
void seat_prefetch(const Seat *seat);
void room_receive(Room *room, Seat *seat, const uint8_t *bytes, size_t size);
// The connection ended. Unless the player chose to leave, their place is kept for RESUME_SECONDS.
void room_disconnected(Room *room, Seat *seat, uint32_t reason);

// A player with no client, until the level changes. The host sets their input before each tick. NULL if the
// room is full.
Player *room_add_puppet(Room *room, const char *name, uint32_t member);
// By player index.
Input *room_inputs(Room *room);

// NULL unless that member has a seat, connected or not, and has not given it up.
Seat *room_find(const Room *room, uint32_t member);
// Ends the connection, and gives the seat up.
void room_dismiss(Room *room, Seat *seat, CloseReason reason);
// Words for its client to show with the reason, if it is dismissed next.
void room_explain(const Room *room, const Seat *seat, const char *why);

void room_tick(Room *room);

// Starts a new match with everyone still seated. It takes all the options but the host, the numbers of
// places, the tick rate and the first tick. The room then has a new World, and no more use for the old level.
// False when out of memory, and the old match runs on.
bool room_change_level(Room *room, const RoomOptions *options);
// Takes effect a second later, on a tick that clients are told of. While one change is under way the next
// waits, and only the newest is kept. Its ruleset must be the room's, or one like it.
void room_change_tuning(Room *room, const Tuning *tuning);

// A chat line from the server to everyone, made plain text and cut to CHAT_LINE_MAX.
void room_say(Room *room, const char *text);

// As RoomOptions has them. Bots that are there keep their skill.
void room_change_fill(Room *room, uint32_t fill, double bot_skill);

// Each tells everyone at once. An empty text ends the problem.
void room_change_art(Room *room, const LevelDigest *art);
void room_show_problem(Room *room, const char *text);

// Halves every snapshot rate that many times, but not to below 10 a second. 0 restores them.
void room_shed_load(Room *room, uint32_t halvings);

// No person's seat is taken or kept, so the room can do without ticks.
bool room_is_empty(const Room *room);
// One for each seat that is not free, and returns how many. `reports` has room for size + spectators.
uint32_t room_report(const Room *room, SeatReport *reports);

RoomStats room_stats(const Room *room);
World *room_world(const Room *room);
