#include "admin/admin_port.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "admin/admin_files.h"
#include "admin/api.h"
#include "admin/metrics.h"
#include "http/pages.h"
#include "store/data_dir.h"

enum { CONNECTIONS_MAX = 256, CONNECTIONS_PER_ADDRESS_MAX = 32 };

typedef struct {
    Server *server;
    HttpServer *http;
    Pages pages;
    bool is_on_loopback;
    uint8_t token[KEY_BYTES];
    char address_path[PATH_SIZE + sizeof ADMIN_ADDRESS_FILE];
    HttpAddress address;
    EventReaders events;
} AdminPort;

static bool is_unlimited(void *context, uint32_t ip) {
    (void)context;
    return address_is_loopback(ip);
}

static bool is_authorised(const AdminPort *port, const char *header) {
    static const char SCHEME[] = "Bearer ";
    uint8_t given[KEY_BYTES];
    return strncasecmp(header, SCHEME, strlen(SCHEME)) == 0 &&
           key_from_text(header + strlen(SCHEME), given) && sodium_memcmp(given, port->token, KEY_BYTES) == 0;
}

static void on_api_body(void *context, HttpRequest *request) {
    AdminPort *port = context;
    api_answer(port->server, &port->events, request);
}

// A page that rebinds its name to loopback can add any header but the token. So a proxy's header alone opens
// only what tells it nothing: the operator's page, and the API's demand for that token.
static bool is_host_welcome(const AdminPort *port, const HttpHead *head) {
    const Config *config = port->server->config;
    if (!port->is_on_loopback || host_is_local(head->host, config->settings.admin_bind) ||
        (port->server->data_dir && is_authorised(port, head->authorization)))
        return true;
    bool tells = strcmp(head->path, "/healthz") == 0 || strcmp(head->path, "/metrics") == 0;
    return head->forwarded_for[0] &&
           (!tells || address_list_has(&config->visitors.trusted_proxies, head->peer));
}

static void route(void *context, HttpRequest *request) {
    AdminPort *port = context;
    const HttpHead *head = http_head(request);
    if (!is_host_welcome(port, head)) {
        http_reply_error(
            request, 403,
            "this port answers only to localhost and to addresses. A proxy must send X-Forwarded-For, "
            "and be named in --trusted-proxies");
    } else if (strcmp(head->path, "/healthz") == 0) {
        bool healthy = server_is_healthy(port->server);
        http_reply_text(request, healthy ? 200 : 503, healthy ? "ok\n" : "ticks are not advancing\n");
    } else if (strcmp(head->path, "/metrics") == 0) {
        metrics_write(http_begin(request), port->server);
        http_finish(request, (HttpReply){200, METRICS_TYPE});
    } else if (strncmp(head->path, "/api/", strlen("/api/")) != 0) {
        pages_serve(&port->pages, request);
    } else if (!port->server->data_dir) {
        http_reply_error(request, 403,
                         "the server has no data folder to keep a token in; start it with --data-dir");
    } else if (!is_authorised(port, head->authorization)) {
        http_reply_error(
            request, 401,
            "send the header \"Authorization: Bearer TOKEN\", with the token from " ADMIN_TOKEN_FILE
            " in the data folder");
    } else {
        http_read_body(request, api_body_size_max(head), on_api_body);
    }
}

static void publish_address(AdminPort *port) {
    snprintf(port->address_path, sizeof port->address_path, "%s/" ADMIN_ADDRESS_FILE, port->server->data_dir);
    FILE *file = fopen(port->address_path, "we");
    if (file) fputs(port->address.text, file);
    if (!file || fclose(file) != 0)
        log_warning(port->server->log, "%s: %s. grapnel-admin will need --admin-port", port->address_path,
                    strerror(errno));
}

// A later server that shares the folder may have put its own there.
static void withdraw_address(const AdminPort *port) {
    Bytes published;
    if (!file_read(port->address_path, MEBIBYTE, &published, &(Error){0})) return;
    if (strcmp(published.data, port->address.text) == 0) unlink(port->address_path);
    bytes_free(&published);
}

static bool open_port(Server *server, void **state, Error *error) {
    const Config *config = server->config;
    if (config->settings.admin_port == PORT_OFF) return true;
    AdminPort *port = *state = malloc(sizeof *port);
    if (!port) return FAIL(error, "out of memory");
    *port =
        (AdminPort){server, .pages = pages_find("operator", false), address_is_loopback(config->admin_ip)};
    event_readers_open(&port->events, server);
    HttpOptions options = {
        .flag = "--admin-port",
        .ip = config->admin_ip,
        .port = (uint16_t)config->settings.admin_port,
        .connections_max = CONNECTIONS_MAX,
        .connections_per_address_max = CONNECTIONS_PER_ADDRESS_MAX,
        .is_unlimited = is_unlimited,
        .handle = route,
        .context = port,
    };
    if (server->data_dir && !secret_load(server->data_dir, ADMIN_TOKEN_FILE, port->token, error))
        return false;
    if (!http_open(&port->http, &server->loop, &options, error)) return false;
    port->address = http_address(port->http);
    if (server->data_dir) publish_address(port);
    log_line(server->log, "operate at http://%s/", port->address.text);
    return true;
}

static void close_port(void *state) {
    AdminPort *port = state;
    if (port->address_path[0]) withdraw_address(port);
    event_readers_close(&port->events);
    http_close(port->http);
}

static void free_port(void *state) {
    http_free(((AdminPort *)state)->http);
    free(state);
}

const Service ADMIN_PORT = {open_port, close_port, free_port};
