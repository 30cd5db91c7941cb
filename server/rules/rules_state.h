// Inside the rules. Only their own files include this.
#pragma once

#include "room/referee.h"
#include "rules/convert.h"
#include "rules/rules.h"
#include "rules/sandbox.h"

typedef enum {
    ON_JOIN,
    ON_LEAVE,
    ON_RENAME,
    ON_SPAWN,
    ON_TRIGGER,
    ON_TRIGGER_EXIT,
    ON_STRUCK,
    ON_DAMAGE,
    ON_HIT,
    ON_DEATH,
    ON_TOUCH,
    ON_TAKE,
    ON_DROP,
    ON_DESTROY,
    ON_HOOK,
    ON_CUE,
    ON_PRESS,
    ON_CHAT,
    ON_MESSAGE,
    ON_ADMIN,
    ON_ENDING,
    ON_STOP,
    HANDLERS,
    // Calls of functions that game.on does not set.
    ON_ANSWER,
    ON_TIMER,
} Handler;

extern const ApiMember HANDLERS_API[HANDLERS + 1], PLAYER_API[], THING_API[], PLATFORM_API[], NODE_API[],
    RECORDS_API[];

// Places in Lua's registry, each of which holds a table.
typedef enum {
    SHELF_HANDLERS = LUA_RIDX_LAST + 1, // by Handler
    SHELF_PLAYERS,                      // by player index
    SHELF_THINGS,                       // by thing index
    SHELF_TIMERS,                       // by id
    SHELF_CALLBACKS,                    // by ticket
    SHELF_VOLUMES,                      // as game.level.volumes
    SHELF_GAME,                         // whatever the script makes of the global
    SHELVES_END,
} Shelf;

#define DEGREES_MAX 1e6
#define FALLS_BEHIND "events come faster than it can handle them"

enum {
    TIMERS_MAX = 4096,
    CALLBACKS_MAX = 4096,
    LEVEL_SECONDS_MIN = 1,
    TUNING_INSTRUCTIONS = 300,
};

typedef struct {
    lua_Integer id;
    uint64_t due_tick;
    double due, period; // in ticks, with fractions, so that a period does not drift; 0 is once
} Timer;

// As the script knows it, which may lag behind the room.
typedef enum { PRESENCE_NONE, PRESENCE_ARRIVING, PRESENCE_PLAYING, PRESENCE_LEAVING } Presence;

typedef struct {
    Presence presence;
    bool has_gone;         // `leave` is queued or done, so nothing more is
    const char *name, *id; // the seat's
    EntityId former_self;  // with the same id, whose `leave` must come before anything of theirs
    // During `join`, their first life follows their team and tuning, until the script chooses otherwise.
    bool takes_team_spawn, takes_full_health;
    uint8_t first_teleports;
    EntityId touching[MEETINGS_PER_PLAYER]; // in the last step
    uint32_t waiting;                       // calls that their client caused
    double debt;                            // for those that have run, in calls' budgets
} Attendee;

// A call of one of the script's functions.
typedef struct Call {
    Handler handler;
    EntityId player, other;
    int32_t value;
    Vec3 point;
    const char *name, *text; // of an answer: its failure, and its JSON
    uint32_t ticket;
    uint64_t tick; // on which it was queued
    const Timer *timer;
    uint8_t part;   // of the body
    double *damage; // of a wound that is being judged
    bool *vetoed;   // optional: set if the function returns false
    struct Call *next;
} Call;

static inline bool is_from_client(const Call *call) {
    return call->handler == ON_PRESS || call->handler == ON_CHAT || call->handler == ON_MESSAGE;
}

// What a script needs in order to save.
static inline bool is_farewell(const Call *call) {
    return call->handler == ON_ENDING || call->handler == ON_LEAVE || call->handler == ON_STOP ||
           call->handler == ON_ANSWER;
}

typedef enum { RUN_PLAYING, RUN_SETTLING, RUN_LEAVING, RUN_STOPPING, RUN_GIVING_UP, RUN_OVER } RunStage;

struct Rules {
    RulesOptions options;
    Room *room;
    World *world;
    Referee referee;
    Sandbox *sandbox;
    uint64_t first_tick;
    bool handles[HANDLERS];

    bool suspended, must_thaw;
    bool is_saying_farewell; // in the call under way, which may be a last chance to save
    RunStage stage;
    uint64_t ending_tick, ending_ticks; // when the end began, and how long it may wait for answers
    char *carry;

