// A WebTransport server on a libuv loop: QUIC on one UDP port, and one session for each connection.
//
// A session carries what a WebSocket does, with the same limits, owner and close codes. But a message that
// may go stale is a datagram, so that one loss does not hold up all that follows it.
#pragma once

#include "http/websocket.h"

typedef struct WebTransportServer WebTransportServer;
typedef struct WebTransport WebTransport;

typedef struct {
    uint32_t peer;
    const char *path, *origin; // the path has its query
} WebTransportRequest;

typedef struct {
    uint32_t ip;
    uint16_t port;
    uint32_t connections_max, connections_per_address_max;
    bool (*is_unlimited)(void *context, uint32_t ip);
    // Asked once the caller has proved its address, before the work of a handshake.
    bool (*may_connect)(void *context, uint32_t ip);
    // Unless it calls webtransport_accept, the request is refused.
    void (*handle)(void *context, WebTransport *session, const WebTransportRequest *request);
    void *context;
} WebTransportOptions;

// NULL with errno set.
WebTransportServer *webtransport_listen(uv_loop_t *loop, const WebTransportOptions *options);
// Closing sessions get a second to finish. Let the loop run out before freeing it. Both take NULL.
void webtransport_stop(WebTransportServer *server);
void webtransport_free(WebTransportServer *server);

typedef struct {
    char current[65], next[65]; // in hexadecimal
} CertificateHashes;

// The SHA-256 of the certificate in use, and of the next. False if none could be made.
bool webtransport_hashes(WebTransportServer *server, CertificateHashes *hashes);

void webtransport_accept(WebTransport *session, WebSocketOwner owner);
// Sends what is queued and then the code. The owner hears no more.
void webtransport_close(WebTransport *session, uint16_t code);
// False if the queue is full, because the client is not reading.
bool webtransport_send(WebTransport *session, const uint8_t *bytes, size_t size);
// At once or never. Not from inside one of the owner's functions.
void webtransport_send_datagram(WebTransport *session, const uint8_t *bytes, size_t size);
