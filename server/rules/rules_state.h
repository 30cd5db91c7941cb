// Inside the rules. Only their own files include this.
#pragma once

#include "room/referee.h"
#include "rules/rules.h"
#include "rules/sandbox.h"

typedef enum {
    ON_JOIN,
    ON_LEAVE,
    ON_SPAWN,
    ON_TRIGGER,
    ON_TRIGGER_EXIT,
    ON_HIT,
    ON_DEATH,
    ON_HOOK,
    ON_PRESS,
    ON_CHAT,
    ON_MESSAGE,
    ON_ADMIN,
    ON_STOP,
    HANDLERS,
} Handler;

// Both end with NULL.
extern const char *const HANDLER_NAMES[HANDLERS + 1];
extern const char *const PLAYER_MEMBERS[];

// Places in Lua's registry, each of which holds a table.
typedef enum {
    SHELF_HANDLERS = LUA_RIDX_LAST + 1, // by Handler
    SHELF_PLAYERS,                      // by player index
    SHELF_TIMERS,                       // by id
    SHELF_CALLBACKS,                    // by ticket
    SHELF_VOLUMES,                      // as game.level.volumes
    SHELVES_END,
} Shelf;

#define DEGREES_MAX 1e6

enum {
    TIMERS_MAX = 4096,
    CALLBACKS_MAX = 4096,
    LEVEL_SECONDS_MIN = 1,
    SPARE_BUTTONS = 7,
    FIRST_SPARE_BUTTON = BUTTON_USE << 1
};

typedef struct {
    lua_Integer id;
    uint64_t due_tick;
    double due, period; // in ticks, with fractions, so that a period does not drift; 0 is once
} Timer;

typedef enum { PRESENCE_NONE, PRESENCE_ARRIVING, PRESENCE_PLAYING, PRESENCE_LEAVING } Presence;

typedef struct {
    Presence presence;
    const char *name, *id; // the seat's
    uint64_t heard_tick;
    double heard_cost; // in calls, of what their client sent in that tick
} Attendee;

struct Rules {
    RulesOptions options;
    Room *room;
    World *world;
    Referee referee;
    Sandbox *sandbox;
    uint64_t first_tick;
    bool handles[HANDLERS];
    uint32_t events_told; // of the world's, since its last step

    Attendee *attendees; // by player index
    uint32_t player_count, arriving;

    Timer *timers; // the next due last; NULL until the first
    uint32_t timer_count;
    lua_Integer last_timer;

    uint32_t last_ticket, callback_count;
    double level_allowed_at;
    Tuning tuning; // the room's, before `changes`
    PlayerTuning changes;

    Pace requests, lists, prints, errors;
    uint32_t errors_unlogged;
};

static inline Rules *rules_of(lua_State *lua) {
    return sandbox_owner(lua);
}

static inline double rules_seconds(const Rules *rules) {
    return (double)(rules->world->tick - rules->first_tick) / rules->world->tick_rate;
}

// An error is logged, and the room plays on.
bool rules_run(Rules *rules, CallClass class, SandboxBody *body, const void *argument);
void rules_log_error(Rules *rules, const char *text);
void rules_apply_tuning(Rules *rules);
// As room_command, at a cost.
bool issue(lua_State *lua, Command *command);

// handlers.c: from what happens to the script's functions
Referee rules_referee(Rules *rules);
void rules_call_stop(Rules *rules);
int game_on(lua_State *lua);

// timers.c. False if none is due.
bool rules_run_next_timer(Rules *rules);
int game_after(lua_State *lua);
int game_every(lua_State *lua);
int game_cancel(lua_State *lua);

// requests.c
void open_records(lua_State *lua);
int game_emit(lua_State *lua);
int game_change_level(lua_State *lua);

// api_game.c
void open_game(lua_State *lua);

// api_player.c. It pushes nil for one whom the script does not know.
void open_players(lua_State *lua);
void push_player(lua_State *lua, EntityId id);

// api_talk.c: the same for the room (NULL) and for one player, with arguments from `first` on
int show_value(lua_State *lua, const Player *player, int first);
int send_message(lua_State *lua, const Player *player, int first);
int say_line(lua_State *lua, const Player *player, int first);
int print_line(lua_State *lua);
