// The match of one of a studio's tests: a room, its mode and its clients. It keeps what happens in Lua's
// lists.
#pragma once

#include "bots/room_crew.h"
#include "common/match_setup.h"
#include "fake/match.h"
#include "sim/local_mode.h"

// Keys in the registry, of lists.
#define TESTERS "testers"
#define SERVER_EVENTS "server events"
#define EMITTED "emitted"

// Its user value is the list of its client's events.
typedef struct {
    Guest *guest; // NULL once they have left
    uint32_t taps;
    uint64_t tapped_at; // in the client's ticks
    gn_stats settled;
} Tester;

// It must stay where it is.
typedef struct {
    lua_State *lua;
    const Config *config;
    MatchSetup *setup;
    FakeMatch *match; // NULL between tests
    LocalMode mode;
    RoomCrew *crew;
    uint32_t fill;
    Script bot_script; // the first setup's, since clients' bots outlast a level
    char level_wanted[PATH_SIZE];
    bool has_failed; // a script has, which fails the test
    Error failure;
} Rig;

// The value is on top, and the list below it. It takes both.
static inline void append(lua_State *lua) {
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    lua_pop(lua, 1);
}

// It holds the setup. Call rig_stop whatever the result.
bool rig_start(Rig *rig, const Config *config, MatchSetup *setup, const Tuning *tuning, uint32_t fill,
               uint64_t seed, Error *error);
void rig_stop(Rig *rig);
