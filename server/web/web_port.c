#include "web/web_port.h"

#include <stdlib.h>

#include "http/pages.h"
#include "web/file_route.h"
#include "web/https.h"
#include "web/web_player.h"
#include "web/webtransport_route.h"

// Beside its players' sockets, for pages being fetched. A browser opens six at once.
enum { SPARE_CONNECTIONS = 512, SPARE_CONNECTIONS_PER_ADDRESS = 32 };

enum { HINT_INTERVAL_MS = 60000, CONNECTIONS_PER_SECOND = 50 };

typedef struct {
    Server *server;
    HttpServer *http;
    Pages pages;
    bool is_on_loopback;
    FileRoute files;
    Https https;
    RateTable connections;
    WebTransportRoute webtransport;
    uint64_t hints_quiet_until_ms;
} WebPort;

// A proxy's connections are counted against its visitors, once their requests name them.
static bool is_unlimited(void *context, uint32_t ip) {
    const Config *config = ((WebPort *)context)->server->config;
    return address_is_exempt(&config->admission.connect.addresses, ip) ||
           address_list_has(&config->visitors.trusted_proxies, ip);
}

// Each may cost this thread a signature. A page makes one for each file, and a game may have thousands.
static bool may_connect(void *context, uint32_t ip) {
    return rate_table_take(&((WebPort *)context)->connections, ip,
                           (Rate){CONNECTIONS_PER_SECOND, ART_FILES_MAX + 1000}, steady_seconds());
}

// A browser does not tell its page why a WebSocket failed, so the log is where an operator finds out.
static void hint(WebPort *port, const char *text, LogField field) {
    uint64_t now = uv_now(&port->server->loop);
    if (now < port->hints_quiet_until_ms) return;
    port->hints_quiet_until_ms = now + HINT_INTERVAL_MS;
    log_event(port->server->log, LOG_WARNING, (LogField[]){field, {0}}, "%s", text);
}

static void play(WebPort *port, HttpRequest *request, Visitor visitor) {
    static const char FOREIGN[] = "refused a page of another site, which --allowed-origins does not name";
    const Config *config = port->server->config;
    const HttpHead *head = http_head(request);
    bool is_local = address_is_loopback(head->peer);
    // A proxy that adds no header cannot be told from a local browser, so loopback is not exempt by itself.
    RelayOrigin origin = {
        {visitor.ip},
        !visitor.forwarded && address_list_has(&config->admission.connect.addresses.exempt, visitor.ip),
        visitor.is_hearsay,
        head->is_encrypted || is_local || address_list_has(&config->visitors.trusted_proxies, head->peer),
        TRANSPORT_WEBSOCKET};
    if (head->forwarded_for[0] && !visitor.forwarded)
        hint(port, "ignored X-Forwarded-For from a peer that --trusted-proxies does not name",
             (LogField){"address",
                        inet_ntop(AF_INET, &visitor.ip, (char[INET_ADDRSTRLEN]){0}, INET_ADDRSTRLEN)});
    if (!head->wants_websocket && head->method != HTTP_POST) {
        http_reply(request, (HttpReply){426, HTTP_TEXT, "Upgrade: websocket\r\n"});
    } else if (!visitor_origin_is_allowed(&config->visitors, head->origin, head->host)) {
        hint(port, FOREIGN, (LogField){"origin", head->origin});
        http_reply_error(request, 403, "%s", FOREIGN);
    } else if (head->method == HTTP_POST) {
        webtransport_route_offer(&port->webtransport, request, visitor.ip);
    } else if (!web_player_accept_socket(port->server, request, origin)) {
        http_reply_error(request, 503, "out of memory");
    }
}

// A page that rebinds its name to loopback cannot add a header to a WebSocket, and the rest is no secret.
static bool is_host_welcome(const WebPort *port, const HttpHead *head) {
    const Config *config = port->server->config;
    return !port->is_on_loopback || head->is_encrypted || head->forwarded_for[0] ||
           host_is_local(head->host, config->settings.bind) ||
           visitor_host_is_named(&config->visitors, head->host);
}

// Someone has typed the address without its https://. The path is decoded by now, so they get the first page.
static void send_to_https(HttpRequest *request) {
    const char *host = http_head(request)->host;
    char header[sizeof(HttpHead){0}.host + 32];
    snprintf(header, sizeof header, "Location: https://%s/\r\n", host);
    if (host[0] && !host[strspn(host, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.:-_")])
        http_reply(request, (HttpReply){307, HTTP_TEXT, header});
    else
        http_reply_error(request, 400, "this port speaks HTTPS");
}

static void route(void *context, HttpRequest *request) {
    WebPort *port = context;
    const HttpHead *head = http_head(request);
    Visitor visitor;
    if (port->https.identity && !head->is_encrypted)
        send_to_https(request);
    else if (!is_host_welcome(port, head))
        http_reply_error(
            request, 403,
            "this port answers only to localhost and to addresses. A proxy must send X-Forwarded-For");
    else if (!visitor_identify(&port->server->config->visitors, head->peer, head->forwarded_for, &visitor))
        http_reply_error(request, 400, "X-Forwarded-For is not a list of addresses");
    else if (visitor.forwarded && !http_charge_to(request, visitor.ip))
        http_reply_error(request, 429, "too many connections from one address");
    else if (strcmp(head->path, "/play") == 0)
        play(port, request, visitor);
    else if (file_route_has(head->path))
        file_route_serve(&port->files, request);
    else
        pages_serve(&port->pages, request);
}

static bool open_port(Server *server, void **state, Error *error) {
    const Config *config = server->config;
    if (config->settings.web_port == PORT_OFF) return true;
    WebPort *port = *state = malloc(sizeof *port);
    if (!port) return FAIL(error, "out of memory");
    *port = (WebPort){server, .pages = pages_find("web", true), address_is_loopback(config->address.ip)};
    file_route_open(&port->files, server);
    rate_table_init(&port->connections);
    if (!https_open(&port->https, server, error)) return false;
    HttpOptions options = {
        .flag = "--web-port",
        .ip = config->address.ip,
        .port = (uint16_t)config->settings.web_port,
        .connections_max = server->relay.capacity + SPARE_CONNECTIONS,
        .connections_per_address_max =
            config->admission.connect.addresses.players_max + SPARE_CONNECTIONS_PER_ADDRESS,
        .is_unlimited = is_unlimited,
        .handle = route,
        .context = port,
        .may_connect = may_connect,
        .tls = port->https.identity ? &port->https.identity : NULL,
    };
    if (!http_open(&port->http, &server->loop, &options, error)) return false;
    webtransport_route_open(&port->webtransport, server, &options, http_port(port->http));
    log_line(server->log, "play at %s://%s/", options.tls ? "https" : "http", http_address(port->http).text);
    return true;
}

static void close_port(void *state) {
    WebPort *port = state;
    file_route_close(&port->files);
    https_close(&port->https);
    http_close(port->http);
    webtransport_stop(port->webtransport.port);
}

static void free_port(void *state) {
    WebPort *port = state;
    http_free(port->http);
    webtransport_free(port->webtransport.port);
    https_free(&port->https);
    free(port);
}

const Service WEB_PORT = {open_port, close_port, free_port};
