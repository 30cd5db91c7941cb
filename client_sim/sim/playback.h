// Steps a scenario through the real simulation.
#pragma once

#include "sim/scenario.h"
#include "simulation/simulation.h"

typedef struct {
    const Scenario *scenario; // must outlive the playback
    World *world;             // its players have their indices in the scenario
    Input *inputs;
    uint32_t *next_entries;
    uint32_t ticks_done;
} Playback;

// False when out of memory; playback_free is safe either way.
bool playback_start(Playback *playback, const Scenario *scenario);
// False, doing nothing, once the scenario is over.
bool playback_step(Playback *playback);
void playback_free(Playback *playback);

// As it is now. A bullet or a boomerang stores only its launch.
Entity playback_entity(const Playback *playback, const Entity *entity);

static inline Player *playback_player(const Playback *playback, uint32_t index) {
    return (Player *)world_slot(playback->world, KIND_PLAYER, index);
}
