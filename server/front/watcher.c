// It looks rather than asks to be told, which works alike for renames, links, shared folders and containers.
#include "front/watcher.h"

#include <stdlib.h>

#include "front/setups.h"

enum { LOOK_INTERVAL_MS = 200 };

typedef struct {
    uv_timer_t timer;
    Server *server;
    bool unsettled;
} Watcher;

// Waits for a look that finds nothing new, so that an export in progress is not read.
static void look(uv_timer_t *timer) {
    Watcher *watcher = (Watcher *)timer;
    Server *server = watcher->server;
    if (server->changing || server->stopping) return;
    bool changed = journal_look(&server->files);
    if (watcher->unsettled && !changed) server_reload(server, NULL, NULL);
    watcher->unsettled = changed;
}

static bool open_watcher(Server *server, void **state, Error *error) {
    if (!server->config->settings.watch) return true;
    Watcher *watcher = *state = calloc(1, sizeof *watcher);
    if (!watcher) return FAIL(error, "out of memory");
    watcher->server = server;
    uv_timer_init(&server->loop, &watcher->timer);
    uv_timer_start(&watcher->timer, look, LOOK_INTERVAL_MS, LOOK_INTERVAL_MS);
    if (server->files.count == 0)
        log_warning(server->log, "--watch has nothing to watch: no config, level or mode comes from a file");
    else
        log_line(server->log, "watching for changes to its files (%u)", (unsigned)server->files.count);
    return true;
}

static void close_watcher(void *state) {
    uv_close(state, NULL);
}

const Service WATCHER = {open_watcher, close_watcher, free};
