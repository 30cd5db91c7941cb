// The run of a script in one of a worker's rooms, and its line to the front thread.
#pragma once

#include "common/log.h"
#include "common/messages.h"

typedef struct {
    const FrontInbox *front;
    Log *log;
    uint64_t runs; // so far
    ScriptPool pool;
} ScriptHost;

typedef struct {
    ScriptHost *post;
    const MatchSetup *setup;
    ScriptAddress address;
    char room_name[ROOM_NAME_MAX + 1];
    Rules *rules; // NULL if the script failed to start
} RoomScript;

// The setup must outlive it. `carry` is as in RulesOptions. NULL when out of memory.
RoomScript *room_script_start(ScriptHost *post, Room *room, uint32_t index, const MatchSetup *setup,
                              const char *carry);
// Takes NULL.
void room_script_stop(RoomScript *script);

// Has the front load this room's level again, for a reload that the match may survive.
void room_script_ask_to_reload(RoomScript *script);
