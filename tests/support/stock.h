// The stock ruleset, and short ways to the mechanics' parts of a player and of a level.
#pragma once

#include "mechanics/aircraft.h"
#include "mechanics/bomb.h"
#include "mechanics/boomerang.h"
#include "mechanics/crate.h"
#include "mechanics/gun.h"
#include "mechanics/rope.h"
#include "mechanics/stock.h"
#include "mechanics/volumes.h"
#include "mechanics/walk.h"

// It lasts as long as the program.
const Ruleset *stock_ruleset(void);

static inline Tuning stock_tuning(void) {
    return tuning_default(stock_ruleset());
}

// A stock mechanic's part lies in the same place whatever is added after it.
static inline Rope *ropes_of(const Player *player) {
    return mechanic_part(stock_ruleset(), &ROPE_MECHANIC, player);
}

static inline Walker *walker_of(const Player *player) {
    return mechanic_part(stock_ruleset(), &WALK_MECHANIC, player);
}

static inline Grip *grip_of(const Player *player) {
    return mechanic_part(stock_ruleset(), &CRATE_MECHANIC, player);
}

static inline Gunner *gunner_of(const Player *player) {
    return mechanic_part(stock_ruleset(), &GUN_MECHANIC, player);
}

static inline Thrower *thrower_of(const Player *player) {
    return mechanic_part(stock_ruleset(), &BOOMERANG_MECHANIC, player);
}

// For counting events in an array of EVENT_TYPES_MAX.
static inline uint32_t event_index(const EventType *type) {
    uint32_t index = 0;
    while (stock_ruleset()->events[index] != type)
        index++;
    return index;
}
