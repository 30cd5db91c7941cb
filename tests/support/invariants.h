// What must hold in any match, on every tick. Each returns false, with the reason, when it does not.
#pragma once

#include "support/fake_match.h"

#include "base/error.h"
#include "support/stock.h"

// State is finite, and nobody is inside geometry.
bool bodies_are_sound(const World *world, Error *error);
// The same, and no rope is overlong.
bool world_is_sound(const World *world, Error *error);

// Whatever the client last heard of each entity is what the server had at that tick. With `complete`, it
// has also heard of every change that is more than half a second old.
bool view_matches_server(const Guest *guest, bool complete, uint64_t *compared, Error *error);

enum { EVENT_LOG_SIZE = 256 };

typedef struct {
    Event events[EVENT_LOG_SIZE];
    double times[EVENT_LOG_SIZE], trusted_from;
    uint64_t upsets;
    uint64_t tick; // the newest that was predicted, when last looked at
    uint32_t checksum;
    uint64_t count;
    EntityId player;
} EventLog;

// Takes the client's events, none of which may be among the recent ones in the log.
bool events_come_once(Guest *guest, EventLog *log, Error *error);
