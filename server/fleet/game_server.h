// Keeps Agones' GameServer resource in step with the server, through a sidecar that may be late or failing.
#pragma once

#include "fleet/sidecar.h"
#include "host/log.h"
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
    bool healthy, finished;
    uint32_t players, capacity;
} Facts;

typedef struct {
    Standing standing;      // as last seen
    bool shutdown_accepted; // so SIGTERM is on its way

    Sidecar *sidecar;
    Log *log;
    char key[KEY_TEXT_SIZE];
    Facts facts;
    uint64_t now_ms, due_ms[SIDECAR_LINES], quiet_until_ms[SIDECAR_LINES];
    Standing asked_for;
    uint64_t ask_again_ms;
    bool has_counter;
    int64_t told_players, told_capacity, telling;
} GameServer;

// False when out of memory. It must then stay where it is, and be closed either way.
bool game_server_open(GameServer *resource, uint16_t port, const uint8_t key[KEY_BYTES], Log *log);
void game_server_close(GameServer *resource);

// Many times a second.
void game_server_update(GameServer *resource, Facts facts, uint64_t now_ms);
