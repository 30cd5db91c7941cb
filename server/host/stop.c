#include <stdlib.h>
#include <unistd.h>

#include "host/server.h"

// A stuck disk or a level in mid-load must not make a supervisor wait.
enum { STOP_DEADLINE_MS = 4000 };

static void on_stop_deadline(uv_timer_t *timer) {
    Server *server = timer->loop->data;
    log_warning(server->log, "stopped without waiting any longer for files or threads");
    log_close(server->log);
    _exit(EXIT_SUCCESS);
}

void server_stop(Server *server, const char *cause) {
    if (server->stopping) return;
    server->stopping = true;
    log_line(server->log, "stopping: %s", cause);
    uv_timer_start(&server->stop_deadline, on_stop_deadline, STOP_DEADLINE_MS, 0);
    for (uint32_t i = 0; i < server->workers_running; i++)
        worker_stop(server->workers[i].worker);
}
