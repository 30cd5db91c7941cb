// The way out without loss: the players finish, then the scripts, and then a backend reads what they emitted.
#include <inttypes.h>

#include "front/server.h"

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
