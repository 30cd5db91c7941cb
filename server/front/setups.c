// Loading may take seconds, so it runs on libuv's pool. There it reads the server's config and setup with no
// lock, which is safe because only a finished change replaces them, and only one change loads at a time.
// Others wait: a reload in `reload_wanted`, and rooms' changes in a queue.
#include "front/setups.h"

#include <assert.h>
#include <stdlib.h>

// ---- The levels that scripts chose, which the front serves beside its own

struct RoomSetup {
    MatchSetup *setup;
    RoomSetup *next;
};

void server_drop_unused_setups(Server *server) {
    for (RoomSetup **place = &server->room_setups; *place;) {
        RoomSetup *kept = *place;
        if (atomic_load(&kept->setup->holders) > 1) {
            place = &kept->next;
            continue;
        }
        *place = kept->next;
        match_setup_release(kept->setup);
        free(kept);
    }
}

// Without memory for it, clients get the level over their game connection.
static void keep_room_setup(Server *server, MatchSetup *setup) {
    RoomSetup *kept = setup == server->setup ? NULL : malloc(sizeof *kept);
    if (!kept) return;
    *kept = (RoomSetup){match_setup_hold(setup), server->room_setups};
    server->room_setups = kept;
}

static bool has_digest(const MatchSetup *setup, const char *digest) {
    return strcmp(digest_text(&setup->compiled.digest).text, digest) == 0;
}

MatchSetup *server_find_setup(const Server *server, const char *digest) {
    if (has_digest(server->setup, digest)) return server->setup;
    for (const RoomSetup *kept = server->room_setups; kept; kept = kept->next)
        if (has_digest(kept->setup, digest)) return kept->setup;
    return NULL;
}

MatchSetup *server_find_art(const Server *server, const char *path, Bytes *bytes) {
    RoomSetup own = {server->setup, server->room_setups};
    for (const RoomSetup *kept = &own; kept; kept = kept->next) {
        const Blob *blob = art_find(&kept->setup->art, path);
        if (!blob) continue;
        *bytes = blob->bytes;
        return kept->setup;
    }
    return NULL;
}

MatchSetup *server_setup_of_room(const Server *server, uint32_t room) {
    const MemberRoster *roster = &server->lobby->roster;
    if (!server->room_setups) return server->setup;
    for (const Member *member = roster->members; member < roster->members + roster->count; member++) {
        if (member->room != room) continue;
        MatchSetup *setup = server_find_setup(server, digest_text(&member->report.level).text);
        if (setup) return setup;
    }
    return server->setup;
}

MatchSetup *server_shown_setup(const Server *server) {
    const Occupancy *rooms = server->lobby->roster.rooms;
    uint32_t fullest = 0;
    for (uint32_t room = 1; room < server->lobby->shape.rooms; room++)
        if (rooms[room].players > rooms[fullest].players) fullest = room;
    return server_setup_of_room(server, fullest);
}

// ---- Changes for the whole server

struct Change {
    uv_work_t work;
    Server *server;
    ChangeDone *done;
    void *context;
    bool is_reload;
    ScriptAddress asker; // of a change for one room
    Change *next;
    char source[PATH_SIZE + 1];
    // What the loading makes. Without a setup, it failed.
    Config *config;
    MatchSetup *setup;
    FileJournal files;
    char fixed[256];
    Error error;
};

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
    change->setup = match_setup_load(change->config ? change->config : running, source, NULL, &change->error);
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
        journal_free(&server->files); // a reload has read all that still matters
    }
    MatchSetup *before = server->setup;
    server->setup = change->setup;
    change->setup = before;
    for (uint32_t i = 0; i < server->worker_count; i++)
        worker_change_setup(server->workers[i].worker, server->setup, !change->is_reload,
                            &server->config->admission.connect);
    report_setup(server->log, server->setup, change->is_reload ? "reloaded" : "changed the level");
}

static void fail(Server *server, const char *failure, ChangeDone *done, void *context) {
    log_error(server->log, "nothing was changed: %s", failure);
    if (done) done(context, failure, "");
}

