// Decides who gets in, and to which room. It belongs to the front thread, and has no socket or clock.
#pragma once

#include "lobby/address_rules.h"
#include "lobby/caller.h"
#include "lobby/roster.h"
#include "store/store.h"

enum { ROOMS_MAX = 1024, THREADS_MAX = 64 };

// What a reload may change.
typedef struct {
    const char *password; // empty for none
    bool require_token, has_token_key;
    uint8_t token_key[KEY_BYTES]; // a backend's; the server's own key is good too
    AddressRules addresses;
} AdmissionRules;

// Room n is on worker n modulo `workers`, and its name is n + 1.
typedef struct {
    uint32_t rooms, workers;
    Occupancy room_size;
} LobbyShape;

typedef struct {
    LobbyShape shape;
    const AdmissionRules *rules;
    const uint8_t *server_key;
    Store *store;
    bool draining;
    bool overloaded[THREADS_MAX]; // by worker
    MemberRoster roster;
    RateTable guesses, relayed_connects;
} Lobby;

typedef struct {
    double steady;
    int64_t unix_seconds;
} Now;

typedef enum { VERDICT_REFUSE, VERDICT_REDIRECT, VERDICT_ADMIT, VERDICT_RESUME } VerdictType;

typedef struct {
    VerdictType type;
    CloseReason refusal;
    uint32_t room, member;
} Verdict;

// The pointers are borrowed. NULL when out of memory.
Lobby *lobby_create(LobbyShape shape, const AdmissionRules *rules, const uint8_t *server_key, Store *store);
void lobby_destroy(Lobby *lobby);

// Admitting adds a member to the roster, and spends its token.
Verdict lobby_judge(Lobby *lobby, const Caller *caller, Now now);

static inline uint32_t lobby_worker_of(const Lobby *lobby, uint32_t room) {
    return room % lobby->shape.workers;
}

// False if there is none of that name.
bool lobby_find_room(const Lobby *lobby, const char *name, uint32_t *room);
void lobby_room_name(uint32_t room, char name[ROOM_NAME_MAX + 1]);
