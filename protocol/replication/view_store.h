// Every entity's recent views. An entity is quantised once per tick and encoded once per baseline age,
// however many clients receive it. Clients that have the same snapshot share the whole list of records.
#pragma once

#include "snapshot.h"
#include "world/reserve.h"

// Each kept view and the newest may have a set of rare values of its own, and a change needs one more.
enum { VIEWS_KEPT = BASELINE_AGE_MAX + 1, LATER_SETS = VIEWS_KEPT + 1 };

typedef struct {
    const uint8_t *bits;
    uint32_t bit_count;
    uint32_t epoch; // stale unless it is the store's
} Encoding;

// The parts that every snapshot reads come first.
typedef struct {
    EntityId id; // 0 while it is empty
    EntityId frame;
    uint64_t changed_tick;
    uint64_t changes;         // bit n: it changed n ticks ago
    uint64_t comparable_tick; // views before this were of another entity, or in another frame
    uint32_t rank;            // its place among the used slots
    const KindSchema *kind;
    // A view is its frequent values, and then which set of rare ones it has. Most bodies never change, and
    // have only a newest view and a first set.
    int32_t *newest;
    uint64_t newest_since;
    int32_t *ring; // of the views before that, by tick
    int32_t *first_set;
    uint64_t sets_taken; // a bit for each that a view may have
    const Entity *entity;
    Vec3 last_position;
    uint64_t told_ticks[2]; // of a player: the last two on which thin and full snapshots alike had them
    void *later_sets[BLOCKS_FOR(LATER_SETS)];
} ViewSlot;

// The records for a client that has everything as it was some ticks ago, with the list's end.
typedef struct {
    uint64_t tick;      // that it was made for
    uint32_t bit_count; // 0 if they do not fit in a snapshot
    uint32_t record_count;
    uint8_t bits[SNAPSHOT_BYTES_MAX + sizeof(uint64_t)];
} RecordList;

typedef struct {
    const Schema *schema;
    Schema *own_schema;      // unless it was given one
    uint64_t tick;           // of the latest capture
    uint64_t controls_until; // the tick up to which players' views have their controls
    const StreamedField *controls[LAYOUT_FIELDS_MAX]; // they end with NULL
    ViewSlot *slots;
    uint32_t *used_slots;   // those that ever held an entity, ascending
    uint32_t *active_slots; // of those, all that may have changed in the last ACTIVE_TICKS_MIN ticks
    uint32_t used_count, active_count;
    uint32_t moving_count; // that changed in the latest capture
    Reserve values;
    Encoding *encodings; // by age and then by rank, since a client's baselines mostly share an age
    uint8_t *arena;
    size_t arena_size, arena_used;
    uint32_t epoch;
    uint32_t since_full; // ticks since the last on which no snapshot could be thin
    RecordList thin_list;
    RecordList lists[BASELINE_AGE_MAX]; // by age, from 1
} ViewStore;

// NULL when out of memory. It uses `shared`, which may be NULL and must outlive it, if that suits the world.
ViewStore *view_store_create(const World *world, const Schema *shared);
void view_store_destroy(ViewStore *store);

// After every step. Unless it `thins`, no list can be thin.
void view_store_capture(ViewStore *store, const World *world, bool thins);

// For a recent tick, from the slot's `comparable_tick` on.
static inline int32_t *view_frequent(const ViewSlot *slot, uint64_t tick) {
    return tick >= slot->newest_since || !slot->ring
               ? slot->newest
               : slot->ring + tick % VIEWS_KEPT * (slot->kind->frequent_count + 1);
}

static inline int32_t *view_rare(const ViewSlot *slot, const int32_t *frequent) {
    size_t set = (size_t)frequent[slot->kind->frequent_count];
    return set ? block_item(slot->later_sets, set - 1, rare_count(slot->kind) * sizeof(int32_t))
               : slot->first_set;
}

// What age a record can have, for a client that has the slot as it was at a tick. The client's baseline is
// its last sample by then, which is no older than the slot's last change by then.
static inline uint32_t view_store_age(const ViewStore *store, const ViewSlot *slot, uint64_t known_tick) {
    uint64_t age = store->tick - known_tick, kept = (UINT64_C(2) << BASELINE_AGE_MAX) - 1;
    if (!slot->id) return RECORD_GONE;
    bool usable =
        known_tick >= slot->comparable_tick && age <= BASELINE_AGE_MAX && (slot->changes & kept) >> age;
    return usable ? (uint32_t)age : RECORD_WHOLE;
}

// The age is from 1 to BASELINE_AGE_MAX.
const RecordList *view_store_list(ViewStore *store, uint32_t age);
// Only this tick's news, and of players only what a client would not guess. `since_full` must not be 0.
const RecordList *view_store_thin_list(ViewStore *store);

// Call before each client: encodings then stay valid while it takes one for every slot.
void view_store_reserve(ViewStore *store);

void view_store_encode(ViewStore *store, uint32_t index, uint32_t age, Encoding *encoding);

// What follows the header of a record of that age, which is not RECORD_GONE.
static inline const Encoding *view_store_encoding(ViewStore *store, uint32_t slot, uint32_t age) {
    Encoding *encoding = &store->encodings[(size_t)age * store->used_count + store->slots[slot].rank];
    if (encoding->epoch != store->epoch) view_store_encode(store, slot, age, encoding);
    return encoding;
}
