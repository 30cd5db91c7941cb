// Steps a scenario through the real simulation.
#pragma once

#include "sim/local_mode.h"
#include "sim/scenario.h"
#include "simulation/simulation.h"

// It must stay where it is.
typedef struct {
    const Scenario *scenario; // must outlive the playback
    World *world;             // its players have their indices in the scenario
    Input *inputs;
    uint32_t *next_entries;
    uint32_t ticks_done;
    ScriptLog log;
    Event *events; // of the latest tick, with those that the mode caused
    uint32_t event_count;

    // A mode needs a room, whose world it then is.
    Room *room;
    LocalMode mode;
    Script script;
} Playback;

// `log` is for the game's and the mode's lines. playback_free is safe either way.
bool playback_start(Playback *playback, const Scenario *scenario, ScriptLog log, Error *error);
// False, doing nothing, once the scenario is over.
bool playback_step(Playback *playback);
void playback_free(Playback *playback);

// As it is now. A bullet or a boomerang stores only its launch.
Entity playback_entity(const Playback *playback, const Entity *entity);

static inline Player *playback_player(const Playback *playback, uint32_t index) {
    return (Player *)world_slot(playback->world, KIND_PLAYER, index);
}
