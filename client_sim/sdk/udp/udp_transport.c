// gn_client_connect: the client core over ENet. This is the library's only code that touches a socket.
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../client_state.h"
#include "../sized_struct.h"
#include "transport/goodbye.h"
#include "udp_login.h"

enum { DEFAULT_PORT = 7777, HOST_NAME_LENGTH_MAX = 253, REDIRECTS_MAX = 4, GOODBYES = 3 };

typedef struct {
    UdpAddress address;
    const char *problem; // with the address or the options, which no retry will mend
    UdpHost *host;
    UdpPeer *peer;
    gn_client *client; // for its clock and its bad links; NULL until it exists
    bool connected;
    bool is_backed_up; // a reliable message could not be sent
    bool has_place;    // the server has let it in, on this connection or an earlier one
    double carried_at;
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
    udp->connected = udp->is_backed_up = false;
    udp->login.step = LOGIN_AWAITS_ANSWER;
    udp->host = udp_connect(udp->address, &udp->peer);
    if (udp->host) return NULL;
    return errno == EMFILE ? "cannot open a socket: too many open files" : "cannot open a socket";
}

static const char *open_socket(void *context) {
    UdpTransport *udp = context;
    udp->redirects = 0;
    return udp->problem ? udp->problem : reconnect(udp);
}

static void carry(const UdpTransport *udp, double now) {
    udp_impair(udp->host, &udp->client->up, &udp->client->down, now);
}

// Nobody will resend it, so it goes a few times, and a bad link does not get to hold it back.
static void hang_up(UdpTransport *udp, CloseReason reason) {
    if (!udp->connected) return;
    udp->connected = false;
    if (udp->login.step == LOGIN_AWAITS_ANSWER) udp_close_now(udp->peer, reason);
    for (int i = 0; i < GOODBYES && udp->login.step != LOGIN_AWAITS_ANSWER; i++) {
        goodbye_send(udp->peer, &udp->login.cipher, reason);
        udp_flush(udp->host);
    }
    carry(udp, INFINITY);
    udp_forget(udp->peer);
}

// Anyone on the way could have caused this, so it may end a first attempt, but never a place.
static gn_transport_status give_up(UdpTransport *udp, gn_transport_event *out, uint32_t reason) {
    hang_up(udp, CLOSE_LOST);
    out->close_reason = udp->has_place ? CLOSE_LOST : reason;
    return GN_TRANSPORT_CLOSED;
}

// The client's own reasons are not for a server to claim.
static uint32_t server_reason(uint32_t reason) {
    return reason >= GN_CLOSE_CANNOT_OPEN ? GN_CLOSE_BAD_SERVER : reason;
}

// A server's rooms are spread over its ports. A step from this one stays true behind a port mapping.
static gn_transport_status take_goodbye(UdpTransport *udp, uint32_t reason, gn_transport_event *out) {
    hang_up(udp, CLOSE_LOST);
    out->close_reason = reason & UDP_REDIRECT ? CLOSE_FULL : server_reason(reason);
    if (!(reason & UDP_REDIRECT) || udp->redirects++ == REDIRECTS_MAX) return GN_TRANSPORT_CLOSED;
    udp->address.port += (uint16_t)reason;
    out->close_reason = CLOSE_LOST;
    return reconnect(udp) ? GN_TRANSPORT_CLOSED : GN_TRANSPORT_IDLE;
}

static gn_transport_status receive(UdpTransport *udp, UdpEvent *event, gn_transport_event *out) {
    UdpLogin *login = &udp->login;
    bool reliable = event->channel == CHANNEL_RELIABLE;
    uint32_t reason;
    if (login->step != LOGIN_AWAITS_ANSWER) {
        event->bytes = cipher_open(&login->cipher, event->channel, event->bytes, &event->size);
        // A forgery has taken the place of a true message, which ENet will not deliver now.
        if (!event->bytes) return reliable ? give_up(udp, out, CLOSE_LOST) : GN_TRANSPORT_IDLE;
        if (!reliable && goodbye_read(event->bytes, event->size, &reason))
            return take_goodbye(udp, reason, out);
        if (!reliable && event->size && event->bytes[0] == MESSAGE_PARTING) {
            *out = (gn_transport_event){out->size, event->bytes, event->size};
            return GN_TRANSPORT_MESSAGE;
        }
    }
    if (login->step == LOGIN_DONE) {
        udp->has_place = true;
        *out = (gn_transport_event){out->size, event->bytes, event->size, reliable};
        return GN_TRANSPORT_MESSAGE;
    }
    if (!reliable) return GN_TRANSPORT_IDLE;
    if (!udp_login_continue(login, udp->host, event, &reason)) return give_up(udp, out, reason);
    if (login->step != LOGIN_DONE) return GN_TRANSPORT_IDLE;
    *out = (gn_transport_event){out->size, login->server_key, KEY_BYTES};
    return GN_TRANSPORT_OPENED;
}

static gn_transport_status poll_socket(void *context, gn_transport_event *out) {
    UdpTransport *udp = context;
    if (udp->connected && udp->is_backed_up) return give_up(udp, out, CLOSE_LOST);
    if (udp->host && udp->carried_at != udp->client->now) carry(udp, udp->carried_at = udp->client->now);
    gn_transport_status status = GN_TRANSPORT_IDLE;
    for (UdpEvent event; status == GN_TRANSPORT_IDLE && udp->host && udp_poll(udp->host, &event);) {
        if (event.type == UDP_CONNECTED) {
            udp->connected = true;
            udp_login_begin(&udp->login, udp->peer);
        } else if (event.type == UDP_MESSAGE) {
            status = receive(udp, &event, out);
        } else {
            udp->connected = false;
            status = give_up(udp, out, server_reason(event.reason));
        }
    }
    return status;
}

static void send_message(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    UdpTransport *udp = context;
    if (udp->connected && udp->login.step == LOGIN_DONE && !udp->is_backed_up)
        udp->is_backed_up = !udp_send(udp->peer, &udp->login.cipher,
                                      reliable ? CHANNEL_RELIABLE : CHANNEL_UNRELIABLE, bytes, size);
}

static void flush(void *context) {
    UdpTransport *udp = context;
    if (!udp->host) return;
    udp_flush(udp->host);
    carry(udp, udp->client->now);
}

static void destroy(void *context) {
    UdpTransport *udp = context;
    hang_up(udp, CLOSE_LEFT);
    udp_host_destroy(udp->host);
    sodium_memzero(udp, sizeof *udp);
    free(udp);
}

gn_client *gn_client_connect(const char *address, const gn_client_options *given_options) {
    UdpTransport *udp = calloc(1, sizeof *udp);
    if (!udp) return NULL;
    udp->carried_at = NAN;
    gn_client_options options;
    struct_take(&options, sizeof options, given_options);
    options.size = sizeof options;
    udp->problem = udp_login_take_secrets(&udp->login, &options);
    if (!udp->problem) udp->problem = resolve(address, &udp->address);
    gn_transport transport = {sizeof transport, udp,   open_socket, poll_socket,
                              send_message,     flush, count_bytes, destroy};
    gn_client *client = gn_client_create(&transport, &options);
    if (!client) return NULL;
    udp->client = client;
    client->transport_impairs = true;
    return client;
}
