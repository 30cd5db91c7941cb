// Getting one player to a goal: asking for a route, following it, and recovering when that goes wrong.
#pragma once

#include "math/hash.h"
#include "navigation/search.h"
#include "navigation/traversal.h"

typedef struct Traveller Traveller;

// What the travellers of one thread share. They search one at a time, and each brings a little time to that
// on each tick, so no tick pays for a whole search.
typedef struct {
    const Navigation *navigation; // NULL while there is none, and they go by feel
    NavSearch *search;
    const Traveller *searcher;
    uint32_t budget;
} Planner;

// Zeroed, it is at rest. It must stay where it is, and be stopped before it goes.
struct Traveller {
    Random random;
    uint32_t taste;
    Vec3 goal; // that the route, or the search under way, is for
    bool wants_route;
    double clock, may_plan_at, check_at, forgive_at;
    uint32_t next;  // of the route's points
    Vec3 leg_start; // the one before it
    Traversal traversal;

    // When it makes no headway.
    double best_distance, headway_at, sidestep_until;
    Vec3 sidestep;
    uint32_t strikes, shunned_count;
    Shunned shunned;

    NavRoute route;
};

// For one step of that many seconds. The goal is a point for the player's centre to be near.
Steering traveller_step(Traveller *traveller, Planner *planner, const Stance *stance, Vec3 goal,
                        double seconds);
// It has no goal now, or has been put somewhere else.
void traveller_stop(Traveller *traveller, Planner *planner);

// It has got as near as its route leads.
static inline bool traveller_has_arrived(const Traveller *traveller) {
    return traveller->route.count && traveller->next == traveller->route.count && !traveller->wants_route;
}

// How far it is about to walk in a straight line, over the mesh.
double traveller_straight_ahead(const Traveller *traveller, const Stance *stance);
// Whether walking that far from there keeps one on the ground.
bool planner_is_safe(const Planner *planner, const Stance *stance, Vec3 offset);
