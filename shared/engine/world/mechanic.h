// What a mechanic tells the simulation about itself. Every member is optional but the name.
#pragma once

#include "world/player.h"
#include "world/world.h"

// Passes down a player's abilities in one tick. An earlier ability may narrow what the later ones see.
typedef struct {
    Input input;
    bool carried; // something else moves the player, who does not walk, fall or collide
    bool guided;  // the player walks at `guided_velocity`, and does not turn
    Vec3 guided_velocity;
    double reel_rates[HANDS]; // how fast each rope's length is changing
} Intent;

typedef struct {
    const char *name;
    const TuningKey *tuning;
    const EntityKind *entity_kind;
    const Field *player_fields;
    // Runs for each player in each tick.
    void (*ability)(World *world, Player *player, Intent *intent);
    // Puts its part of a player in order for a new life. Whatever the player held is let go.
    void (*restart)(World *world, Player *player);
} Mechanic;

// Drops every control but the aim.
static inline void intent_disarm(Intent *intent) {
    intent->input = (Input){.aim = intent->input.aim};
}
