// Writing a reply, and closing the connection after it.
#include <stdlib.h>

#include "content/json_writer.h"
#include "http/connection.h"

enum { LINGER_MS = 2000 };

static const char *status_phrase(int status) {
    switch (status) {
    case 200: return "OK";
    case 304: return "Not Modified";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 409: return "Conflict";
    case 411: return "Length Required";
    case 413: return "Content Too Large";
    case 414: return "URI Too Long";
    case 426: return "Upgrade Required";
    case 429: return "Too Many Requests";
    case 501: return "Not Implemented";
    case 503: return "Service Unavailable";
    default: return "Error";
    }
}

static void lend_scrap(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer) {
    static _Thread_local char scrap[4096];
    (void)handle;
    (void)wanted;
    *buffer = uv_buf_init(scrap, sizeof scrap);
}

static void discard(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    (void)buffer;
    if (size < 0) connection_drop(stream->data);
}

// Closing with input unread would reset the connection, and the client could lose its reply.
static void linger(uv_write_t *write, int status) {
    Connection *connection = write->handle->data;
    if (!connection->server) return;
    connection_set_deadline(connection, LINGER_MS);
    if (status != 0 || uv_shutdown(&connection->shutdown, write->handle, NULL) != 0 ||
        uv_read_start(write->handle, lend_scrap, discard) != 0)
        connection_drop(connection);
}

static bool write_head(Bytes *head, const HttpReply *reply) {
    FILE *out = open_memstream(&head->data, &head->size);
    if (!out) return false;
    fprintf(out, "HTTP/1.1 %d %s\r\n", reply->status, status_phrase(reply->status));
    if (reply->type)
        fprintf(out, "Content-Type: %s\r\nContent-Length: %zu\r\n", reply->type, reply->body.size);
    fprintf(out, "Connection: close\r\nCache-Control: %s\r\nX-Content-Type-Options: nosniff\r\n%s\r\n",
            reply->immutable ? "max-age=31536000, immutable" : "no-cache",
            reply->headers ? reply->headers : "");
    return fclose(out) == 0;
}

void http_reply(HttpRequest *request, HttpReply reply) {
    request->stage = STAGE_REPLYING;
    request->reply = reply;
    if (!request->server) {
        connection_collect(request);
        return;
    }
    connection_park(request);
    bool writing = write_head(&request->reply_head, &reply);
    uv_buf_t parts[] = {{request->reply_head.data, request->reply_head.size},
                        {reply.body.data, reply.body.size}};
    unsigned count = request->head.method == HTTP_HEAD || !reply.body.size ? 1 : 2;
    writing = writing && uv_write(&request->write, (uv_stream_t *)&request->tcp, parts, count, linger) == 0;
    connection_set_deadline(request, writing ? transfer_deadline_ms(reply.body.size) : 0);
}

FILE *http_begin(HttpRequest *request) {
    request->draft = open_memstream(&request->draft_bytes.data, &request->draft_bytes.size);
    if (!request->draft) abort(); // a few hundred bytes could not be had
    return request->draft;
}

void http_finish(HttpRequest *request, HttpReply reply) {
    bool whole = !ferror(request->draft);
    if (fclose(request->draft) != 0 || !whole) {
        bytes_free(&request->draft_bytes);
        reply = (HttpReply){503, HTTP_TEXT};
    }
    reply.body = request->draft_bytes;
    reply.release = bytes_free;
    http_reply(request, reply);
}

void http_reply_text(HttpRequest *request, int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(http_begin(request), format, arguments);
    va_end(arguments);
    http_finish(request, (HttpReply){status, HTTP_TEXT});
}

void http_reply_error(HttpRequest *request, int status, const char *format, ...) {
    Error error;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&error, format, arguments);
    va_end(arguments);
    JsonWriter writer = {http_begin(request)};
    json_open_object(&writer, NULL);
    json_put_text(&writer, "error", error.message);
    json_close_object(&writer);
    http_finish(request,
                (HttpReply){status, HTTP_JSON, status == 401 ? "WWW-Authenticate: Bearer\r\n" : NULL});
}
