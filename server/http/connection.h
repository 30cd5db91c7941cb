// What the files of this folder share.
//
// libwebsockets parses requests and speaks WebSocket, on a duplicate of each accepted socket. Accepting and
// replying stay with libuv: version 4.1 has no cap per address, renews its deadlines with every byte, and
// spins if a client sends more while its reply is under way. It also does the handshake of TLS, whose keys a
// reply then borrows.
#pragma once

#include <libwebsockets.h>

#include "http/http.h"
#include "http/websocket.h"

typedef enum {
    STAGE_HEAD,
    STAGE_BODY,
    STAGE_HANDLING, // the handler owes an answer
    STAGE_REPLYING,
    STAGE_WEBSOCKET,
} Stage;

typedef struct HttpConnection {
    HttpServer *server; // NULL once it has been dropped
    struct HttpConnection *newer, *older;
    uv_tcp_t tcp; // closed once it is a WebSocket
    uv_timer_t timer;
    uint32_t open_handles;
    struct lws *lws;
    Stage stage;
    bool limited; // whether it counts against `charged_ip`
    uint32_t charged_ip;

    HttpHead head;
    Bytes body;
    size_t body_size_expected;
    HttpHandler *on_body;

    FILE *draft;
    Bytes draft_bytes, reply_head;
    Bytes slice;           // of a reply that cannot be sent from where it is
    uint64_t wire_surplus; // all that has been sent but the body
    HttpReply reply;
    size_t body_allowed, body_written;
    bool is_writing;
    uv_write_t write;
    uv_shutdown_t shutdown;

    WebSocket *socket;
    void (*destroy_socket)(WebSocket *socket);
    bool greeted; // as the socket's owner judges
} Connection;

struct HttpServer {
    HttpOptions options;
    uv_tcp_t listener;
    uv_timer_t closer;
    struct lws_context *lws;
    struct lws_vhost *vhost;
    Connection *newest;
    uint32_t connection_count;
    uint64_t close_by_ms;
};

// Takes over the accepted socket that waits at the listener. NULL if that fails.
Connection *connection_accept(HttpServer *server);
bool connection_adopt(Connection *connection);
// The connection is dropped after this long. From inside libwebsockets, that is the only way to drop it.
void connection_set_deadline(Connection *connection, uint64_t milliseconds);
void connection_drop(Connection *connection);
void connection_close_tcp(Connection *connection);
// Makes libwebsockets leave the socket alone.
void connection_park(Connection *connection);
// Frees it, if it has been dropped and nobody holds it.
void connection_collect(Connection *connection);

static inline uint64_t transfer_deadline_ms(size_t bytes) {
    return HTTP_DEADLINE_MS + bytes * 1000 / HTTP_BYTES_PER_SECOND_MIN;
}

// Each returns nonzero to close the connection.
int request_on_event(Connection *connection, enum lws_callback_reasons reason, void *bytes, size_t size);
int websocket_on_event(WebSocket *socket, enum lws_callback_reasons reason, void *bytes, size_t size);
