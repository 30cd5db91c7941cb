// gn_client_connect: the client core over ENet. This is the library's only code that touches a socket.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "grapnel.h"
#include "transport/udp_host.h"

enum { DEFAULT_PORT = 7777, HOST_NAME_LENGTH_MAX = 253 };

typedef struct {
    UdpAddress address;
    const char *problem; // with the address, which no retry will mend
    UdpHost *host;
    UdpPeer *peer;
    bool connected;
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

static const char *open_socket(void *context) {
    UdpTransport *udp = context;
    if (udp->problem) return udp->problem;
    count_bytes(udp, &udp->earlier_down, &udp->earlier_up);
    udp_host_destroy(udp->host);
    udp->connected = false;
    udp->host = udp_connect(udp->address, &udp->peer);
    if (udp->host) return NULL;
    return errno == EMFILE ? "cannot open a socket: too many open files" : "cannot open a socket";
}

static gn_transport_status poll_socket(void *context, gn_transport_event *out) {
    UdpTransport *udp = context;
    UdpEvent event;
    if (!udp->host || !udp_poll(udp->host, &event)) return GN_TRANSPORT_IDLE;
    udp->connected = event.type != UDP_CLOSED;
    *out = (gn_transport_event){out->size, event.bytes, event.size, event.channel == CHANNEL_RELIABLE,
                                event.reason};
    if (event.type == UDP_MESSAGE) return GN_TRANSPORT_MESSAGE;
    return udp->connected ? GN_TRANSPORT_OPENED : GN_TRANSPORT_CLOSED;
}

static void send_message(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    UdpTransport *udp = context;
    if (udp->connected) udp_send(udp->peer, reliable ? CHANNEL_RELIABLE : CHANNEL_UNRELIABLE, bytes, size);
}

static void flush(void *context) {
    UdpTransport *udp = context;
    if (udp->host) udp_flush(udp->host);
}

static void destroy(void *context) {
    UdpTransport *udp = context;
    if (udp->connected) udp_close_now(udp->peer, CLOSE_LEFT);
    udp_host_destroy(udp->host);
    free(udp);
}

gn_client *gn_client_connect(const char *address, const gn_client_options *options) {
    UdpTransport *udp = calloc(1, sizeof *udp);
    if (!udp) return NULL;
    udp->problem = resolve(address, &udp->address);
    gn_transport transport = {sizeof transport, udp,   open_socket, poll_socket,
                              send_message,     flush, count_bytes, destroy};
    return gn_client_create(&transport, options);
}
