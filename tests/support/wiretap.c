#include "support/wiretap.h"

#include <enet/enet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/udp_relay.h"
#include "swarm.h"
#include "transport/udp_bare.h"

Wiretap *wiretap_open(uint16_t server_port) {
    Wiretap *tap = calloc(1, sizeof *tap);
    if (!tap) abort();
    uint16_t port;
    tap->near_socket = loopback_socket(&port);
    tap->far_socket = loopback_socket(NULL);
    tap->server_port = server_port;
    snprintf(tap->address, sizeof tap->address, "127.0.0.1:%u", port);
    return tap;
}

void wiretap_close(Wiretap *tap) {
    close(tap->near_socket);
    close(tap->far_socket);
    free(tap);
}

static void remember(Wiretap *tap, const uint8_t *bytes, size_t size) {
    if (size > tap->largest) tap->largest = size;
    if (size > sizeof tap->seen - tap->seen_size) return;
    memcpy(tap->seen + tap->seen_size, bytes, size);
    tap->seen_size += size;
}

static void pump(Wiretap *tap) {
    uint8_t bytes[4096];
    struct sockaddr_in from = {0};
    for (ssize_t size; (size = recvfrom(tap->near_socket, bytes, sizeof bytes, 0, (struct sockaddr *)&from,
                                        &(socklen_t){sizeof from})) > BARE_HEADER_BYTES;) {
        tap->client_port = ntohs(from.sin_port);
        loopback_send(tap->far_socket, tap->server_port, bytes, (size_t)size);
        remember(tap, bytes, (size_t)size);
        bool is_input = bytes[0] & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED >> 8;
        if (!is_input || tap->input_count == TAPPED_INPUTS_MAX || (size_t)size > sizeof tap->inputs->bytes)
            continue;
        tap->inputs[tap->input_count].size = (size_t)size;
        memcpy(tap->inputs[tap->input_count++].bytes, bytes, (size_t)size);
    }
    for (ssize_t size; (size = recv(tap->far_socket, bytes, sizeof bytes, 0)) > 0;) {
        loopback_send(tap->near_socket, tap->client_port, bytes, (size_t)size);
        remember(tap, bytes, (size_t)size);
    }
}

uint32_t wiretap_replay_inputs(Wiretap *tap) {
    for (uint32_t i = 0; i < tap->input_count; i++)
        loopback_send(tap->far_socket, tap->server_port, tap->inputs[i].bytes, tap->inputs[i].size);
    return tap->input_count;
}

void client_run(gn_client *client, Wiretap *tap, double seconds) {
    for (double end = swarm_clock() + seconds; swarm_clock() < end; usleep(2000)) {
        gn_client_update(client, swarm_clock());
        if (tap) pump(tap);
    }
}

gn_state client_await_outcome(gn_client *client, Wiretap *tap) {
    for (int rounds = 0; rounds < 3000; rounds++) {
        client_run(client, tap, 0.01);
        if (gn_client_state(client) == GN_STATE_PLAYING || gn_client_state(client) == GN_STATE_CLOSED) break;
    }
    return gn_client_state(client);
}
