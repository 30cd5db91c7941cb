// A small world of boxes with players in it, stepped by hand.
#pragma once

#include "collision/mover.h"
#include "mechanics/boomerang.h"
#include "simulation/simulation.h"
#include "support/oracle.h"
#include "support/stock.h"
#include "world/frame.h"
#include "world/ruleset.h"

enum { ARENA_PLAYERS_MAX = 4, ARENA_EVENTS_MAX = 4096 };

// Zero it, add to the level, then start it.
typedef struct {
    LevelSource source;
    const Ruleset *ruleset; // NULL for the stock one
    Level *level;
    World *world; // its tuning may be changed at any time
    Input inputs[ARENA_PLAYERS_MAX];
    Event events[ARENA_EVENTS_MAX]; // the first of them, since the start
    uint32_t event_count;
} Arena;

SolidBox *source_add_box(LevelSource *source, Vec3 position, Vec3 size);
void source_add_face(LevelSource *source, Vec3 a, Vec3 b, Vec3 c);
// 400 m across, with its top at y = 0.
void source_add_floor(LevelSource *source);
// It stands still until it is given a spin, or a path with source_set_path.
PlatformSource *source_add_platform(LevelSource *source, Vec3 position, Vec3 size);
void source_set_path(PlatformSource *platform, Vec3 end, double speed);
// With no kind, it is a spawn.
void source_place(LevelSource *source, const char *kind, Vec3 position, double yaw, double size);
Placement *source_place_thing(LevelSource *source, const char *sort, Vec3 position);
Level *source_build(LevelSource *source);

// Nobody respawns until `world->respawns` is set.
void arena_start(Arena *arena, uint32_t tick_rate);
void arena_free(Arena *arena);

// Between two steps, as a mode would.
Crate *crate_spawn(World *world, const Placement *placement);
void crate_remove(World *world, const Crate *crate);

Player *arena_add_player(Arena *arena, Vec3 position);
Input *arena_input(Arena *arena, const Player *player);

// Presses and holds, from the next step on.
void arena_press(Arena *arena, const Player *player, uint32_t buttons);
// Aims at the point, and presses that hand's hook with an honest claim on it.
void arena_hook(Arena *arena, const Player *player, uint32_t hand, Vec3 point);

void arena_step(Arena *arena, uint32_t ticks);

Vec3 arena_position(const Arena *arena, const Entity *entity);
Vec3 arena_velocity(const Arena *arena, const Entity *entity);
// NULL while the player has it in hand.
const Boomerang *arena_boomerang(const Arena *arena, const Player *thrower);
uint32_t arena_count_events(const Arena *arena, const EventType *type);
// NULL if there was none.
const Event *arena_last_event(const Arena *arena, const EventType *type);

// The centre of a player who rests on a floor at y = 0.
#define STANDING_HEIGHT (PLAYER_HEIGHT / 2 + MOVER_SKIN)

// Adds a player with their feet at a point, and steps until they stand.
Player *arena_stand_player(Arena *arena, Vec3 feet);
// Aims along a direction in the world, and pushes the stick forward by its length.
void arena_walk(Arena *arena, const Player *player, Vec3 direction);
// Between a player and a box-shaped platform or a crate, by the oracle's geometry.
double arena_platform_gap(const Arena *arena, const Player *player, uint32_t platform);
double arena_crate_gap(const Arena *arena, const Player *player, const Entity *crate);
