// Reading a request's head and body, and handing it over.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "http/connection.h"

const HttpHead *http_head(const HttpRequest *request) {
    return &request->head;
}

Bytes *http_body(HttpRequest *request) {
    return &request->body;
}

// False if it is too long.
static bool copy_header(const Connection *connection, enum lws_token_indexes name, char *out, size_t size) {
    bool fits = lws_hdr_copy(connection->lws, out, (int)size, name) >= 0;
    if (!fits) *out = '\0';
    return fits;
}

// Part by part, since versions of libwebsockets differ in what they put between them.
static bool copy_query(const Connection *connection, char *out, size_t size) {
    if ((size_t)lws_hdr_total_length(connection->lws, WSI_TOKEN_HTTP_URI_ARGS) + 1 >= size) return false;
    char part[sizeof connection->head.query];
    for (int i = 0;
         lws_hdr_copy_fragment(connection->lws, part, sizeof part, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0; i++)
        text_append(out, size, "%s%s", i ? "&" : "", part);
    return true;
}

static bool has_header(const Connection *connection, enum lws_token_indexes name) {
    return lws_hdr_total_length(connection->lws, name) > 0;
}

// False if the path is too long.
static bool read_head(Connection *connection) {
    static const enum lws_token_indexes PATHS[] = {
        [HTTP_GET] = WSI_TOKEN_GET_URI, [HTTP_HEAD] = WSI_TOKEN_HEAD_URI, [HTTP_POST] = WSI_TOKEN_POST_URI};

    HttpHead *head = &connection->head;
    head->is_encrypted = lws_is_ssl(connection->lws);
    while (head->method < HTTP_OTHER && !has_header(connection, PATHS[head->method]))
        head->method++;
    if (!copy_header(connection, WSI_TOKEN_HOST, head->host, sizeof head->host)) memcpy(head->host, "?", 2);
    copy_header(connection, WSI_TOKEN_HTTP_AUTHORIZATION, head->authorization, sizeof head->authorization);
    copy_header(connection, WSI_TOKEN_HTTP_IF_NONE_MATCH, head->if_none_match, sizeof head->if_none_match);
    if (!copy_header(connection, WSI_TOKEN_ORIGIN, head->origin, sizeof head->origin))
        memcpy(head->origin, "?", 2);
    if (!copy_header(connection, WSI_TOKEN_X_FORWARDED_FOR, head->forwarded_for, sizeof head->forwarded_for))
        memcpy(head->forwarded_for, "?", 2);
    if (!copy_query(connection, head->query, sizeof head->query)) memcpy(head->query, "?", 2);
    return head->method == HTTP_OTHER ||
           copy_header(connection, PATHS[head->method], head->path, sizeof head->path);
}

static void hand_over(Connection *connection, HttpHandler *handle) {
    connection->stage = STAGE_HANDLING;
    uv_timer_stop(&connection->timer);
    handle(connection->server->options.context, connection);
    if (connection->stage == STAGE_HANDLING) connection_park(connection);
}

static void on_head(Connection *connection) {
    if (!read_head(connection))
        http_reply_error(connection, 414, "the path is over %zu bytes", sizeof connection->head.path - 1);
    else if (connection->head.method == HTTP_OTHER)
        http_reply_error(connection, 501, "only GET, HEAD and POST are served");
    else
        hand_over(connection, connection->server->options.handle);
}

void http_read_body(HttpRequest *request, size_t size_max, HttpHandler *then) {
    static char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    char length[20];
    if (!copy_header(request, WSI_TOKEN_HTTP_CONTENT_LENGTH, length, sizeof length) ||
        length[strspn(length, "0123456789")] || has_header(request, WSI_TOKEN_HTTP_TRANSFER_ENCODING)) {
        http_reply_error(request, 411, "the body needs a Content-Length, and no Transfer-Encoding");
        return;
    }
    size_t size = request->body_size_expected = strtoull(length, NULL, 10);
    if (size > size_max) {
        http_reply_error(request, 413, "the body is %zu bytes, and the limit is %zu", size, size_max);
    } else if (!(request->body.data = calloc(size + 1, 1))) {
        http_reply_error(request, 503, "out of memory");
    } else if (size == 0) {
        hand_over(request, then);
    } else {
        request->stage = STAGE_BODY;
        request->on_body = then;
        connection_set_deadline(request, transfer_deadline_ms(size));
        if (has_header(request, WSI_TOKEN_HTTP_EXPECT) && !request->head.is_encrypted)
            uv_try_write((uv_stream_t *)&request->tcp, &(uv_buf_t){go_on, sizeof go_on - 1}, 1);
    }
}

static void on_body_part(Connection *connection, const void *bytes, size_t size) {
    Bytes *body = &connection->body;
    size_t missing = connection->body_size_expected - body->size;
    if (size > missing) size = missing;
    memcpy(body->data + body->size, bytes, size);
    body->size += size;
    if (size == missing) hand_over(connection, connection->on_body);
}

// libwebsockets can only grant an upgrade or hang up. With the header blanked, it takes the request for a
// plain one, which lets a refusal say why, and serves the clients that offer HTTP/2.
static void on_upgrade(Connection *connection, char *protocol) {
    connection->head.wants_websocket =
        strcasecmp(protocol, "websocket") == 0 && has_header(connection, WSI_TOKEN_GET_URI);
    if (connection->head.wants_websocket) on_head(connection);
    if (!connection->socket) *protocol = '\0';
}

int request_on_event(Connection *connection, enum lws_callback_reasons reason, void *bytes, size_t size) {
    if (reason == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE && connection->stage == STAGE_HEAD)
        on_upgrade(connection, bytes);
    else if (reason == LWS_CALLBACK_HTTP && connection->stage == STAGE_HEAD)
        on_head(connection);
    else if (reason == LWS_CALLBACK_HTTP_BODY && connection->stage == STAGE_BODY && size)
        on_body_part(connection, bytes, size);
    return 0;
}
