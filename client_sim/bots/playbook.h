// How a client's bot plays a game: with the same brain as a server's own. Like the cheats, this looks inside
// the client, for the world that it predicts.
#pragma once

#include "bots/crew.h"
#include "grapnel.h"

typedef struct LevelCrew LevelCrew;

// What the bots of one thread share. It must outlive them. Zeroed but for the skill, it has no script.
typedef struct {
    double skill;
    const Script *script;
    ScriptLog log;
    bool waits; // as in CrewOptions
    LevelCrew *crews;
} Playbook;

// Zeroed but for its first three, it is ready. It must stay where it is.
typedef struct {
    Playbook *playbook;
    gn_client *client;
    uint64_t seed;
    LevelCrew *crew;
    uint64_t tick; // of its last input
    gn_controls controls;
    Brain brain;
} Autopilot;

// Whether there is a game to play: a script, teams, or a point named "goal".
bool autopilot_has_game(const Autopilot *pilot);
// The client must have a player.
gn_controls autopilot_steer(Autopilot *pilot);
// When the level changes, and before the client goes.
void autopilot_rest(Autopilot *pilot);