    Call *queue, **queue_end;
    uint32_t waiting; // in the queue, besides the clients' calls
    double credit;    // in the pool

    // Since the step that made this tick.
    uint64_t tick;
    uint32_t events_queued;         // of the world's
    double queue_used, timers_used; // in calls' budgets

    Attendee *attendees; // by player index
    uint32_t player_count;

    Timer *timers; // the next due last; NULL until the first
    uint32_t timer_count;
    lua_Integer last_timer;

    uint32_t last_ticket, callback_count;
    double level_allowed_at;
    Tuning tuning; // the room's, before `changes`
    PlayerTuning changes;

    Pace requests, lists, prints, errors, overruns;
    uint32_t errors_unlogged;
};

static inline Rules *rules_of(lua_State *lua) {
    return sandbox_owner(lua);
}

static inline double rules_seconds(const Rules *rules) {
    return (double)(rules->world->tick - rules->first_tick) / rules->world->tick_rate;
}

static inline Attendee *attendee_of(const Rules *rules, EntityId player) {
    return &rules->attendees[id_index(player)];
}

// schedule.c
Referee rules_referee(Rules *rules);

// calls.c. Queueing copies the texts, and whoever takes a call frees it.
void rules_queue(Rules *rules, Call call);
Call *rules_take(Rules *rules, Call **place);
void rules_clear_queue(Rules *rules);
bool rules_want(const Rules *rules, const Call *call);
// Now. The body's argument is the call. An error is logged, and the room plays on.
bool rules_run(Rules *rules, const Call *call, SandboxBody *body);
void rules_log_error(Rules *rules, const char *text);
// What the end of a run could not wait for.
void rules_log_cut_off(Rules *rules, uint32_t count, const char *what);
void rules_suspend(Rules *rules, const char *cause);
// What that has left for between steps.
void rules_thaw(Rules *rules);

// handlers.c: from what happens to the script's functions
void rules_queue_about_player(Rules *rules, Call call);
void rules_queue_events(Rules *rules);
void rules_queue_touches(Rules *rules);
double rules_judge(void *context, const Player *victim, const Wound *wound);
void rules_queue_presses(Rules *rules);
void rules_queue_leave(Rules *rules, EntityId player);
void rules_make_call(Rules *rules, Call *call);
int game_on(lua_State *lua);

// timers.c. False if none is due.
bool rules_run_next_timer(Rules *rules);
int game_after(lua_State *lua);
int game_every(lua_State *lua);
int game_cancel(lua_State *lua);

// requests.c
void call_back(lua_State *lua, const void *call);
// Answers all that is awaited with a problem.
void rules_give_up_on_answers(Rules *rules);
int game_emit(lua_State *lua);
int game_change_level(lua_State *lua);

// api_game.c
void open_game(lua_State *lua);
void rules_apply_tuning(Rules *rules);

// api_player.c. It pushes nil for one whom the script does not know.
void open_players(lua_State *lua);
void push_player(lua_State *lua, EntityId id);
int game_add_bot(lua_State *lua);
// NULL once they have left.
Player *check_player(lua_State *lua, int index);
uint32_t check_weapon(lua_State *lua, int index);
// A player or a thing. 0 for nil, or a player who is gone.
EntityId check_attacker(lua_State *lua, int index);

#define THING_TYPE "thing"
// With no mechanic, `player.abilities`. Otherwise that one's part of the entity.
void push_state_handle(lua_State *lua, EntityId entity, const Installed *mechanic);
int say_with_options(lua_State *lua, const Player *player, int first);
// As room_command, at a cost.
bool issue(lua_State *lua, Command *command);

// api_things.c. A crate or an aircraft is pushed as a number, and anything else that is no thing as nil.
void open_things(lua_State *lua);
void push_thing(lua_State *lua, EntityId id);
int game_spawn(lua_State *lua);
int game_remove(lua_State *lua);
int game_locate(lua_State *lua);
int game_things(lua_State *lua);
int game_thing(lua_State *lua);
int game_node(lua_State *lua);
int game_platform(lua_State *lua);

// api_talk.c: the same for the room (NULL) and for one player, with arguments from `first` on
int show_value(lua_State *lua, const Player *player, int first);
int send_message(lua_State *lua, const Player *player, int first);
int say_line(lua_State *lua, Audience audience, const Player *speaker, int first);
int print_line(lua_State *lua);
