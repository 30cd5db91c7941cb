#include "front/shutdown.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

// ---- Stopping

// A stuck disk or a level in mid-load must not make a supervisor wait.
enum { STOP_DEADLINE_MS = 4400 };

int server_report_losses(Server *server) {
    const StoreHealth *health = store_health(server->store);
    EventStream stream = server_event_stream(server);
    if (events_waiting(&stream))
        log_line(server->log, "%" PRId64 " emitted events were not delivered, and wait in the database",
                 events_waiting(&stream));
    uint64_t lost = health->lost + health->unsaved;
    if (lost)
        log_error(server->log, "%" PRIu64 " changes to records, events, bans or tokens were not saved%s%s",
                  lost, health->trouble.message[0] ? ": " : "", health->trouble.message);
    bool cut_off =
        server->workers_running || server->refused_at_stop || server_counters(server).scripts.cut_off;
    if (cut_off)
        log_error(server->log, "scripts may not have saved all they had%s",
                  server->workers_running ? ": a thread did not stop in time" : "");
    return lost || cut_off ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void on_stop_deadline(uv_timer_t *timer) {
    Server *server = timer->loop->data;
    log_warning(server->log, "stopped without waiting any longer for files or threads");
    int status = server_report_losses(server);
    log_close(server->log);
    _exit(status);
}

void server_stop(Server *server, const char *cause) {
    if (server->stopping) return;
    server->stopping = true;
    log_line(server->log, "stopping: %s", cause);
    uv_timer_start(&server->stop_deadline, on_stop_deadline, STOP_DEADLINE_MS, 0);
    for (uint32_t i = 0; i < server->workers_running; i++)
        worker_stop(server->workers[i].worker);
}

// ---- Draining: the players finish, then the scripts, and then a backend reads what they emitted

static int64_t count_unread(const Server *server) {
    EventStream stream = server_event_stream(server);
    return events_waiting(&stream);
}

static void finish(Server *server) {
    server->drain.phase = DRAIN_DONE;
    uv_timer_stop(&server->drain.deadline);
    if (!server->orchestrator.on_terminate) server_stop(server, "drained");
}

static void on_deadline(uv_timer_t *timer) {
    finish(timer->loop->data);
}

// The scripts' last events must be in the database before anyone can read them.
static void await_delivery(Server *server) {
    if (store_health(server->store)->unsaved) return;
    int64_t unread = count_unread(server);
    if (!unread)
        finish(server);
    else if (!server->drain.has_told)
        log_line(server->log, "draining: waiting up to %d s for %" PRId64 " events to be read",
                 server->config->settings.event_wait, unread);
    server->drain.has_told = true;
}

void server_continue_drain(Server *server) {
    Drain *drain = &server->drain;
    if (server->stopping) return;
    if (drain->phase == DRAIN_PLAYERS && server->lobby->roster.total.players == 0) {
        drain->phase = DRAIN_SCRIPTS;
        drain->workers_left = server->worker_count;
        for (uint32_t i = 0; i < server->worker_count; i++)
            worker_stop_scripts(server->workers[i].worker);
    }
    if (drain->phase == DRAIN_SCRIPTS && drain->workers_left == 0) {
        drain->phase = DRAIN_EVENTS;
        uv_timer_start(&drain->deadline, on_deadline, (uint64_t)server->config->settings.event_wait * 1000,
                       0);
    }
    if (drain->phase == DRAIN_EVENTS) await_delivery(server);
}

void drain_on_scripts_stopped(void *owner, const void *message, size_t size) {
    (void)message;
    (void)size;
    Server *server = owner;
    server->drain.workers_left--;
    server_continue_drain(server);
}

void server_drain(Server *server) {
    if (server->lobby->draining) return;
    log_line(server->log, "draining: %u players are left", server->lobby->roster.total.players);
    server->lobby->draining = true;
    server->drain.phase = DRAIN_PLAYERS;
    server_continue_drain(server);
}
