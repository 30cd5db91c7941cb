// The rooms of one worker. A room exists only while someone has a place in it, so an empty one costs nothing.
#pragma once

#include "common/messages.h"
#include "net/link.h"

typedef struct RoomSet RoomSet;

typedef struct {
    void *context;
    void (*notice)(void *context, const Notice *notice);
    const FrontInbox *front; // for what scripts ask
    Log *log;
    ReplaySink replays; // all zero for none
    Downloads *downloads;
    const char *navigation_folder; // may be NULL
} RoomSetHost;

// It holds the setup. NULL when out of memory.
RoomSet *room_set_create(uint32_t rooms, MatchSetup *setup, RoomSetHost host);
// Closes every link.
void room_set_destroy(RoomSet *set);

// NULL if it is empty.
Room *room_set_find(const RoomSet *set, uint32_t index);
// Makes it if it is empty. NULL when out of memory.
Room *room_set_open(RoomSet *set, uint32_t index);

// First in each tick, since messages can make scripts run.
void room_set_begin_tick(RoomSet *set);
// `halvings` is for room_shed_load.
void room_set_tick(RoomSet *set, uint32_t halvings);

// Matches start again if `restart` is set, or if they cannot go on under the new setup. That waits for the
// end of each room's script.
void room_set_change_setup(RoomSet *set, MatchSetup *setup, bool restart);
// The same for one room, whose script asked for it. The room keeps that level until the server's changes.
void room_set_change_room_setup(RoomSet *set, ScriptAddress asker, MatchSetup *setup, bool restart);
// Until the next change of setup.
void room_set_show_problem(RoomSet *set, const char *text);
void room_set_say(RoomSet *set, const char *text);

// NULL if that run has ended.
Rules *room_set_find_rules(const RoomSet *set, ScriptAddress address);
// `index` may be EVERY_ROOM.
void room_set_tell_scripts(RoomSet *set, uint32_t index, const char *name, const char *json);
// For good. It may take some ticks. In a hurry, it waits less for answers, and scripts may take whole ticks.
void room_set_stop_scripts(RoomSet *set, bool hurry);
bool room_set_has_scripts(const RoomSet *set);
ScriptCounts room_set_script_counts(const RoomSet *set);

// With the totals of rooms that are gone.
RoomStats room_set_stats(const RoomSet *set);
// `reports` has room for every place. Returns how many are taken.
uint32_t room_set_report(const RoomSet *set, SeatReport *reports);
