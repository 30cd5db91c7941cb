#include "web/webtransport_route.h"

#include <errno.h>
#include <string.h>

#include "base/json_writer.h"
#include "web/web_player.h"

#define PATH_START "/play?ticket="

// A ticket is good in the window that it was made in, and the next.
enum { TICKET_WINDOW_MS = 30000 };

typedef struct {
    char text[sizeof PATH_START + 2 * (size_t)crypto_auth_BYTES];
} TicketPath;

static TicketPath ticket_path(const WebTransportRoute *route, const char *origin, uint64_t windows_ago) {
    char signed_text[sizeof(HttpHead){0}.origin + 32];
    unsigned long long window = uv_now(&route->server->loop) / TICKET_WINDOW_MS - windows_ago;
    snprintf(signed_text, sizeof signed_text, "%llu %s", window, origin);
    uint8_t ticket[crypto_auth_BYTES];
    crypto_auth(ticket, (const uint8_t *)signed_text, strlen(signed_text), route->ticket_key);
    TicketPath path = {PATH_START};
    sodium_bin2hex(path.text + strlen(PATH_START), 2 * sizeof ticket + 1, ticket, sizeof ticket);
    return path;
}

static bool has_ticket(const WebTransportRoute *route, const WebTransportRequest *request) {
    bool found = false;
    for (uint64_t ago = 0; ago < 2 && strlen(request->path) + 1 == sizeof(TicketPath); ago++)
        found |= sodium_memcmp(ticket_path(route, request->origin, ago).text, request->path,
                               sizeof(TicketPath)) == 0;
    return found;
}

void webtransport_route_offer(WebTransportRoute *route, HttpRequest *request, uint32_t visitor) {
    CertificateHashes hashes;
    JsonWriter writer = {http_begin(request)};
    json_open_object(&writer, NULL);
    bool is_in_reach =
        !address_is_loopback(route->server->config->address.ip) || address_is_loopback(visitor);
    if (route->port && is_in_reach && webtransport_hashes(route->port, &hashes)) {
        json_put_text(&writer, "path", ticket_path(route, http_head(request)->origin, 0).text);
        // Otherwise it is the number that the page used, which a container or a fleet may have mapped.
        if (http_head(request)->forwarded_for[0]) json_put_integer(&writer, "port", route->number);
        json_open_list(&writer, "hashes");
        json_put_text(&writer, NULL, hashes.current);
        json_put_text(&writer, NULL, hashes.next);
        json_close_list(&writer);
    }
    json_close_object(&writer);
    http_finish(request, (HttpReply){200, HTTP_JSON, "Access-Control-Allow-Origin: *\r\n"});
}

static const AddressRules *rules_of(const WebTransportRoute *route) {
    return &route->server->config->admission.connect.addresses;
}

static bool is_unlimited(void *route, uint32_t ip) {
    return address_is_exempt(rules_of(route), ip);
}

// The lobby counts attempts to join, as for a WebSocket. This guards only the handshake's work, and Firefox
// makes two for each session.
static bool may_connect(void *context, uint32_t ip) {
    WebTransportRoute *route = context;
    Rate rate = rules_of(route)->connects;
    return is_unlimited(route, ip) ||
           rate_table_take(&route->handshakes, ip, (Rate){2 * rate.per_second, 2 * rate.burst},
                           steady_seconds());
}

static void handle(void *context, WebTransport *session, const WebTransportRequest *request) {
    WebTransportRoute *route = context;
    if (!has_ticket(route, request)) return;
    web_player_accept_session(route->server, session,
                              (RelayOrigin){{request->peer},
                                            address_list_has(&rules_of(route)->exempt, request->peer),
                                            .may_be_plain = true,
                                            .transport = TRANSPORT_WEBTRANSPORT});
}

void webtransport_route_open(WebTransportRoute *route, Server *server, const HttpOptions *tcp,
                             uint16_t number) {
    route->server = server;
    route->number = number;
    crypto_auth_keygen(route->ticket_key);
    rate_table_init(&route->handshakes);
    route->port =
        webtransport_listen(&server->loop, &(WebTransportOptions){tcp->ip, number, tcp->connections_max,
                                                                  tcp->connections_per_address_max,
                                                                  is_unlimited, may_connect, handle, route});
    if (!route->port)
        log_event(server->log, tcp->port ? LOG_WARNING : LOG_INFO, NULL,
                  "browsers will use WebSockets, since WebTransport cannot have UDP port %u: %s. Choose a "
                  "--web-port that no thread or other program has",
                  number, strerror(errno));
}
