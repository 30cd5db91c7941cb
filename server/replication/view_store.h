// Every entity's recent views. An entity is quantised once per snapshot and encoded once per baseline age,
// however many clients receive it.
#pragma once

#include "snapshot.h"

typedef struct {
    const uint8_t *bits;
    uint32_t bit_count;
    uint32_t epoch; // stale unless it is the store's
} Encoding;

typedef struct {
    const KindSchema *kind;
    const Entity *entity;
    EntityId id; // 0 while it is empty
    EntityId frame;
    uint64_t changed_tick;
    uint64_t comparable_tick; // views before this were of another entity, or in another frame
    int32_t *views;           // a ring by tick, in which each tick's views of all slots lie together
    size_t stride;
} ViewSlot;

typedef struct {
    Schema schema;
    uint64_t tick; // of the latest capture
    ViewSlot *slots;
    uint32_t *used_slots; // those that ever held an entity, ascending
    uint32_t used_count;
    int32_t *view_memory;
    Encoding *encodings; // by age and then by slot, since a client's baselines mostly share an age
    uint8_t *arena;
    size_t arena_size, arena_used;
    uint32_t epoch;
} ViewStore;

// NULL when out of memory.
ViewStore *view_store_create(const World *world);
void view_store_destroy(ViewStore *store);

void view_store_capture(ViewStore *store, const World *world);

// The slot's view at a captured tick, at most BASELINE_AGE_MAX ago.
int32_t *view_store_view(const ViewSlot *slot, uint64_t tick);

// Call before each client: encodings then stay valid while it takes one for every slot.
void view_store_reserve(ViewStore *store);

void view_store_encode(ViewStore *store, uint32_t index, uint32_t age, Encoding *encoding);

// What follows the header of a record of that age, which is not RECORD_GONE.
static inline const Encoding *view_store_encoding(ViewStore *store, uint32_t slot, uint32_t age) {
    Encoding *encoding = &store->encodings[(size_t)age * store->schema.slot_count + slot];
    if (encoding->epoch != store->epoch) view_store_encode(store, slot, age, encoding);
    return encoding;
}
