#include "support/udp_relay.h"

#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "swarm.h"

enum { FLOWS_MAX = 512, DATAGRAM_MAX = 4096, LIFETIME_SECONDS = 900 };

typedef struct {
    uint16_t client_port;
    BadLink up, down;
} Flow;

typedef struct {
    uint16_t server_port;
    LinkConditions link;
    double uplink_bits_per_second, uplink_free_at;
    uint32_t count;
    Flow flows[FLOWS_MAX];
    struct pollfd sockets[1 + FLOWS_MAX]; // the clients' side, and then each flow's toward the server
} Relay;

static volatile sig_atomic_t must_rebind, is_out;

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int loopback_socket(uint16_t *port) {
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), buffer = 4 << 20;
    if (descriptor < 0 || bind(descriptor, (struct sockaddr *)&address, size) != 0) abort();
    setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &buffer, sizeof buffer);
    getsockname(descriptor, (struct sockaddr *)&address, &size);
    if (port) *port = ntohs(address.sin_port);
    return descriptor;
}

void loopback_send(int socket, uint16_t port, const void *bytes, size_t size) {
    struct sockaddr_in address = loopback(port);
    sendto(socket, bytes, size, 0, (struct sockaddr *)&address, sizeof address);
}

static Flow *flow_for(Relay *relay, uint16_t port) {
    for (uint32_t i = 0; i < relay->count; i++)
        if (relay->flows[i].client_port == port) return &relay->flows[i];
    if (relay->count == FLOWS_MAX) return NULL;
    uint32_t i = relay->count++;
    relay->flows[i] = (Flow){port, {relay->link, {2 * i}}, {relay->link, {2 * i + 1}}};
    relay->sockets[1 + i] = (struct pollfd){loopback_socket(NULL), POLLIN, 0};
    return &relay->flows[i];
}

// INFINITY if its queue is full.
static double leave_uplink(Relay *relay, size_t size, double now) {
    enum { HEADER_BYTES = 28 };

    if (relay->uplink_free_at > now + 0.2) return INFINITY;
    double takes = 8.0 * (double)(size + HEADER_BYTES) / relay->uplink_bits_per_second;
    return relay->uplink_free_at = fmax(relay->uplink_free_at, now) + takes;
}

static void take_from(Relay *relay, uint32_t index, double now) {
    uint8_t bytes[DATAGRAM_MAX];
    struct sockaddr_in from = {0};
    socklen_t from_size = sizeof from;
    for (ssize_t size; (size = recvfrom(relay->sockets[index].fd, bytes, sizeof bytes, 0,
                                        (struct sockaddr *)&from, &from_size)) >= 0;) {
        Flow *flow = index ? &relay->flows[index - 1] : flow_for(relay, ntohs(from.sin_port));
        double leaves = index ? leave_uplink(relay, (size_t)size, now) : now;
        if (flow && !is_out && leaves < INFINITY)
            bad_link_send(index ? &flow->down : &flow->up, leaves, CHANNEL_UNRELIABLE, bytes, (size_t)size);
    }
}

static void forward(Relay *relay) {
    poll(relay->sockets, 1 + relay->count, 1);
    double now = swarm_clock();
    for (uint32_t i = 0; i <= relay->count; i++)
        if (relay->sockets[i].revents) take_from(relay, i, now);
    bool rebind = must_rebind;
    if (rebind) {
        must_rebind = 0;
        relay->link.delay += 0.125;
    }
    for (uint32_t i = 0; i < relay->count; i++) {
        Flow *flow = &relay->flows[i];
        if (rebind) {
            int old = relay->sockets[1 + i].fd;
            relay->sockets[1 + i].fd = loopback_socket(NULL);
            close(old);
            flow->up.conditions = flow->down.conditions = relay->link;
        }
        for (const LinkMessage *message; (message = bad_link_receive(&flow->up, now));)
            loopback_send(relay->sockets[1 + i].fd, relay->server_port, message->bytes, message->size);
        for (const LinkMessage *message; (message = bad_link_receive(&flow->down, now));)
            loopback_send(relay->sockets[0].fd, flow->client_port, message->bytes, message->size);
    }
}

static void on_rebind(int number) {
    must_rebind = number;
}

static void on_outage(int number) {
    (void)number;
    is_out = !is_out;
}

UdpRelay udp_relay_start(uint16_t server_port, LinkConditions link) {
    return udp_relay_start_narrow(server_port, link, INFINITY);
}

void udp_relay_toggle_outage(UdpRelay relay) {
    kill(relay.pid, SIGUSR2);
}

UdpRelay udp_relay_start_narrow(uint16_t server_port, LinkConditions link, double bits_per_second) {
    static Relay relay;
    UdpRelay started;
    int front = loopback_socket(&started.port);
    started.pid = fork();
    if (started.pid < 0) abort();
    if (started.pid > 0) {
        close(front);
        return started;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_rebind}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_outage}, NULL);
    alarm(LIFETIME_SECONDS);
    relay = (Relay){server_port, link, bits_per_second, .sockets = {{front, POLLIN, 0}}};
    for (;;)
        forward(&relay);
}

void udp_relay_stop(UdpRelay relay) {
    kill(relay.pid, SIGKILL);
    waitpid(relay.pid, NULL, 0);
}
