// A level, players, and what each presses when.
#pragma once

#include "import/levels/level_open.h"
#include "mechanics/gun.h"
#include "rules/script.h"

enum { SCENARIO_FORMAT = 1, SCENARIO_TICKS_MAX = 100000000, SCENARIO_BULLETS_MAX = 16000 };

// One entry of a player's inputs.
typedef struct {
    uint32_t tick;
    Input controls; // those that it names, over those of the entries before it
    bool sets_aim;
    bool has_hook_point, has_hook_length;
    Vec3 hook_point;
    double hook_length;
} InputEntry;

typedef struct {
    Vec3 position, velocity;
    double facing;
    bool flying;
    InputEntry *entries; // in the order of their ticks
    uint32_t entry_count;
} ScenarioPlayer;

typedef struct {
    Vec3 position, velocity;
    Weapon weapon;
} ScenarioBullet;

typedef struct {
    Ruleset *game; // NULL unless it names one
    Script mode;   // without a source unless it has one
    Level *level;
    Tuning tuning;
    uint32_t tick_rate, ticks;
    ScenarioPlayer *players;
    uint32_t player_count;
    ScenarioBullet *bullets;
    uint32_t bullet_count;
    LevelNotes notes; // with the scenario's own warnings too
} Scenario;

// `ruleset` is for one that names no game. Call scenario_free whatever the result.
bool scenario_read_file(const char *path, const Ruleset *ruleset, Scenario *scenario, Error *error);
void scenario_free(Scenario *scenario);
