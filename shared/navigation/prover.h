// Trying a link in the real simulation, with one player alone in the level.
#pragma once

#include "navigation/navigation.h"

typedef struct {
    const Terrain *terrain;
    Navigation *navigation;
    World *world;
    Player *player;
    uint64_t ticks; // simulated so far
    uint32_t link_capacity;
    bool is_out_of_memory;

    // Counts by key, so that like links are not tried twice.
    uint64_t *keys;
    uint8_t *counts;
    uint32_t key_count;
} Prover;

// prover_close is safe either way.
bool prover_open(Prover *prover, Navigation *navigation, const Terrain *terrain);
void prover_close(Prover *prover);

// Work is bounded in ticks and not in time, so that a level always gets the same links.
static inline bool prover_has_time(const Prover *prover, uint64_t last_tick) {
    return prover->ticks < last_tick && !prover->is_out_of_memory && !terrain_is_cancelled(prover->terrain);
}

// Where a ride's platform is sent, as shares of its course. For one that moves by itself, the tick to start
// on.
typedef struct {
    double board, alight;
    uint64_t tick;
} Timetable;

// `link->seconds` is how long to allow, and becomes how long it took. `timetable` is NULL but for a ride.
bool prover_try(Prover *prover, NavLink *link, const Timetable *timetable);
// For a pad: where one comes down who does not steer, and how high they went.
bool prover_throw(Prover *prover, const NavLink *link, Vec3 *landing, double *apex);
void prover_keep(Prover *prover, const NavLink *link);

// It starts at 0.
uint8_t *prover_count(Prover *prover, uint64_t key);
// For the islands of its ends, and the cubes of those sizes that they lie in. A size of 0 is anywhere.
uint64_t link_key(const Navigation *navigation, const NavLink *link, double from_size, double to_size);

static inline bool link_changes_island(const Navigation *navigation, const NavLink *link) {
    return navigation->polygons[link->from.polygon].island != navigation->polygons[link->to.polygon].island;
}
