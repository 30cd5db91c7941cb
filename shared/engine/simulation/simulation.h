// Makes and steps a world. The server, every client and the offline tool all call this one step.
#pragma once

#include "world/world.h"

// Goes up whenever the same inputs would give other bits.
enum { SIMULATION_VERSION = 2 };

// The first of every ruleset.
extern const Mechanic PLAYER_MECHANIC;

typedef struct {
    const Level *level;   // must outlive the world
    const Tuning *tuning; // with the ruleset, which must too
    uint32_t tick_rate;
    uint32_t players;             // the most at once
    uint32_t capacity[KINDS_MAX]; // 0 leaves it to the kind, except in a mirror
    uint64_t first_tick;
    bool never_respawn;
    ScriptLog log;
    // A client's world. It starts empty, and has exactly the server's `capacity`, also of kinds that its
    // ruleset lacks. A slot has room for `size` bytes or more.
    bool mirror;
    bool stirs; // whoever fills this mirror stirs what they change, so what rests can be skipped
    uint32_t size[KINDS_MAX];
} WorldOptions;

// NULL when out of memory.
World *world_create(const WorldOptions *options);
void world_destroy(World *world);

// At one of the level's spawns. NULL when the world is full.
Player *world_add_player(World *world);
// A new life, now.
void player_respawn(World *world, Player *player);
// They arrive at rest, having let go of everything, and with the health that they had.
void player_teleport(World *world, Player *player, const Placement *placement);

// For a client: one tick, the world's, of another's player, by the controls that they were last seen to hold.
// It may be a copy. Nothing else changes.
void player_reckon(World *world, Player *player);

// Up to health.max. The dead stay dead.
void player_heal(Player *player, const Tuning *tuning, double points);

// A team that has no spawns takes those of no team. Failing that, and for no team, any will do.
Placement world_choose_spawn(const World *world, uint32_t team, uint32_t choice);

// A game's own cue, where the player is. A name is cut to EVENT_NAME_MAX.
void player_cue(World *world, const Player *player, const char *name);

// One tick, with an input for each player slot. Claims that were left to the step are filled in.
void world_step(World *world, Input *inputs);

// What a mirror makes of a kind that its ruleset lacks: it can be drawn, and its fields can be read.
extern const EntityKind FOREIGN_KIND;
