// The way out without loss: the players finish, then the scripts, and then a backend reads what they emitted.
#include <inttypes.h>

#include "host/server.h"

static void finish(Server *server) {
    uint64_t unread = server->outbox.newest - server->outbox.delivered;
    if (unread) log_warning(server->log, "%" PRIu64 " emitted events were not delivered", unread);
    server->drain.phase = DRAIN_DONE;
    uv_timer_stop(&server->drain.deadline);
    if (!server->overseer.on_terminate) server_stop(server, "drained");
}

static void on_deadline(uv_timer_t *timer) {
    finish(timer->loop->data);
}

static void await_delivery(Server *server) {
    int32_t seconds = server->config->settings.event_wait;
    uint64_t unread = server->outbox.newest - server->outbox.delivered;
    server->drain.phase = DRAIN_EVENTS;
    uv_timer_start(&server->drain.deadline, on_deadline, (uint64_t)seconds * 1000, 0);
    if (unread)
        log_line(server->log, "draining: waiting up to %d s for %" PRIu64 " events to be read", seconds,
                 unread);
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
    if (drain->phase == DRAIN_SCRIPTS && drain->workers_left == 0) await_delivery(server);
    if (drain->phase == DRAIN_EVENTS && server->outbox.delivered == server->outbox.newest) finish(server);
}

void drain_on_scripts_stopped(void *owner, const void *letter, size_t size) {
    (void)letter;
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
