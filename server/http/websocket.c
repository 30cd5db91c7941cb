#include <assert.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "http/connection.h"
#include "math/scalar.h"

enum { PING_INTERVAL_MS = 250, CLOSE_DEADLINE_MS = 2000, UNSENT_BYTES_MAX = 2048, BURST_SECONDS = 5 };

// A ping that is this much later than the quickest shows a queue somewhere on the way.
#define BACKLOG_SECONDS 0.25

typedef struct Message {
    struct Message *next;
    size_t size;
    uint8_t bytes[]; // after LWS_PRE for the frame's header
} Message;

struct WebSocket {
    Connection *connection;
    WebSocketOwner owner; // zeroed once it has let go
    bool established;

    Message *first, *last, *latest;
    size_t queued_bytes;

    uint8_t incoming[WEBSOCKET_MESSAGE_BYTES_MAX];
    size_t incoming_size;
    double allowance; // of frames
    uint64_t bytes_received;
    uint16_t client_close_code;

    bool ping_due;
    uint64_t ping_sent_ns; // 0 if none is unanswered. It is also the ping's payload
    uint64_t opened_ms, answered_ms;
    double round_trip_min;

    uint16_t close_code;
    char close_text[120];
};

static void want_to_write(WebSocket *socket) {
    if (socket->established) lws_callback_on_writable(socket->connection->lws);
}

static void reject(WebSocket *socket, uint16_t code, const char *text) {
    WebSocketOwner owner = socket->owner;
    websocket_close(socket, code, text);
    owner.on_closed(owner.context, 0);
}

// libwebsockets answers pings without telling us, so only the kernel's count shows a flood of them.
static bool is_flooding(WebSocket *socket) {
    uint64_t before = socket->bytes_received;
    socket->bytes_received = tcp_counts(lws_get_socket_fd(socket->connection->lws)).bytes_received;
    return socket->bytes_received - before > WEBSOCKET_BURST_BYTES_MAX;
}

static void on_ping_timer(uv_timer_t *timer) {
    WebSocket *socket = ((Connection *)timer->data)->socket;
    if (!socket->connection->greeted && uv_now(timer->loop) - socket->opened_ms > HTTP_DEADLINE_MS) {
        reject(socket, socket->owner.late_code, "no hello");
        return;
    }
    if (uv_now(timer->loop) - socket->answered_ms > WEBSOCKET_SILENCE_MS_MAX || is_flooding(socket)) {
        connection_drop(socket->connection);
        return;
    }
    socket->allowance =
        min_of(socket->allowance + WEBSOCKET_MESSAGES_PER_SECOND_MAX * PING_INTERVAL_MS / 1000.0,
               WEBSOCKET_MESSAGES_PER_SECOND_MAX * BURST_SECONDS);
    socket->ping_due = !socket->ping_sent_ns;
    if (socket->ping_due) want_to_write(socket);
}

static Message *take_queued(WebSocket *socket) {
    Message *message = socket->first;
    socket->first = message->next;
    socket->queued_bytes -= sizeof *message + LWS_PRE + message->size;
    return message;
}

static void destroy(WebSocket *socket) {
    if (socket->owner.on_closed) socket->owner.on_closed(socket->owner.context, socket->client_close_code);
    while (socket->first)
        free(take_queued(socket));
    free(socket->latest);
    free(socket);
}

WebSocket *websocket_accept(HttpRequest *request, WebSocketOwner owner) {
    assert(owner.late_code); // 0 stands for a socket that is still open
    WebSocket *socket = calloc(1, sizeof *socket);
    if (!socket) return NULL;
    *socket = (WebSocket){.connection = request,
                          .owner = owner,
                          .allowance = WEBSOCKET_MESSAGES_PER_SECOND_MAX,
                          .ping_due = true,
                          .opened_ms = uv_now(request->timer.loop),
                          .answered_ms = uv_now(request->timer.loop),
                          .round_trip_min = 1};
    request->socket = socket;
    request->destroy_socket = destroy;
    request->stage = STAGE_WEBSOCKET;
    // What the kernel has taken can no longer be replaced.
    setsockopt(lws_get_socket_fd(request->lws), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES_MAX},
               sizeof(int));
    connection_close_tcp(request);
    uv_timer_start(&request->timer, on_ping_timer, PING_INTERVAL_MS, PING_INTERVAL_MS);
    return socket;
}

void websocket_close(WebSocket *socket, uint16_t code, const char *text) {
    socket->owner = (WebSocketOwner){0};
    socket->close_code = code;
    text_printable(socket->close_text, sizeof socket->close_text, text);
    connection_set_deadline(socket->connection, CLOSE_DEADLINE_MS);
    want_to_write(socket);
}

static Message *message_create(const uint8_t *bytes, size_t size) {
    Message *message = malloc(sizeof *message + LWS_PRE + size);
    if (!message) return NULL;
    *message = (Message){.size = size};
    memcpy(message->bytes + LWS_PRE, bytes, size);
    return message;
}

