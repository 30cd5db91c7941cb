// The front thread: what the whole process has one of. Workers run the matches.
#pragma once

#include "content/file_journal.h"
#include "host/relay.h"
#include "host/report.h"
#include "host/service.h"
#include "record/disk/archive.h"

typedef struct {
    Worker *worker;
    Tally tally;
    uint64_t heard_ns; // when its ticks last advanced
} WorkerView;

// A service that decides when the server stops. SIGTERM goes to it, and the end of a drain stops nothing.
typedef struct {
    void (*on_terminate)(void *context);
    void *context;
} Overseer;

typedef struct Server {
    uv_loop_t loop;
    Log *log;
    Config *config; // a reload replaces this and the stage
    Stage *stage;
    FileJournal files;    // that those two came from, and that a failed change tried
    const char *data_dir; // NULL if it keeps nothing
    SigningKey key;
    Store *store;
    Archive *archive; // NULL unless it records
    Lobby *lobby;
    int64_t started_at; // in Unix seconds
    bool stopping;
    Overseer overseer; // zeroed for none

    Mailbox *mailbox;
    uint32_t worker_count, workers_running;
    WorkerView workers[THREADS_MAX];
    Relay relay;
    Tally tally; // of what the front itself sees
    Report report;
    bool changing, reload_wanted;
} Server;

// server.c. Takes the config, the stage and their files, and returns the exit status. `services` ends with
// NULL.
int server_run(Config *config, Stage *stage, FileJournal files, const Service *const *services);
// Tells the players, closes everything and ends the run. `cause` is for the log.
void server_stop(Server *server, const char *cause);

// front.c
Front front_errands(Server *server);
// Judges a caller, and tells the worker. A refused caller who is relayed is left to its relay.
Verdict server_take_call(Server *server, const Caller *caller);

// Whether every worker's ticks advance.
bool server_is_healthy(const Server *server);
// Of all threads, at most a quarter of a second old.
Tally server_tally(const Server *server);
// The member stays in the roster until its worker has acted.
void server_dismiss(Server *server, const Member *member, CloseReason reason);
void server_say(Server *server, const char *text);
// Admits nobody new, and stops once the last player has gone.
void server_drain(Server *server);
// Signed by the server's own key. `room` may be empty.
bool server_make_token(const Server *server, const char *player_id, const char *room, int64_t seconds,
                       char text[CONNECT_TOKEN_MAX + 1], Error *error);

// change.c. Both load off the loop's thread, one at a time. `done` may be NULL, and may be called before they
// return. After a failure all is as it was. `remark` is empty, or something that the operator should know.
typedef void ChangeDone(void *context, const char *failure, const char *remark);

void server_change_level(Server *server, const char *source, ChangeDone *done, void *context);
// Reads the config again, and the level. Matches go on unless the level or the rooms' rules have changed.
void server_reload(Server *server, ChangeDone *done, void *context);
