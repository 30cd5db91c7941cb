#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "front/server.h"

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
