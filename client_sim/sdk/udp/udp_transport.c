// gn_client_connect: the client core over ENet. This is the library's only code that touches a socket.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../sized_struct.h"
#include "udp_login.h"

#define PATIENCE_SECONDS 180.0

enum { DEFAULT_PORT = 7777, HOST_NAME_LENGTH_MAX = 253, REDIRECTS_MAX = 4 };

typedef struct {
    UdpAddress address;
    const char *problem; // with the address or the options, which no retry will mend
    UdpHost *host;
    UdpPeer *peer;
    bool connected;
    uint32_t redirects; // in this attempt
    UdpLogin login;
    uint64_t earlier_down, earlier_up; // on sockets since closed
} UdpTransport;

static bool split_address(const char *address, char name[HOST_NAME_LENGTH_MAX + 1], uint16_t *port) {
    size_t length = address ? strcspn(address, ":") : 0;
    if (length == 0 || length > HOST_NAME_LENGTH_MAX) return false;
    char *end = NULL;
    long number = address[length] ? strtol(address + length + 1, &end, 10) : DEFAULT_PORT;
    memcpy(name, address, length);
    name[length] = '\0';
    *port = (uint16_t)number;
    return number >= 1 && number <= UINT16_MAX && !(end && *end);
}

bool gn_address_is_valid(const char *address) {
    char name[HOST_NAME_LENGTH_MAX + 1];
    uint16_t port;
    return split_address(address, name, &port);
}

static const char *resolve(const char *address, UdpAddress *found) {
    char name[HOST_NAME_LENGTH_MAX + 1];
    uint16_t port;
    if (!split_address(address, name, &port))
        return "the address must be HOST or HOST:PORT, with a port from 1 to 65535";
    return udp_resolve(name, port, found) ? NULL : "there is no such host";
}

static void count_bytes(void *context, uint64_t *down, uint64_t *up) {
    UdpTransport *udp = context;
    UdpTraffic traffic = udp->host ? udp_traffic(udp->host) : (UdpTraffic){0};
    *down = udp->earlier_down + traffic.bytes_in;
    *up = udp->earlier_up + traffic.bytes_out;
}

static const char *reconnect(UdpTransport *udp) {
    count_bytes(udp, &udp->earlier_down, &udp->earlier_up);
    udp_host_destroy(udp->host);
    udp->connected = udp->login.secure = false;
    udp->host = udp_connect(udp->address, &udp->peer);
    if (udp->host) return NULL;
    return errno == EMFILE ? "cannot open a socket: too many open files" : "cannot open a socket";
}

static const char *open_socket(void *context) {
    UdpTransport *udp = context;
    udp->redirects = 0;
    return udp->problem ? udp->problem : reconnect(udp);
}

static gn_transport_status give_up(UdpTransport *udp, gn_transport_event *out, uint32_t reason) {
    udp_close_now(udp->peer, CLOSE_LOST);
    udp->connected = false;
    out->close_reason = reason;
    return GN_TRANSPORT_CLOSED;
}

static gn_transport_status receive(UdpTransport *udp, UdpEvent *event, gn_transport_event *out) {
    if (!udp->login.secure) {
        if (!udp_login_finish(&udp->login, event, out)) return give_up(udp, out, out->close_reason);
        return GN_TRANSPORT_OPENED;
    }
    out->bytes = cipher_open(&udp->login.cipher, event->channel, event->bytes, &event->size);
    out->byte_count = event->size;
    out->reliable = event->channel == CHANNEL_RELIABLE;
    if (out->bytes) return GN_TRANSPORT_MESSAGE;
    // A forgery has taken the place of a true message, which ENet will not deliver now.
    return out->reliable ? give_up(udp, out, CLOSE_LOST) : GN_TRANSPORT_IDLE;
}

// A server's rooms are spread over its ports. A step from this one stays true behind a port mapping.
static gn_transport_status follow(UdpTransport *udp, uint32_t reason, gn_transport_event *out) {
    udp->connected = false;
    bool is_ours = reason >= GN_CLOSE_CANNOT_OPEN; // which no server may claim
    out->close_reason = reason & UDP_REDIRECT ? CLOSE_FULL : is_ours ? GN_CLOSE_BAD_SERVER : reason;
    if (!(reason & UDP_REDIRECT) || udp->redirects++ == REDIRECTS_MAX) return GN_TRANSPORT_CLOSED;
    udp->address.port += (uint16_t)reason;
    out->close_reason = CLOSE_LOST;
    return reconnect(udp) ? GN_TRANSPORT_CLOSED : GN_TRANSPORT_IDLE;
}

static gn_transport_status poll_socket(void *context, gn_transport_event *out) {
    UdpTransport *udp = context;
    gn_transport_status status = GN_TRANSPORT_IDLE;
    for (UdpEvent event; status == GN_TRANSPORT_IDLE && udp->host && udp_poll(udp->host, &event);) {
        if (event.type == UDP_CONNECTED) {
            udp->connected = true;
            // The core has deadlines of its own, which allow for the time that it spends building a level.
            udp_set_patience(udp->peer, PATIENCE_SECONDS);
            udp_login_begin(&udp->login, udp->peer);
        } else {
            status = event.type == UDP_MESSAGE ? receive(udp, &event, out) : follow(udp, event.reason, out);
        }
    }
    return status;
}

static void send_message(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    UdpTransport *udp = context;
    if (udp->connected && udp->login.secure)
        udp_send(udp->peer, &udp->login.cipher, reliable ? CHANNEL_RELIABLE : CHANNEL_UNRELIABLE, bytes,
                 size);
}

static void flush(void *context) {
    UdpTransport *udp = context;
    if (udp->host) udp_flush(udp->host);
}

static void destroy(void *context) {
    UdpTransport *udp = context;
    if (udp->connected) udp_close_now(udp->peer, CLOSE_LEFT);
    udp_host_destroy(udp->host);
    sodium_memzero(udp, sizeof *udp);
    free(udp);
}

gn_client *gn_client_connect(const char *address, const gn_client_options *given_options) {
    UdpTransport *udp = calloc(1, sizeof *udp);
    if (!udp) return NULL;
    gn_client_options options;
    struct_take(&options, sizeof options, given_options);
    options.size = sizeof options;
    udp->problem = udp_login_take_secrets(&udp->login, &options);
    if (!udp->problem) udp->problem = resolve(address, &udp->address);
    gn_transport transport = {sizeof transport, udp,   open_socket, poll_socket,
                              send_message,     flush, count_bytes, destroy};
    return gn_client_create(&transport, &options);
}