bool websocket_send(WebSocket *socket, const uint8_t *bytes, size_t size) {
    size_t queued_bytes = socket->queued_bytes + sizeof(Message) + LWS_PRE + size;
    Message *message = queued_bytes <= WEBSOCKET_QUEUE_BYTES_MAX ? message_create(bytes, size) : NULL;
    if (!message) return false;
    *(socket->first ? &socket->last->next : &socket->first) = message;
    socket->last = message;
    socket->queued_bytes = queued_bytes;
    want_to_write(socket);
    return true;
}

static double ping_age_seconds(const WebSocket *socket) {
    return socket->ping_sent_ns ? (double)(uv_hrtime() - socket->ping_sent_ns) / 1e9 : 0;
}

// The kernel cannot see what waits in a proxy or in the client's own buffer, but a ping waits behind it.
static bool may_send_latest(const WebSocket *socket) {
    return socket->latest && ping_age_seconds(socket) < socket->round_trip_min + BACKLOG_SECONDS;
}

void websocket_send_latest(WebSocket *socket, const uint8_t *bytes, size_t size) {
    free(socket->latest);
    socket->latest = message_create(bytes, size);
    if (may_send_latest(socket)) want_to_write(socket);
}

// NULL when nothing is ready to go.
static Message *take_next(WebSocket *socket, enum lws_write_protocol *kind) {
    *kind = socket->ping_due ? LWS_WRITE_PING : LWS_WRITE_BINARY;
    if (socket->ping_due) {
        socket->ping_due = false;
        socket->ping_sent_ns = uv_hrtime();
        return message_create((const uint8_t *)&socket->ping_sent_ns, sizeof socket->ping_sent_ns);
    }
    if (socket->first) return take_queued(socket);
    if (socket->close_code || !may_send_latest(socket)) return NULL;
    Message *latest = socket->latest;
    socket->latest = NULL;
    return latest;
}

// From outside libwebsockets: asked by a callback's result, Debian's build hangs up without the closing
// frame.
static void send_close(uv_timer_t *timer) {
    Connection *connection = timer->data;
    WebSocket *socket = connection->socket;
    connection_set_deadline(connection, CLOSE_DEADLINE_MS);
    if (!socket->established) return;
    socket->established = false;
    lws_close_reason(connection->lws, socket->close_code, (uint8_t *)socket->close_text,
                     strlen(socket->close_text));
    lws_set_timeout(connection->lws, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

static int on_writable(WebSocket *socket, struct lws *lws) {
    enum lws_write_protocol kind;
    Message *message = take_next(socket, &kind);
    if (!message && socket->close_code) uv_timer_start(&socket->connection->timer, send_close, 0, 0);
    if (!message) return 0;
    int written = lws_write(lws, message->bytes + LWS_PRE, message->size, kind);
    free(message);
    if (socket->first || socket->close_code || may_send_latest(socket)) want_to_write(socket);
    return written < 0;
}

static void on_pong(WebSocket *socket, const void *bytes, size_t size) {
    if (!socket->ping_sent_ns || size != sizeof socket->ping_sent_ns ||
        memcmp(bytes, &socket->ping_sent_ns, size) != 0)
        return;
    // It creeps up, to follow a route that has got longer.
    socket->round_trip_min = min_of(ping_age_seconds(socket), socket->round_trip_min + 0.01);
    socket->ping_sent_ns = 0;
    socket->answered_ms = uv_now(socket->connection->timer.loop);
    if (socket->latest) want_to_write(socket);
}

static void on_message_part(WebSocket *socket, struct lws *lws, const uint8_t *bytes, size_t size) {
    if (!lws_frame_is_binary(lws)) {
        reject(socket, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, "messages must be binary");
    } else if (size > sizeof socket->incoming - socket->incoming_size ||
               lws_remaining_packet_payload(lws) > sizeof socket->incoming - socket->incoming_size - size) {
        reject(socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, "the message is too long");
    } else if (--socket->allowance < 0) {
        reject(socket, LWS_CLOSE_STATUS_POLICY_VIOLATION, "too many messages");
    } else {
        if (size) memcpy(socket->incoming + socket->incoming_size, bytes, size);
        socket->incoming_size += size;
        if (!lws_is_final_fragment(lws)) return;
        size = socket->incoming_size;
        socket->incoming_size = 0;
        socket->connection->greeted |=
            socket->owner.on_message(socket->owner.context, socket->incoming, size);
    }
}

int websocket_on_event(WebSocket *socket, enum lws_callback_reasons reason, void *bytes, size_t size) {
    struct lws *lws = socket->connection->lws;
    const uint8_t *data = bytes;
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
        socket->established = true;
        want_to_write(socket);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE: return on_writable(socket, lws);
    case LWS_CALLBACK_RECEIVE:
        if (!socket->close_code) on_message_part(socket, lws, data, size);
        return 0;
    case LWS_CALLBACK_RECEIVE_PONG: on_pong(socket, bytes, size); return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        if (size >= 2) socket->client_close_code = (uint16_t)(data[0] << 8 | data[1]);
        return 0;
    case LWS_CALLBACK_CLOSED: socket->established = false; return 0;
    default: return 0;
    }
}
