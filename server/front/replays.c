#include "front/replays.h"

static void report(void *log, bool is_error, const char *line) {
    log_event(log, is_error ? LOG_ERROR : LOG_INFO, NULL, "%s", line);
}

// Every level that a room plays is part of a setup.
static MatchSetup *setup_of(const CompiledLevel *level) {
    return (MatchSetup *)((const char *)level - offsetof(MatchSetup, compiled));
}

static void hold_level(const CompiledLevel *level) {
    match_setup_hold(setup_of(level));
}

static void release_level(const CompiledLevel *level) {
    match_setup_release(setup_of(level));
}

bool replays_open(Server *server, Error *error) {
    const Settings *settings = &server->config->settings;
    if (!settings->record) return true;
    if (!server->data_dir)
        return FAIL(error, "record needs a folder for the replays. Name one with --data-dir");
    char folder[PATH_SIZE + 16];
    snprintf(folder, sizeof folder, "%s/replays", server->data_dir);
    server->archive =
        archive_open(&(ArchiveOptions){.folder = folder,
                                       .limit_bytes = (uint64_t)settings->replay_limit * MEBIBYTE,
                                       .rooms = (uint32_t)settings->rooms,
                                       .context = server->log,
                                       .report = report,
                                       .hold_level = hold_level,
                                       .release_level = release_level},
                     error);
    if (server->archive)
        log_line(server->log, "recording to %s, up to %d MiB", folder, settings->replay_limit);
    return server->archive != NULL;
}
