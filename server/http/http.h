// An HTTP server on a libuv loop, with one request to a connection. Addresses are IPv4, in network order.
#pragma once

#include <stdio.h>
#include <uv.h>

#include "base/file.h"
#include "http/tcp_counts.h"
#include "http/tls.h"

enum {
    HTTP_HEAD_BYTES_MAX = 16384,
    HTTP_DEADLINE_MS = 10000, // for a request's head. A body or a reply has as long again, plus its time at:
    HTTP_BYTES_PER_SECOND_MIN = 8192,
};

typedef struct HttpServer HttpServer;
// Valid until it has been answered, even if its client has gone.
typedef struct HttpConnection HttpRequest;

// It must answer, now or later. http_read_body and websocket_accept can only be called now.
typedef void HttpHandler(void *context, HttpRequest *request);

typedef struct {
    const char *flag; // the one that sets the port, for messages
    uint32_t ip;
    uint16_t port; // 0 takes any free one
    uint32_t connections_max, connections_per_address_max;
    bool (*is_unlimited)(void *context, uint32_t ip); // which addresses have no cap of their own
    HttpHandler *handle;
    void *context;
    // Optional. The port then speaks HTTPS, with whatever is there when a client connects.
    TlsIdentity *const *tls;
    bool (*may_connect)(void *context, uint32_t ip); // optional; not asked of unlimited addresses
} HttpOptions;

// False if it cannot listen. Whatever the result, call http_close, let the loop run out, and call http_free.
bool http_open(HttpServer **server, uv_loop_t *loop, const HttpOptions *options, Error *error);
// Replies and closing WebSockets get a second to finish. Both take NULL.
void http_close(HttpServer *server);
void http_free(HttpServer *server);
uint16_t http_port(const HttpServer *server);

typedef struct {
    char text[24];
} HttpAddress;

// As IP:PORT, where a program on this machine reaches it.
HttpAddress http_address(const HttpServer *server);

typedef enum { HTTP_GET, HTTP_HEAD, HTTP_POST, HTTP_OTHER } HttpMethod;

// A header that is absent or too long is empty, unless it says otherwise.
typedef struct {
    uint32_t peer;
    HttpMethod method;
    bool wants_websocket, is_encrypted;
    char path[256];  // decoded, without its query
    char query[256]; // decoded, with & between its parts; "?" if too long
    char authorization[128], if_none_match[64];
    char host[256], origin[256], forwarded_for[512]; // "?" if too long
} HttpHead;

const HttpHead *http_head(const HttpRequest *request);
// Calls `then` once the body is here, unless it has to refuse the request, or the client goes first.
void http_read_body(HttpRequest *request, size_t size_max, HttpHandler *then);
// The caller may take the bytes, and leave these zeroed.
Bytes *http_body(HttpRequest *request);
// Counts the connection against the address for which a proxy speaks. False if that one has too many.
bool http_charge_to(HttpRequest *request, uint32_t ip);

typedef struct {
    int status;
    const char *type;
    const char *headers; // optional lines, each ending in \r\n
    Bytes body;
    int file;                     // optional: holds the body in place of its data, and is closed afterwards
    void (*release)(Bytes *body); // optional: called when the body is no longer needed
    void (*let_go)(void *owner);  // the same, for a body that is part of something else
    void *owner;
    bool immutable; // what is at this path never changes
    bool paced;     // the body waits for http_send_more, and the request is valid until `let_go`
} HttpReply;

void http_reply(HttpRequest *request, HttpReply reply);
void http_send_more(HttpRequest *request, size_t size);
// What it has acknowledged counts the body alone. Zeroed once the client has gone.
TcpCounts http_progress(const HttpRequest *request);
void http_reply_text(HttpRequest *request, int status, const char *format, ...) PRINTF_LIKE(3, 4);
// {"error": "..."}
void http_reply_error(HttpRequest *request, int status, const char *format, ...) PRINTF_LIKE(3, 4);

// A body that is printed into memory, and then sent by http_finish.
FILE *http_begin(HttpRequest *request);
void http_finish(HttpRequest *request, HttpReply reply);
// Drops that body instead, and the request is still to be answered.
void http_discard(HttpRequest *request);

#define HTTP_JSON "application/json"
#define HTTP_TEXT "text/plain; charset=utf-8"