// The author is looking at the game. Players learn no path, and nothing that the config says.
static void show_problem(const Server *server, const Change *change) {
    char problem[PROBLEM_MAX + 1] = "";
    for (const char *word = change->error.message; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        const char *slash = memchr(word, '.', length) ? memrchr(word, '/', length) : NULL;
        const char *shown = slash ? slash + 1 : word;
        text_append(problem, sizeof problem, "%.*s ", (int)(word + length - shown), shown);
        word += length;
    }
    if (!change->config)
        snprintf(problem, sizeof problem, "the config has a mistake, which the server's log names");
    for (uint32_t i = 0; i < server->worker_count; i++)
        worker_show_problem(server->workers[i].worker, problem);
}

static void begin_next(Server *server);

static void finish(uv_work_t *work, int status) {
    (void)status;
    Change *change = (Change *)work;
    Server *server = change->server;
    assert(server->changing);
    server->changing = false;
    if (server->stopping || !change->setup) {
        fail(server, server->stopping ? "the server is stopping" : change->error.message, change->done,
             change->context);
        if (change->is_reload && server->config->settings.watch && !server->stopping)
            show_problem(server, change);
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
    match_setup_release(change->setup);
    config_free(change->config);
    free(change);
    begin_next(server);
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
    if (done || !server->changing) begin(server, true, server->setup->source, done, context);
}

// ---- Changes for one room, and taking turns

static void load_for_room(uv_work_t *work) {
    Change *change = (Change *)work;
    const Server *server = change->server;
    journal_record_into(&change->files);
    change->setup = strcmp(change->source, server->setup->source) == 0
                        ? match_setup_hold(server->setup)
                        : match_setup_load(server->config, change->source, server->setup, &change->error);
    journal_record_into(NULL);
}

static void finish_for_room(uv_work_t *work, int status) {
    (void)status;
    Change *change = (Change *)work;
    Server *server = change->server;
    assert(server->changing);
    server->changing = false;
    if (!change->setup) {
        error_set(&change->error, "the level was not changed: %s", change->error.message);
        server_answer_script(server, change->asker, "", change->error.message);
    } else if (server->stopping) {
        server_answer_script(server, change->asker, "", "the server is stopping");
    } else {
        char room[ROOM_NAME_MAX + 1];
        room_name_from_index(change->asker.room, room);
        log_event(server->log, LOG_INFO,
                  (LogField[]){{"room", room}, {"level_name", change->setup->level->source.name}, {0}},
                  "%s a room's level", change->is_reload ? "reloaded" : "the script changed");
        worker_change_room_setup(server_worker_of(server, change->asker.room), change->asker, change->setup,
                                 !change->is_reload);
        keep_room_setup(server, change->setup);
    }
    journal_absorb(&server->files, &change->files);
    match_setup_release(change->setup);
    free(change);
    begin_next(server);
}

static void begin_next(Server *server) {
    server_drop_unused_setups(server);
    if (server->reload_wanted && !server->stopping) server_reload(server, NULL, NULL);
    while (server->room_changes && !server->changing) {
        Change *change = server->room_changes;
        server->room_changes = change->next;
        server->changing = !server->stopping;
        if (server->changing)
            uv_queue_work(&server->loop, &change->work, load_for_room, finish_for_room);
        else
            free(change);
    }
}

void server_change_room_level(Server *server, ScriptAddress asker, const char *source, bool restart) {
    Change **place = &server->room_changes;
    while (*place && (*place)->asker.room != asker.room)
        place = &(*place)->next;
    Change *change = *place;
    // Whatever is already waiting will be loaded under the new config.
    if (change && !restart) return;
    if (change)
        server_answer_script(server, change->asker, "", "another level was asked for meanwhile");
    else
        change = *place = calloc(1, sizeof *change);
    if (!change) {
        server_answer_script(server, asker, "", "out of memory");
        return;
    }
    *change = (Change){.server = server, .is_reload = !restart, .asker = asker, .next = change->next};
    snprintf(change->source, sizeof change->source, "%s", source);
    if (!server->changing) begin_next(server);
}
