// Listening, the caps on connections, and the life of the libwebsockets context.
#include <stdlib.h>
#include <sys/resource.h>

#include "http/connection.h"

enum {
    BACKLOG = 512,
    DESCRIPTORS_MAX = 65536,
    FEW_CONNECTIONS = 256,
    CLOSE_GRACE_MS = 1000,
    CLOSE_POLL_MS = 10,
    NEVER_SECONDS = 86400
};

static int show_identity(SSL *connection, void *server) {
    return tls_identity_apply(*((HttpServer *)server)->options.tls, connection);
}

static int on_lws_event(struct lws *lws, enum lws_callback_reasons reason, void *user, void *bytes,
                        size_t size) {
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) {
        SSL_CTX_set_min_proto_version(user, TLS1_2_VERSION);
        SSL_CTX_set_cert_cb(user, show_identity, lws_context_user(lws_get_context(lws)));
        return 0;
    }
    if (reason == LWS_CALLBACK_RAW_ADOPT) return -1; // which is what it makes of CONNECT
    Connection *connection = lws ? lws_get_opaque_user_data(lws) : NULL;
    if (!connection) return 0;
    if (reason == LWS_CALLBACK_WSI_DESTROY) {
        connection->lws = NULL;
        connection_drop(connection);
        return 0;
    }
    return connection->socket ? websocket_on_event(connection->socket, reason, bytes, size)
                              : request_on_event(connection, reason, bytes, size);
}

bool http_charge_to(HttpRequest *request, uint32_t ip) {
    uint32_t others = 0;
    for (const Connection *other = request->server->newest; other; other = other->older)
        others += other != request && other->limited && other->charged_ip == ip;
    request->limited = others < request->server->options.connections_per_address_max;
    request->charged_ip = ip;
    return request->limited;
}

// Slow clients must not keep out a prompt one, so the oldest that no handler has taken on makes way.
static bool make_room(HttpServer *server) {
    if (server->connection_count <= server->options.connections_max) return true;
    Connection *slowest = NULL;
    for (Connection *other = server->newest->older; other; other = other->older)
        if (other->stage != STAGE_BODY && other->stage != STAGE_HANDLING && !other->greeted) slowest = other;
    if (slowest) connection_drop(slowest);
    return slowest != NULL;
}

static void on_connection(uv_stream_t *listener, int status) {
    HttpServer *server = listener->data;
    Connection *connection = status == 0 ? connection_accept(server) : NULL;
    if (!connection) return;
    const HttpOptions *options = &server->options;
    uint32_t ip = connection->head.peer;
    bool unlimited = options->is_unlimited(options->context, ip);
    bool is_allowed = unlimited || (http_charge_to(connection, ip) &&
                                    (!options->may_connect || options->may_connect(options->context, ip)));
    if (!is_allowed || !make_room(server) || !connection_adopt(connection)) connection_drop(connection);
}

static bool listen_on_port(HttpServer *server, Error *error) {
    const HttpOptions *options = &server->options;
    struct sockaddr_in address = {AF_INET, htons(options->port), {options->ip}};
    int result = uv_tcp_bind(&server->listener, (const struct sockaddr *)&address, 0);
    if (result == 0) result = uv_listen((uv_stream_t *)&server->listener, BACKLOG, on_connection);
    char ip[INET_ADDRSTRLEN];
    uv_ip4_name(&address, ip, sizeof ip);
    if (result == UV_EADDRINUSE)
        return FAIL(error,
                    "TCP port %u is already in use (%s:%u). Choose another with %s, or give it \"off\".",
                    options->port, ip, options->port, options->flag);
    return result == 0 || FAIL(error, "cannot listen on TCP %s:%u (%s): %s", ip, options->port, options->flag,
                               uv_strerror(result));
}

// The usual soft limit of 1,024 is too few. Containers may allow a billion, and libwebsockets would make a
// table of that size.
static void settle_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max < DESCRIPTORS_MAX ? limit.rlim_max : DESCRIPTORS_MAX;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool start_lws(HttpServer *server, Error *error) {
    static const struct lws_protocols PROTOCOLS[] = {{"grapnel", on_lws_event}, {0}};
    settle_descriptor_limit();
    lws_set_log_level(0, NULL); // it would write straight to stderr, and anyone could make it
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .foreign_loops = (void *[]){server->listener.loop},
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = PROTOCOLS,
        .max_http_header_data2 = HTTP_HEAD_BYTES_MAX,
        .timeout_secs = NEVER_SECONDS, // the deadlines are ours
        .timeout_secs_ah_idle = NEVER_SECONDS,
        .user = server,
        .alpn = "http/1.1",
    };
    // Its tables by descriptor take a megabyte. For a few connections it can search a short list instead.
    if (server->options.connections_max <= FEW_CONNECTIONS)
        info.fd_limit_per_thread = FEW_CONNECTIONS + BACKLOG;
    // A request in the clear is still read, so that it can be sent on to https://. Two of the flags share a
    // bit.
    if (server->options.tls)
        info.options |= // NOLINTNEXTLINE(misc-redundant-expression)
            LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX | LWS_SERVER_OPTION_ALLOW_NON_SSL_ON_SSL_PORT |
            LWS_SERVER_OPTION_ALLOW_HTTP_ON_HTTPS_LISTENER;
    server->lws = lws_create_context(&info);
    if (server->lws) server->vhost = lws_create_vhost(server->lws, &info);
    return server->vhost ||
           FAIL(error,
                "libwebsockets cannot start. Is its libuv plug-in (libwebsockets-evlib-uv) installed?");
}

bool http_open(HttpServer **opened, uv_loop_t *loop, const HttpOptions *options, Error *error) {
    HttpServer *server = *opened = calloc(1, sizeof *server);
    if (!server) return FAIL(error, "out of memory");
    server->options = *options;
    uv_tcp_init(loop, &server->listener);
    uv_timer_init(loop, &server->closer);
    server->listener.data = server->closer.data = server;
    return listen_on_port(server, error) && start_lws(server, error);
}

uint16_t http_port(const HttpServer *server) {
    struct sockaddr_in address = {0};
    uv_tcp_getsockname(&server->listener, (struct sockaddr *)&address, &(int){sizeof address});
    return ntohs(address.sin_port);
}

HttpAddress http_address(const HttpServer *server) {
    HttpAddress address;
    char ip[INET_ADDRSTRLEN] = "127.0.0.1";
    if (server->options.ip != INADDR_ANY) inet_ntop(AF_INET, &server->options.ip, ip, sizeof ip);
    snprintf(address.text, sizeof address.text, "%s:%u", ip, http_port(server));
    return address;
}

static void poll_closing(uv_timer_t *timer) {
    HttpServer *server = timer->data;
    if (server->newest && uv_now(timer->loop) < server->close_by_ms) return;
    while (server->newest)
        connection_drop(server->newest);
    lws_context_destroy(server->lws); // which only begins to close its handles
    uv_close((uv_handle_t *)timer, NULL);
}

void http_close(HttpServer *server) {
    if (!server) return;
    uv_close((uv_handle_t *)&server->listener, NULL);
    for (Connection *connection = server->newest; connection; connection = connection->older)
        if (connection->stage <= STAGE_BODY) {
            connection_park(connection);
            connection_set_deadline(connection, 0);
        }
    server->close_by_ms = uv_now(server->closer.loop) + CLOSE_GRACE_MS;
    uv_timer_start(&server->closer, poll_closing, 0, CLOSE_POLL_MS);
}

void http_free(HttpServer *server) {
    if (server) lws_context_destroy(server->lws); // the second call frees it
    free(server);
}
