// A whole match with everything going wrong at once, all from one seed: its level, game, rates and tuning;
// joins, leaves, cheats and spectators; new levels, reloads and tuning; writes that fail; and links that
// delay, drop, duplicate, reorder and stall.
#pragma once

#include "base/error.h"
#include "grapnel.h"

typedef struct {
    double player_seconds;
    uint64_t events, resumes, level_changes, games, replays_verified, views_compared;
    uint64_t world_hash; // of the server's world after every tick
    Error failure;       // empty if every invariant held; otherwise it names the seed and the tick
} ChaosReport;

ChaosReport chaos_run(uint64_t seed, double seconds);
