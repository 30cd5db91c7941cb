// The client's copy of what the server has streamed: each entity's recent views, by tick.
#pragma once

#include "snapshot.h"

enum {
    // A snapshot overtaken by more than this many ticks is dropped, since its baselines may be gone.
    REORDER_TICKS_MAX = 15,
    SAMPLES_KEPT = BASELINE_AGE_MAX + REORDER_TICKS_MAX + 1,
    // A body is taken to have left its rest at most this many snapshots before the first that shows it.
    REST_END_SNAPSHOTS = 3,
};

typedef struct {
    uint64_t tick; // 0 for none
    EntityId id;   // 0 if the slot was empty then
    int32_t view[];
} Sample;

typedef struct {
    uint8_t *samples; // a ring by tick, allocated when the slot is first used
    uint64_t first_tick, newest_tick;
} ReplicaSlot;

typedef struct {
    const Schema *schema;
    const World *world; // for its level and kinds
    uint32_t snapshot_rate;
    ReplicaSlot *slots;
    uint32_t used[KINDS_MAX]; // for each kind, one past the highest index seen
    size_t bytes_held;
    uint64_t newest_tick; // of any snapshot
} Replica;

// False when out of memory; replica_free is safe either way.
bool replica_init(Replica *replica, const Schema *schema, const World *world, uint32_t snapshot_rate);
void replica_free(Replica *replica);

// Reads a snapshot's records, and returns how many there were.
uint32_t replica_read(Replica *replica, Stream *stream, uint64_t tick);

// The index must be under `used`.
static inline const ReplicaSlot *replica_slot(const Replica *replica, uint32_t kind, uint32_t index) {
    return &replica->slots[replica->schema->kinds[kind].first_slot + index];
}

// NULL if nothing was ever there.
const Sample *replica_newest(const Replica *replica, uint32_t kind, uint32_t index);

// Fills the first `size` bytes of an entity from a sample that is not empty.
void replica_unpack(const Replica *replica, const Sample *sample, Entity *entity, size_t size);

// Whatever was in the slot at that time: blended between two samples, or carried a little past the last.
// `later`, if not NULL, gets the sample after and how far toward it the time is.
typedef struct {
    const Sample *sample;
    double share;
} Later;

bool replica_at(const Replica *replica, uint32_t kind, uint32_t index, double time, Entity *entity,
                size_t size, Later *later);

// For the prediction's World, which then sees others as they are drawn.
Past replica_past(const Replica *replica);
