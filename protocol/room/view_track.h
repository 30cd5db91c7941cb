// The views in a replay. They are a snapshot's records for a client that loses nothing and has room for all.
#pragma once

#include "replay/records.h"
#include "replication/view_store.h"

typedef struct {
    uint64_t tick; // of its last record
    bool occupied;
} TrackedSlot;

typedef struct {
    TrackedSlot *slots; // one for each of the schema's, zeroed at first
    uint64_t tick, whole_tick;
} ViewTrack;

// Writes the store's latest capture, if a record is due.
void view_track_write(ViewTrack *track, ViewStore *store, uint32_t tick_rate, ReplayBuffer *buffer);

// How many records a second that comes to.
uint32_t view_track_rate(uint32_t tick_rate);
