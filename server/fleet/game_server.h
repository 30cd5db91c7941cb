// Keeps Agones' GameServer resource in step with the server, through a sidecar that may be late or failing.
#pragma once

#include "common/log.h"
#include "fleet/sidecar.h"
#include "transport/signing_key.h"

typedef enum {
    STANDING_STARTING,
    STANDING_REQUESTED,
    STANDING_READY,
    STANDING_ALLOCATED,
    STANDING_ENDED,
} Standing;

// What Agones should come to know.
typedef struct {
    bool healthy, draining, finished;
    uint32_t players, capacity;
    uint64_t arrivals; // of players, since the start
} Facts;

typedef struct {
    // As last seen.
    Standing standing;
    uint64_t looks;
    bool has_free_places;       // an allocator may think so
    bool has_shut_down;         // an exit would no longer be taken for a crash
    uint64_t allocated_ms;      // the latest time
    uint64_t arrivals_expected; // one for each allocation

    Sidecar *sidecar;
    Log *log;
    char key[KEY_TEXT_SIZE];
    Facts facts;
    uint64_t now_ms, due_ms[SIDECAR_LINES], quiet_until_ms[SIDECAR_LINES];
    Standing asked_for;
    uint64_t ask_again_ms;
    bool shutdown_accepted;
    char last_allocated[64];
    uint64_t arrivals_at_look;
} GameServer;

// False when out of memory. It must then stay where it is, and be closed either way.
bool game_server_open(GameServer *resource, uint16_t port, const uint8_t key[KEY_BYTES], Log *log);
void game_server_close(GameServer *resource);

// Many times a second.
void game_server_update(GameServer *resource, Facts facts, uint64_t now_ms);
