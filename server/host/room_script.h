// The run of a script in one of a worker's rooms, and its line to the front thread.
#pragma once

#include "host/letters.h"
#include "host/log.h"

typedef struct {
    const Front *front;
    Log *log;
    uint64_t runs; // so far
    ScriptPool pool;
} ScriptPost;

typedef struct {
    ScriptPost *post;
    const Stage *stage;
    ScriptAddress address;
    char room_name[ROOM_NAME_MAX + 1];
    Rules *rules; // NULL if the script failed to start
} RoomScript;

// The stage must outlive it. `carry` is as in RulesOptions. NULL when out of memory.
RoomScript *room_script_start(ScriptPost *post, Room *room, uint32_t index, const Stage *stage,
                              const char *carry);
// Takes NULL.
void room_script_stop(RoomScript *script);

// Has the front load this room's level again, for a reload that the match may survive.
void room_script_ask_to_reload(RoomScript *script);
