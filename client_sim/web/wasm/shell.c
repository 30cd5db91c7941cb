// All that the client core needs to run in a browser: a transport whose socket is in JavaScript. The page
// calls the rest of grapnel.h directly.
#include <stdlib.h>

#include "grapnel.h"
#include "protocol.h"

#define IMPORT(name) __attribute__((import_module("socket"), import_name(name)))
#define EXPORT(name) __attribute__((export_name(name)))

// src/core/socket.ts. `value` is a message's size, or the reason for a close.
IMPORT("open") void socket_open(void);
IMPORT("poll") gn_transport_status socket_poll(uint8_t *buffer, size_t capacity, uint32_t *value);
IMPORT("send") void socket_send(const uint8_t *bytes, size_t size, bool reliable);
IMPORT("close") void socket_close(void);

EXPORT("web_connect") gn_client *web_connect(const gn_client_options *options);

typedef struct {
    uint64_t bytes_down, bytes_up;
    uint8_t message[SERVER_MESSAGE_BYTES_MAX];
} WebTransport;

static const char *open_socket(void *context) {
    (void)context;
    socket_open();
    return NULL;
}

static gn_transport_status poll_socket(void *context, gn_transport_event *event) {
    WebTransport *web = context;
    uint32_t value = 0;
    gn_transport_status status = socket_poll(web->message, sizeof web->message, &value);
    if (status == GN_TRANSPORT_CLOSED) event->close_reason = value;
    if (status != GN_TRANSPORT_MESSAGE) return status;
    web->bytes_down += value;
    event->bytes = web->message;
    event->byte_count = value;
    // TCP loses nothing, but loss that is added on purpose must spare what ENet would resend.
    event->reliable = value == 0 || web->message[0] != MESSAGE_SNAPSHOT;
    return status;
}

static void send_message(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    ((WebTransport *)context)->bytes_up += size;
    socket_send(bytes, size, reliable);
}

static void count_bytes(void *context, uint64_t *down, uint64_t *up) {
    const WebTransport *web = context;
    *down = web->bytes_down;
    *up = web->bytes_up;
}

static void destroy(void *context) {
    socket_close();
    free(context);
}

gn_client *web_connect(const gn_client_options *options) {
    WebTransport *web = calloc(1, sizeof *web);
    if (!web) return NULL;
    gn_transport transport = {sizeof transport, web,  open_socket, poll_socket,
                              send_message,     NULL, count_bytes, destroy};
    return gn_client_create(&transport, options);
}
