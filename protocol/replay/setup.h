// How a replay begins: its setup, and then its level. Both are needed to watch it and to verify it.
#pragma once

#include "protocol.h"
#include "replay/records.h"
#include "schema.h"

enum { REPLAY_RELEASE_MAX = 31, REPLAY_SETUP_BYTES_MAX = SERVER_MESSAGE_BYTES_MAX };

typedef struct {
    uint32_t format;                      // of its file
    char release[REPLAY_RELEASE_MAX + 1]; // of the server that recorded it
    char room[ROOM_NAME_MAX + 1];
    uint64_t unix_time; // at the first tick
    uint32_t simulation_version;
    uint32_t tick_rate, view_rate;
    uint64_t first_tick;
    Tuning tuning;
} ReplaySetup;

void replay_setup_serialize(Stream *stream, const Ruleset *ruleset, ReplaySetup *setup, Schema *schema);

// It points into the bytes that it was opened from.
typedef struct {
    ReplaySetup setup;
    const uint8_t *level;
    uint32_t level_size;
    ReplayCursor start; // after the level
    uint64_t last_tick;
    bool finished; // it has its end record
} Replay;

// The source of the game that it was played with, or NULL. Verifying needs that game's ruleset, and watching
// does not.
const uint8_t *replay_game(const uint8_t *bytes, size_t size, size_t *source_size);

// The bytes are not trusted. NULL, or what is wrong with them.
const char *replay_open(Replay *replay, Schema *schema, const Ruleset *ruleset, const uint8_t *bytes,
                        size_t size);

static inline double replay_seconds_at(const Replay *replay, uint64_t tick) {
    return (double)(tick - replay->setup.first_tick) / replay->setup.tick_rate;
}
