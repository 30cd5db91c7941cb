#include "web/https.h"

enum { LOOK_INTERVAL_MS = 1000 };

bool https_check(const Settings *settings, Error *error) {
    if (!settings->tls_cert) return true;
    TlsIdentity *identity = tls_identity_load(settings->tls_cert, settings->tls_key, error);
    bool is_good = identity != NULL;
    tls_identity_free(identity);
    return is_good;
}

static bool load(Https *https, Error *error) {
    TlsIdentity *identity = tls_identity_load(https->certificate_path, https->key_path, error);
    if (!identity) return false;
    tls_identity_free(https->identity);
    https->identity = identity;
    return true;
}

// It waits for a look that finds nothing new, since a renewal writes two files.
static void look(uv_timer_t *timer) {
    Https *https = (Https *)timer;
    Error error;
    bool has_changed = journal_look(&https->files);
    if (https->is_unsettled && !has_changed) {
        if (load(https, &error))
            log_line(https->log, "took up the certificate in %s", https->certificate_path);
        else
            log_error(https->log, "kept the certificate in use: %s", error.message);
    }
    https->is_unsettled = has_changed;
    bool has_lapsed = !tls_identity_is_current(https->identity, https->certificate_path, &error);
    if (has_lapsed && !https->has_lapsed)
        log_error(https->log, "browsers now refuse the page: %s", error.message);
    https->has_lapsed = has_lapsed;
}

bool https_open(Https *https, Server *server, Error *error) {
    const Settings *settings = &server->config->settings;
    *https = (Https){.log = server->log};
    uv_timer_init(&server->loop, &https->timer);
    if (!settings->tls_cert) return true;
    snprintf(https->certificate_path, PATH_SIZE, "%s", settings->tls_cert);
    snprintf(https->key_path, PATH_SIZE, "%s", settings->tls_key);
    journal_record_into(&https->files);
    bool loaded = load(https, error);
    journal_record_into(NULL);
    if (loaded) uv_timer_start(&https->timer, look, LOOK_INTERVAL_MS, LOOK_INTERVAL_MS);
    return loaded;
}

void https_close(Https *https) {
    uv_close((uv_handle_t *)&https->timer, NULL);
}

void https_free(Https *https) {
    tls_identity_free(https->identity);
    journal_free(&https->files);
}
