// A new level, or a new config, while the server runs.
#include <stdlib.h>

#include "host/server.h"

typedef struct {
    uv_work_t work;
    Server *server;
    ChangeDone *done;
    void *context;
    bool is_reload;
    char source[PATH_SIZE + 1];
    // What the loading makes. Without a stage, it failed.
    Config *config;
    Stage *stage;
    FileJournal files;
    char fixed[256];
    Error error;
} Change;

// Off the loop's thread. It reads the server's config, which only a change replaces.
static void read_files(Change *change) {
    const Config *running = change->server->config;
    const char *source = change->source;
    if (change->is_reload) {
        if (config_load(running->argc, running->argv, &change->config, &change->error) != OPTIONS_RUN) return;
        config_keep_fixed(change->config, running, change->fixed, sizeof change->fixed);
        // A level that the operator chose stays, until the config names another than it did.
        if (strcmp(change->config->settings.level, running->settings.level) != 0)
            source = change->config->settings.level;
    }
    change->stage = stage_load(change->config ? change->config : running, source, &change->error);
}

static void load(uv_work_t *work) {
    Change *change = (Change *)work;
    journal_record_into(&change->files);
    read_files(change);
    journal_record_into(NULL);
}

static void adopt(Server *server, Change *change) {
    if (change->config) {
        Config *before = server->config;
        server->config = change->config;
        server->lobby->rules = &server->config->admission;
        change->config = before;
        archive_resume(server->archive);
        journal_free(&server->files); // a reload has read all that still matters
    }
    Stage *before = server->stage;
    server->stage = change->stage;
    change->stage = before;
    for (uint32_t i = 0; i < server->worker_count; i++)
        worker_change_stage(server->workers[i].worker, server->stage, !change->is_reload,
                            &server->config->admission.addresses);
    report_stage(server->log, server->stage, change->is_reload ? "reloaded" : "changed the level");
}

static void fail(Server *server, const char *failure, ChangeDone *done, void *context) {
    log_error(server->log, "nothing was changed: %s", failure);
    if (done) done(context, failure, "");
}

static void finish(uv_work_t *work, int status) {
    (void)status;
    Change *change = (Change *)work;
    Server *server = change->server;
    server->changing = false;
    if (server->stopping || !change->stage) {
        fail(server, server->stopping ? "the server is stopping" : change->error.message, change->done,
             change->context);
    } else {
        adopt(server, change);
        char remark[sizeof change->fixed + 64] = "";
        if (change->fixed[0]) {
            snprintf(remark, sizeof remark, "these take a restart to change: %s", change->fixed);
            log_warning(server->log, "%s", remark);
        }
        if (change->done) change->done(change->context, NULL, remark);
    }
    journal_absorb(&server->files, &change->files);
    stage_release(change->stage);
    config_free(change->config);
    free(change);
    if (server->reload_wanted && !server->stopping) server_reload(server, NULL, NULL);
}

static void begin(Server *server, bool is_reload, const char *source, ChangeDone *done, void *context) {
    Change *change = server->changing ? NULL : malloc(sizeof *change);
    if (!change) {
        fail(server, server->changing ? "another change is still loading" : "out of memory", done, context);
        return;
    }
    *change = (Change){.server = server, .done = done, .context = context, .is_reload = is_reload};
    snprintf(change->source, sizeof change->source, "%s", source);
    server->changing = true;
    uv_queue_work(&server->loop, &change->work, load, finish);
}

void server_change_level(Server *server, const char *source, ChangeDone *done, void *context) {
    begin(server, false, source, done, context);
}

void server_reload(Server *server, ChangeDone *done, void *context) {
    // A signal cannot be told to try again, so it waits its turn.
    if (!done) server->reload_wanted = server->changing;
    if (done || !server->changing) begin(server, true, server->stage->source, done, context);
}
