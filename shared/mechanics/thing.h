// What a game declares with thing(): pickups, flags, turrets, barrels. Each declaration is one of this
// mechanic's sorts, and its state is a part of every thing.
//
// A thing is asleep unless it is falling, so every client's copy is exact, and it costs no bytes or time.
#pragma once

#include "world/world.h"

enum { KIND_THING = 7, THINGS_PLACED_MAX = 4096, THINGS_SPARE = 512 };

#define THING_STATE_MAX 2e6 // either way, since it is streamed in thousandths

typedef struct {
    Vec3 size;
    double health;       // 0 if shots do not hurt it
    double respawn_time; // 0 if it stays away
    bool solid, hookable, loose;
} ThingSort;

typedef struct {
    Entity entity; // it is hidden while it is away
    double health;
    uint32_t returns, expires; // the low halves of ticks; 0 for never
    uint16_t placement;        // 1 more than its place among the level's entities, or 0
    uint16_t uses;             // tells its events apart
    uint16_t still_ticks;
    uint8_t sort;
    Vec3 last_seen; // while it is carried, since its carrier may leave
} Thing;

// What the members of the Order hold.
typedef enum {
    THING_MOVE,    // vector: position; number: yaw
    THING_PRESENT, // number: whether it is
    THING_ATTACH,  // other: the player; vector: where on them
    THING_THROW,   // vector: velocity
    THING_FIRE,    // target: weapon; vector: direction; other: who is credited
} ThingVerb;

extern const EventType EVENT_THING_TAKEN, EVENT_THING_DESTROYED, EVENT_THING_DROPPED;
extern const Mechanic THING_MECHANIC;

// NULL if state from outside names none.
static inline const Installed *thing_sort(const World *world, const Thing *thing) {
    return mechanic_sort(world->ruleset, &THING_MECHANIC, thing->sort);
}

// NULL unless the level placed it.
const Placement *thing_placement(const Level *level, const Thing *thing);

typedef void ThingVisitor(void *context, Thing *thing);

// After the player's move: those that are there, and that the move has touched.
void things_visit_touched(World *world, const Player *player, ThingVisitor *visit, void *context);
// It goes away.
void thing_take(World *world, Thing *thing, const Player *taker);
