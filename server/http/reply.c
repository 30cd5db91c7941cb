// Writing a reply, and closing the connection after it.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json_writer.h"
#include "http/connection.h"

enum { LINGER_MS = 2000, SLICE_BYTES = 64 << 10 };

static const char *status_phrase(int status) {
    switch (status) {
    case 200: return "OK";
    case 304: return "Not Modified";
    case 307: return "Temporary Redirect";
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
static bool linger(Connection *connection) {
    uv_stream_t *stream = (uv_stream_t *)&connection->tcp;
    connection_set_deadline(connection, LINGER_MS);
    return uv_shutdown(&connection->shutdown, stream, NULL) == 0 &&
           uv_read_start(stream, lend_scrap, discard) == 0;
}

static void on_written(uv_write_t *write, int status);

static bool read_slice(Connection *connection, uv_buf_t *part) {
    Bytes *slice = &connection->slice;
    *slice = (Bytes){malloc(part->len + 1), part->len};
    part->base = slice->data;
    return slice->data && pread(connection->reply.file, slice->data, part->len,
                                (off_t)connection->body_written) == (ssize_t)part->len;
}

// Makes the first part the records of both, and the second empty.
static bool encrypt(Connection *connection, uv_buf_t parts[2], bool is_last) {
    SSL *tls = connection->lws ? lws_get_ssl(connection->lws) : NULL;
    BIO *records = tls ? BIO_new(BIO_s_mem()) : NULL;
    if (!records) return false;
    if (BIO_method_type(SSL_get_wbio(tls)) != BIO_TYPE_MEM)
        connection->wire_surplus = BIO_number_written(SSL_get_wbio(tls));
    SSL_set0_wbio(tls, records);
    SSL_clear_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE);
    for (int i = 0; i < 2; i++)
        if (parts[i].len && SSL_write(tls, parts[i].base, (int)parts[i].len) <= 0) return false;
    if (is_last) SSL_shutdown(tls);
    bytes_free(&connection->slice);
    size_t size = BIO_ctrl_pending(records);
    connection->slice = (Bytes){malloc(size), size};
    parts[0] = (uv_buf_t){connection->slice.data, size};
    parts[1].len = 0;
    return parts[0].base && BIO_read(records, parts[0].base, (int)size) > 0;
}

static bool is_whole(const Connection *connection) {
    return connection->head.method == HTTP_HEAD || connection->body_written == connection->reply.body.size;
}

// `head` may be empty.
static bool write_allowed(Connection *connection, uv_buf_t head) {
    size_t size = connection->body_allowed - connection->body_written;
    if (connection->is_writing || head.len + size == 0) return true;
    bytes_free(&connection->slice);
    uv_buf_t parts[] = {head, {NULL, size = size < SLICE_BYTES ? size : SLICE_BYTES}};
    if (connection->reply.file && !read_slice(connection, &parts[1])) return false;
    if (size && !parts[1].base) parts[1].base = connection->reply.body.data + connection->body_written;
    connection->body_written += size;
    if (connection->head.is_encrypted && !encrypt(connection, parts, is_whole(connection))) return false;
    connection->wire_surplus += parts[0].len + parts[1].len - size;
    connection->is_writing = true;
    return uv_write(&connection->write, (uv_stream_t *)&connection->tcp, parts, 2, on_written) == 0;
}

static void on_written(uv_write_t *write, int status) {
    Connection *connection = write->handle->data;
    if (!connection->server) return;
    connection->is_writing = false;
    if (status != 0 ||
        !(is_whole(connection) ? linger(connection) : write_allowed(connection, (uv_buf_t){0})))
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
    request->body_allowed = request->head.method == HTTP_HEAD || reply.paced ? 0 : reply.body.size;
    bool writing = write_head(&request->reply_head, &reply) &&
                   write_allowed(request, (uv_buf_t){request->reply_head.data, request->reply_head.size});
    connection_set_deadline(request, writing ? transfer_deadline_ms(request->body_allowed) : 0);
}

void http_send_more(HttpRequest *request, size_t size) {
    if (!request->server) return;
    request->body_allowed += size;
    size_t on_the_way = request->body_allowed - http_progress(request).bytes_acknowledged;
    connection_set_deadline(request,
                            write_allowed(request, (uv_buf_t){0}) ? transfer_deadline_ms(on_the_way) : 0);
}

TcpCounts http_progress(const HttpRequest *request) {
    uv_os_fd_t socket;
    if (!request->server || uv_fileno((const uv_handle_t *)&request->tcp, &socket) != 0)
        return (TcpCounts){0};
    TcpCounts counts = tcp_counts(socket);
    uint64_t surplus = request->wire_surplus;
    counts.bytes_acknowledged = counts.bytes_acknowledged > surplus ? counts.bytes_acknowledged - surplus : 0;
    return counts;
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

void http_discard(HttpRequest *request) {
    fclose(request->draft);
    bytes_free(&request->draft_bytes);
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
