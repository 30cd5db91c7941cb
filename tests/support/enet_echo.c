#include "support/enet_echo.h"

#include <enet/enet.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/process.h"
#include "swarm.h"
#include "transport/udp_host.h"

enum {
    RATE = 60,
    BYTES_IN = 48,
    BYTES_OUT = 400,
    CLIENTS_MAX = 1000,
    WARM_UP_TICKS = 90,
    DATAGRAMS_PER_SERVICE = 256
};

// As few service calls as empty the socket, then the queued events: the cheapest way to use ENet. Returns the
// packets received.
static uint32_t receive(ENetHost *host) {
    uint32_t received = 0;
    for (bool drained = false; !drained;) {
        uint32_t before = host->totalReceivedPackets;
        host->recalculateBandwidthLimits = 0; // or each join sends a reliable message to every peer
        ENetEvent event;
        int more = enet_host_service(host, &event, 0);
        drained = host->totalReceivedPackets - before < DATAGRAMS_PER_SERVICE;
        for (; more > 0; more = enet_host_check_events(host, &event)) {
            if (event.type == ENET_EVENT_TYPE_CONNECT) {
                enet_peer_throttle_configure(event.peer, 5000, 32, 0);
                drained = false; // a handshake returns early
            } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
                enet_packet_destroy(event.packet);
                received++;
            }
        }
    }
    return received;
}

static uint32_t exchange(ENetHost *host, size_t size) {
    static const uint8_t PAYLOAD[BYTES_OUT];
    uint32_t received = receive(host);
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++)
        if (peer->state == ENET_PEER_STATE_CONNECTED)
            enet_peer_send(peer, 0, enet_packet_create(PAYLOAD, size, ENET_PACKET_FLAG_UNSEQUENCED));
    enet_host_flush(host);
    return received;
}

static pid_t start_server(uint32_t clients, ENetAddress *address, atomic_uint *received) {
    enet_address_set_host_ip(address, "127.0.0.1");
    address->port = 0;
    ENetHost *host = enet_host_create(address, clients, 1, 0, 0);
    pid_t pid = host ? fork() : -1;
    if (pid < 0) abort();
    *address = host->address;
    if (pid > 0) {
        enet_host_destroy(host);
        return pid;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    process_pin(0, 0);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, UDP_SERVER_BUFFER_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, UDP_SERVER_BUFFER_BYTES);
    double start = swarm_clock();
    for (uint64_t tick = 1;; tick++) {
        swarm_sleep_until(start + (double)tick / RATE);
        *received += exchange(host, BYTES_OUT);
    }
}

double enet_echo_cost(uint32_t clients, double seconds) {
    ENetAddress address;
    atomic_uint *inputs =
        mmap(NULL, sizeof *inputs, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (clients > CLIENTS_MAX || inputs == MAP_FAILED || enet_initialize() != 0) abort();
    pid_t server = start_server(clients, &address, inputs);
    process_pin(0, 1);
    ENetHost *hosts[CLIENTS_MAX];
    for (uint32_t i = 0; i < clients; i++) {
        hosts[i] = enet_host_create(NULL, 1, 1, 0, 0);
        if (!hosts[i] || !enet_host_connect(hosts[i], &address, 1, 0)) abort();
    }
    int ticks = (int)(seconds * RATE);
    double start = swarm_clock(), measured_from = 0, cpu_before = 0, echoes = 0;
    for (int tick = -WARM_UP_TICKS; tick < ticks; tick++) {
        if (tick == 0) {
            measured_from = swarm_clock();
            cpu_before = process_cpu_seconds(server);
            echoes = 0;
            *inputs = 0;
        }
        for (uint32_t i = 0; i < clients; i++)
            echoes += exchange(hosts[i], BYTES_IN);
        swarm_sleep_until(start + (double)(tick + WARM_UP_TICKS + 1) / RATE);
    }
    double expected = (swarm_clock() - measured_from) * RATE * clients;
    double cost = (process_cpu_seconds(server) - cpu_before) / expected;
    bool sound = fmin(echoes, *inputs) >= 0.99 * expected;
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    munmap(inputs, sizeof *inputs);
    for (uint32_t i = 0; i < clients; i++)
        enet_host_destroy(hosts[i]);
    return sound ? cost : NAN;
}
