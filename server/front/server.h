// The front thread's state: what the whole process has one of. Workers run the matches.
#pragma once

#include "base/file_journal.h"
#include "front/report.h"
#include "lobby/lobby.h"
#include "record/disk/archive.h"
#include "store/events.h"
#include "worker/worker.h"

typedef struct {
    Worker *worker;
    Counters counters;
    uint64_t heard_ns; // when its ticks last advanced
    SeatReport *bots;  // of its rooms
    uint32_t bot_count, bot_capacity;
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

typedef struct RelaySocket RelaySocket;

typedef struct {
    uint32_t capacity, last_serial;
    RelaySocket **sockets; // by slot
} Relay;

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

// Whether every worker's ticks advance.
bool server_is_healthy(const Server *server);
// Of all threads, at most a quarter of a second old.
Counters server_counters(const Server *server);
// Zeroed if the database cannot be read.
EventStream server_event_stream(const Server *server);

// The member stays in the roster until its worker has acted.
void server_dismiss(Server *server, const Member *member, CloseReason reason, const char *why);
void server_say(Server *server, const char *text);
void server_answer_script(Server *server, ScriptAddress to, const char *json, const char *failure);
// `room` may be EVERY_ROOM. False if a worker is too busy.
bool server_tell_scripts(Server *server, uint32_t room, const char *name, const char *json);
