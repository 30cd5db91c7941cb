// Makes and steps a world. The server, every client and the offline tool all call this one step.
#pragma once

#include "world/player.h"
#include "world/world.h"

// Goes up whenever the same inputs would give other bits.
enum { SIMULATION_VERSION = 2 };

typedef struct {
    const Level *level; // must outlive the world
    const Tuning *tuning;
    uint32_t tick_rate;
    uint32_t players;              // the most at once
    uint32_t capacity[KIND_COUNT]; // 0 leaves it to the kind, except in a mirror
    uint64_t first_tick;
    bool never_respawn;
    bool mirror; // a client's world: it starts empty, and has exactly the server's `capacity`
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

// One tick, with an input for each player slot.
void world_step(World *world, const Input *inputs);

// The same in two halves. Between them the world is as a hook claim will be judged against it, and the
// claims in `inputs` may still be filled in.
void world_step_begin(World *world, const Input *inputs);
void world_step_finish(World *world);
