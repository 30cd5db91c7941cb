// The client's copy of what the server has streamed: each entity's recent views, by tick.
//
// A record is a change from a baseline: that entity as it was some ticks ago, at a tick which this client has
// acknowledged. Snapshots are lost and overtaken, so any recent sample may be named, and all are kept in a
// ring. The same samples are what the view blends between.
#pragma once

#include "reckoning.h"
#include "snapshot.h"

enum {
    // A snapshot overtaken by more than this many ticks is dropped, since its baselines may be gone.
    REORDER_TICKS_MAX = 15,
    SAMPLES_KEPT = BASELINE_AGE_MAX + REORDER_TICKS_MAX + 1,
    // A body is taken to have left its rest at most this many snapshots before the first that shows it.
    REST_END_SNAPSHOTS = 3,
    SLOTS_PER_PAGE = 64,
};

typedef struct {
    uint64_t tick; // 0 for none
    EntityId id;   // 0 if the slot was empty then
    uint8_t rare;  // which of its slot's sets of rare values it has
    bool sparse;   // it was left out of the snapshot before, for being far away in a crowd
    bool is_guess; // so it is no baseline
    int32_t frequent[];
} Sample;

typedef struct {
    uint64_t newest_tick;   // 0 if nothing was ever there
    uint64_t told_ticks[2]; // of its last two records, the newer first
    // Samples share sets of rare values, so most never touch them. There is one more set than samples.
    int32_t *rare_sets;
    uint64_t sets_taken; // a bit for each that a sample may have
    uint8_t latest_set;  // of the record that came last
} ReplicaSlot;

// Neighbouring slots of one kind. Its samples are a ring by tick, in which each tick's lie together, so that
// a snapshot is read from one run of memory into another.
typedef struct {
    ReplicaSlot slots[SLOTS_PER_PAGE];
    uint64_t first_ticks[SLOTS_PER_PAGE];
    uint8_t samples[];
} ReplicaPage;

typedef struct {
    uint32_t used; // one past the highest index seen
    uint32_t sample_size;
    ReplicaPage **pages; // each allocated when it is first used
    uint64_t *news;      // for each page, a bit for each slot that has had a record. Its reader clears them.
} ReplicaKind;

typedef struct {
    const Schema *schema;
    World *world;           // for its level and kinds, and to reckon in
    Reckoning **reckonings; // by player index; each made when it is first needed
    double carried_seconds; // how far the view is being held ahead of the snapshots
    uint32_t player_traits; // that any has been seen to have
    uint32_t snapshot_rate;
    bool in_crowd, has_guesses;
    uint32_t usual_age;   // of baselines, lately
    uint64_t newest_tick; // of any snapshot
    size_t bytes_held;
    ReplicaKind kinds[KINDS_MAX];
} Replica;

// False when out of memory; replica_free is safe either way.
bool replica_init(Replica *replica, const Schema *schema, World *world, uint32_t snapshot_rate);
void replica_free(Replica *replica);

// Reads a snapshot's records, and returns how many there were.
uint32_t replica_read(Replica *replica, Stream *stream, uint64_t tick);
// After the records of the newest snapshot. It gives the players who were left out of a thin one a sample.
void replica_guess(Replica *replica, bool is_thin);

// What a snapshot for that tick will most likely read and write.
void replica_prefetch(const Replica *replica, uint64_t tick);

// 0 if nothing was ever there. Any index is safe.
static inline uint64_t replica_newest_tick(const Replica *replica, uint32_t kind, uint32_t index) {
    const ReplicaPage *page =
        index < replica->kinds[kind].used ? replica->kinds[kind].pages[index / SLOTS_PER_PAGE] : NULL;
    return page ? page->slots[index % SLOTS_PER_PAGE].newest_tick : 0;
}

// Where a tick's sample is, if the slot has one. Something must have been in the slot.
static inline Sample *replica_place(const Replica *replica, uint32_t kind, uint32_t index, uint64_t tick) {
    const ReplicaKind *store = &replica->kinds[kind];
    size_t place = (size_t)(tick % SAMPLES_KEPT) * SLOTS_PER_PAGE + index % SLOTS_PER_PAGE;
    return (Sample *)(store->pages[index / SLOTS_PER_PAGE]->samples + place * store->sample_size);
}

// NULL if nothing was ever there.
const Sample *replica_newest(const Replica *replica, uint32_t kind, uint32_t index);

// These two take a sample that is not empty. The second fills the first `size` bytes of an entity.
const int32_t *replica_rare(const Replica *replica, const Sample *sample);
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
