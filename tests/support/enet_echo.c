#include "support/enet_echo.h"

#include <enet/enet.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/process.h"
#include "swarm.h"

enum { RATE = 60, BYTES_IN = 48, BYTES_OUT = 400, CLIENTS_MAX = 1024, WARM_UP_TICKS = 60 };

static void sleep_until(double time) {
    struct timespec until = {(time_t)time, (long)((time - floor(time)) * 1e9)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

// One service call, then the queued events: the cheapest way to use ENet. Returns the packets received.
static uint32_t exchange(ENetHost *host, size_t size) {
    static const uint8_t PAYLOAD[BYTES_OUT];
    uint32_t received = 0;
    ENetEvent event;
    for (int more = enet_host_service(host, &event, 0); more > 0;
         more = enet_host_check_events(host, &event)) {
        if (event.type == ENET_EVENT_TYPE_CONNECT) enet_peer_throttle_configure(event.peer, 5000, 32, 0);
        if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
        enet_packet_destroy(event.packet);
        received++;
    }
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++)
        if (peer->state == ENET_PEER_STATE_CONNECTED)
            enet_peer_send(peer, 0, enet_packet_create(PAYLOAD, size, ENET_PACKET_FLAG_UNSEQUENCED));
    enet_host_flush(host);
    return received;
}

static pid_t start_server(uint32_t clients, ENetAddress *address) {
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
    double start = swarm_clock();
    for (uint64_t tick = 1;; tick++) {
        sleep_until(start + (double)tick / RATE);
        exchange(host, BYTES_OUT);
    }
}

double enet_echo_cost(uint32_t clients, double seconds) {
    ENetAddress address;
    if (clients > CLIENTS_MAX || enet_initialize() != 0) return NAN;
    pid_t server = start_server(clients, &address);
    ENetHost *hosts[CLIENTS_MAX];
    for (uint32_t i = 0; i < clients; i++) {
        hosts[i] = enet_host_create(NULL, 1, 1, 0, 0);
        if (!hosts[i] || !enet_host_connect(hosts[i], &address, 1, 0)) abort();
    }
    // The server's one service call a tick takes in one newcomer.
    int warm_up = WARM_UP_TICKS + 2 * (int)clients, ticks = (int)(seconds * RATE);
    double start = swarm_clock(), cpu_before = 0, received = 0;
    for (int tick = -warm_up; tick < ticks; tick++) {
        if (tick == 0) cpu_before = process_cpu_seconds(server);
        for (uint32_t i = 0; i < clients; i++)
            received += exchange(hosts[i], BYTES_IN) * (tick >= 0);
        sleep_until(start + (double)(tick + warm_up + 1) / RATE);
    }
    double cost = (process_cpu_seconds(server) - cpu_before) / ticks / clients;
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    for (uint32_t i = 0; i < clients; i++)
        enet_host_destroy(hosts[i]);
    return received >= 0.99 * ticks * clients ? cost : NAN;
}
