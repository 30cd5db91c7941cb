// A thread with its own loop, tick, UDP port and rooms. It shares nothing that changes: the front thread
// calls these functions, which post messages, and the worker reads its messages at the start of each tick.
#pragma once

#include "common/log.h"
#include "common/messages.h"

typedef struct Worker Worker;

typedef struct {
    uint32_t index, rooms;
    uint32_t relay_slots;
    UdpAddress address;
    ConnectRules connect;
    const SigningKey *key; // must outlive the worker
    MatchSetup *setup;
    Log *log;
    FrontInbox front;
    ReplaySink replays;                // all zero for none
    char navigation_folder[PATH_SIZE]; // empty for none
} WorkerOptions;

// Opens its port. NULL with errno set.
Worker *worker_create(const WorkerOptions *options);
bool worker_start(Worker *worker);
// It ends its scripts, tells its players, and then posts on_stopped.
void worker_stop(Worker *worker);
// Waits for the thread, if it was started.
void worker_destroy(Worker *worker);

UdpAddress worker_address(const Worker *worker);

// A newcomer who cannot be seated after all comes back as NOTICE_VACATED.
void worker_admit(Worker *worker, const Admission *admission);
void worker_turn_away(Worker *worker, Closing closing);
void worker_prove_password(Worker *worker, LinkId link);
void worker_release(Worker *worker, uint32_t room, uint32_t member);
void worker_dismiss(Worker *worker, Dismissal dismissal);

void worker_change_setup(Worker *worker, MatchSetup *setup, bool restart, const ConnectRules *connect);
void worker_show_problem(Worker *worker, const char *text);
void worker_say(Worker *worker, const char *text);
void worker_answer(Worker *worker, const Query *query, const uint8_t *bytes, size_t size);

// From a relayed link. False if the worker is too far behind to take it.
bool worker_relay(Worker *worker, LinkId link, const uint8_t *bytes, size_t size);
void worker_lose(Worker *worker, Closing closing);

// For the rooms' scripts. One of `json` and `failure` counts, as for rules_answer.
void worker_answer_script(Worker *worker, ScriptAddress to, const char *json, const char *failure);
void worker_change_room_setup(Worker *worker, ScriptAddress to, MatchSetup *setup, bool restart);
// False if too much is waiting.
bool worker_tell_scripts(Worker *worker, uint32_t room, const char *name, const char *json);
// For good. It answers with on_scripts_stopped.
void worker_stop_scripts(Worker *worker);
