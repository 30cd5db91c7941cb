#include "mechanics/stock.h"

#include <stdio.h>
#include <stdlib.h>

static void add(Ruleset *ruleset, const Mechanic *mechanic) {
    const char *problem = ruleset_add(ruleset, mechanic);
    if (!problem) return;
    fprintf(stderr, "the mechanic \"%s\" does not fit: %s\n", mechanic->name, problem);
    abort();
}

// NOLINTBEGIN(bugprone-macro-parentheses): `mechanic` is being declared
#define ADD(mechanic)                                                                                        \
    do {                                                                                                     \
        extern const Mechanic mechanic;                                                                      \
        add(ruleset, &mechanic);                                                                             \
    } while (0)

// NOLINTEND(bugprone-macro-parentheses)

// They act in this order. A new one goes at the end.
Ruleset *stock_ruleset_create(void) {
    Ruleset *ruleset = ruleset_create();
    if (!ruleset) return NULL;
    ADD(PLAYER_MECHANIC);
    ADD(AIRCRAFT_MECHANIC);
    ADD(CRATE_MECHANIC);
    ADD(THING_MECHANIC);
    ADD(DRIVE_MECHANIC);
    ADD(ROPE_MECHANIC);
    ADD(TOW_MECHANIC);
    ADD(WALK_MECHANIC);
    ADD(VOLUMES_MECHANIC);
    ADD(ARSENAL_MECHANIC);
    ADD(GUN_MECHANIC);
    ADD(BULLET_MECHANIC);
    ADD(BOOMERANG_MECHANIC);
    ADD(BOMB_MECHANIC);
    return ruleset;
}
