// Decides who gets in, and to which room. It belongs to the front thread, and has no socket or clock.
#pragma once

#include "access/admission_rules.h"
#include "access/caller.h"
#include "common/rooms.h"
#include "lobby/roster.h"
#include "store/bans.h"
#include "store/store.h"
#include "talk.h"

// Room n is on worker n modulo `workers`.
typedef struct {
    uint32_t rooms, workers;
    Occupancy room_size;
} LobbyShape;

// A ban holds from the moment that it is given, however long the disk takes.
typedef struct UnsavedBan {
    Ban ban;
    struct UnsavedBan *next;
} UnsavedBan;

typedef struct {
    LobbyShape shape;
    const AdmissionRules *rules;
    const uint8_t *server_key;
    Store *store;
    UnsavedBan *unsaved_bans;
    bool draining;
    bool overloaded[THREADS_MAX]; // by worker
    MemberRoster roster;
    RateTable guesses, relayed_connects;
} Lobby;

typedef struct {
    double steady;
    int64_t unix_seconds;
} Now;

typedef enum {
    VERDICT_REFUSE,
    VERDICT_PROVE, // the caller knows the password, and may be shown that the server does
    VERDICT_REDIRECT,
    VERDICT_ADMIT,
    VERDICT_RESUME,
} VerdictType;

typedef struct {
    VerdictType type;
    CloseReason refusal;
    uint32_t room, member;
    uint32_t replaces;           // a member with the same id, who must go; or 0
    char why[CHAT_LINE_MAX + 1]; // more on a refusal, for the player; may be empty
} Verdict;

// The pointers are borrowed. NULL when out of memory.
Lobby *lobby_create(LobbyShape shape, const AdmissionRules *rules, const uint8_t *server_key, Store *store);
void lobby_destroy(Lobby *lobby);

// Admitting adds a member to the roster. Its token is left for the front to spend.
Verdict lobby_judge(Lobby *lobby, const Caller *caller, Now now);

// `ip` is in network order, and `id` may be NULL.
bool lobby_is_banned(const Lobby *lobby, uint32_t ip, const char *id, int64_t now,
                     char why[CHAT_LINE_MAX + 1]);
// It is borrowed from the one call to the other.
void lobby_note_unsaved_ban(Lobby *lobby, UnsavedBan *ban);
void lobby_forget_unsaved_ban(Lobby *lobby, const UnsavedBan *ban);

static inline uint32_t lobby_worker_of(const Lobby *lobby, uint32_t room) {
    return room % lobby->shape.workers;
}

// False if there is none of that name.
bool lobby_find_room(const Lobby *lobby, const char *name, uint32_t *room);
