// The bots of one thread on one level, and what they share: its ways, one search, and one run of bot.lua.
#pragma once

#include "bots/bot_script.h"
#include "navigation/navigation_cache.h"

// The pointers must outlive the crew.
typedef struct {
    NavigationOrder *order;
    const char *folder; // for navigation_poll
    bool waits; // for the navigation, so that a test repeats. Otherwise bots go by feel until it is ready
    const Script *script; // NULL, or one without a source, for none
    ScriptLog log;
} CrewOptions;

// With only its options set, it is ready. It must stay where it is.
typedef struct {
    CrewOptions options;
    Planner planner;
    BotScript *script;
    bool has_started;
} Crew;

// One step of that player, who is the brain's.
Input crew_drive(Crew *crew, Brain *brain, const Senses *senses, const World *world, const Player *player,
                 double seconds);
// Before a brain goes, or is started again.
void crew_dismiss(Crew *crew, Brain *brain);
// Every brain must have been dismissed.
void crew_free(Crew *crew);
