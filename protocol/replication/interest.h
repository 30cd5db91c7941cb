// What a client is told of, and how often. While a snapshot has room for all that moves, that is everything.
// In a crowd it is what is near, and the further the less often.
#pragma once

#include "replication/view_store.h"
#include "world/player.h"

enum { GRID_SIDE = 64, GRID_CELLS = GRID_SIDE * GRID_SIDE }; // they wrap around

typedef struct {
    float x, y, z;
    uint32_t slot : 31, is_moving : 1;
} Spot;

// A spot within a client's reach.
typedef struct {
    float squared_metres;
    uint32_t slot : 31, is_moving : 1;
} Sighting;

// Sets of slots have a bit for each.
static inline void slot_set_add(uint64_t *set, uint32_t slot) {
    set[slot / 64] |= UINT64_C(1) << slot % 64;
}

static inline bool slot_set_has(const uint64_t *set, uint32_t slot) {
    return set[slot / 64] >> slot % 64 & 1;
}

typedef struct {
    const World *world;
    const ViewStore *store;
    uint32_t words; // in a set of slots
    uint64_t crowded_until_tick;

    // Where everything is, and in a crowd the same by cell. They are made on the ticks that need them.
    uint64_t list_tick, grid_tick;
    uint32_t spot_count;
    Spot *unsorted, *spots;
    uint32_t *cell_starts; // with one more for the end

    // Of the client that was looked at last.
    Sighting *sightings;
    uint64_t *in_view, *on_turn;
    float *weights; // by slot, of those on turn: the priority that a tick of waiting brings

    uint32_t essential_count;
    const Field *essentials[LAYOUT_FIELDS_MAX]; // of a player
} Interest;

typedef struct {
    const Player *player; // NULL for a free camera
    Vec3 position;
} Viewpoint;

// How far one client sees in a crowd. Zeroed, it is new.
typedef struct {
    float radius;
    uint32_t snapshots;
} Horizon;

// NULL when out of memory.
Interest *interest_create(const World *world, const ViewStore *store);
void interest_destroy(Interest *interest);

// After each capture.
void interest_update(Interest *interest);

static inline bool interest_is_crowded(const Interest *interest) {
    return interest->store->tick < interest->crowded_until_tick;
}

// Fills the sets and the weights. What the client has `held` stays in view a little further out.
void interest_look(Interest *interest, const Viewpoint *viewpoint, Horizon *horizon, const uint64_t *held,
                   uint32_t snapshot_rate);
