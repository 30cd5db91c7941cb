// The front thread: what the whole process has one of. Workers run the matches.
#pragma once

#include "base/file_journal.h"
#include "front/relay.h"
#include "front/report.h"
#include "front/service.h"
#include "record/disk/archive.h"
#include "store/events.h"

typedef struct {
    Worker *worker;
    Counters counters;
    uint64_t heard_ns; // when its ticks last advanced
} WorkerView;

// A service that decides when the server stops. SIGTERM goes to it, and the end of a drain stops nothing.
typedef struct {
    void (*on_terminate)(void *context);
    void *context;
} Orchestrator;

typedef enum { DRAIN_NONE, DRAIN_PLAYERS, DRAIN_SCRIPTS, DRAIN_EVENTS, DRAIN_DONE } DrainPhase;

typedef struct {
    DrainPhase phase;      // what it waits for
    uint32_t workers_left; // whose scripts have yet to stop
    uv_timer_t deadline;   // for the events
    bool has_told;         // the log of those
} Drain;

typedef struct Change Change;
typedef struct RoomSetup RoomSetup;

typedef struct Server {
    uv_loop_t loop;
    Log *log;
    Config *config; // a reload replaces this and the setup
    MatchSetup *setup;
    FileJournal files;    // that those two came from, and that a failed change tried
    const char *data_dir; // NULL if it keeps nothing
    SigningKey key;
    Store *store;
    Archive *archive; // NULL unless it records
    Lobby *lobby;
    int64_t started_at; // in Unix seconds
    bool stopping;
    uv_timer_t stop_deadline;
    Orchestrator orchestrator; // zeroed for none

    Mailbox *mailbox;
    uint32_t worker_count, workers_running;
    WorkerView workers[THREADS_MAX];
    Relay relay;
    Counters counters; // of what the front itself sees
    Report report;
    uint64_t events_dropped; // that scripts emitted and no backend took
    Pace overflow_lines, refusal_lines;
    uint64_t refused_at_stop;           // of scripts' requests, with nobody to hear it
    int64_t data_version, ban_revision; // of the database, when it was last looked at
    uint32_t ban_imports;               // under way
    Drain drain;
    bool changing, reload_wanted;
    Change *room_changes;   // a queue, with at most one for each room
    RoomSetup *room_setups; // a list of those that scripts chose
} Server;

static inline Worker *server_worker_of(const Server *server, uint32_t room) {
    return server->workers[lobby_worker_of(server->lobby, room)].worker;
}

static inline double steady_seconds(void) {
    return (double)uv_hrtime() / 1e9;
}

// server.c. Takes the config, the setup and their files, and returns the exit status. `services` ends with
// NULL.
int server_run(Config *config, MatchSetup *setup, FileJournal files, const Service *const *services);

// stop.c. Tells the players, closes everything and ends the run. `cause` is for the log.
void server_stop(Server *server, const char *cause);
// Logs what will not outlast the process, and returns the exit status.
int server_report_losses(Server *server);

// front.c
FrontInbox front_handlers(Server *server);
// Whether every worker's ticks advance.
bool server_is_healthy(const Server *server);
// Of all threads, at most a quarter of a second old.
Counters server_counters(const Server *server);
// Zeroed if the database cannot be read.
EventStream server_event_stream(const Server *server);

// admission.c. Judges a caller, and tells the worker. A refused caller who is relayed is left to its relay.
Verdict server_take_call(Server *server, const Caller *caller);
// Once it is on disk, its holder is released to play, or dismissed if it had been spent elsewhere.
void server_spend_ticket(Server *server, const Ticket *ticket);
void server_refund_ticket(Server *server, const Ticket *ticket);
// Dismisses all whom a ban covers, and returns how many.
uint32_t server_remove_banned(Server *server);
// The same, if any server has added a ban since the last call.
void server_follow_bans(Server *server);

// tokens.c. Signed by the server's own key. `room` may be empty.
bool server_make_token(const Server *server, const char *player_id, const char *room, int64_t seconds,
                       char text[CONNECT_TOKEN_MAX + 1], Error *error);

// orders.c. The member stays in the roster until its worker has acted.
void server_dismiss(Server *server, const Member *member, CloseReason reason);
void server_say(Server *server, const char *text);
void server_answer_script(Server *server, ScriptAddress to, const char *json, const char *failure);
// `room` may be EVERY_ROOM. False if a worker is too busy.
bool server_tell_scripts(Server *server, uint32_t room, const char *name, const char *json);

// queries.c
void queries_on_query(void *owner, const void *message, size_t size);

// drain.c. Admits nobody new, and stops once the last player has gone and the scripts' events have been read.
void server_drain(Server *server);
// After anything that a drain may be waiting for.
void server_continue_drain(Server *server);
void drain_on_scripts_stopped(void *owner, const void *message, size_t size);

// script_requests.c
void scripts_on_request(void *owner, const void *message, size_t size);

// setup_change.c. Both load off the loop's thread, one at a time. `done` may be NULL, and may be called
// before they return. After a failure all is as it was. `remark` is empty, or something that the operator
// should know.
typedef void ChangeDone(void *context, const char *failure, const char *remark);

void server_change_level(Server *server, const char *source, ChangeDone *done, void *context);
// Reads the config again, the level and the mode. Matches go on unless more than the tuning has changed.
void server_reload(Server *server, ChangeDone *done, void *context);
// For one room, with the script that the server has. It waits its turn, and only a failure is answered.
void server_change_room_level(Server *server, ScriptAddress asker, const char *source, bool restart);

// room_setups.c. Holds a setup that a room has been sent, until some time after the room has let it go.
void server_keep_room_setup(Server *server, MatchSetup *setup);
void server_drop_unused_setups(Server *server);
// The server's own or a room's, by its level's digest. NULL if there is none.
MatchSetup *server_find_setup(const Server *server, const char *digest);
// What a room has lately reported to be playing, and what the fullest room has.
MatchSetup *server_setup_of_room(const Server *server, uint32_t room);
MatchSetup *server_shown_setup(const Server *server);
