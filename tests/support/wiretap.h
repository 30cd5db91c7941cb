// Sits between one client of this process and a server on loopback, and remembers what passes.
#pragma once

#include "grapnel.h"

enum { TAPPED_INPUTS_MAX = 200 };

typedef struct {
    char address[32]; // for the client
    int near_socket, far_socket;
    uint16_t server_port, client_port;
    size_t largest, seen_size;
    uint8_t seen[1 << 20]; // both ways, until it is full
    uint32_t input_count;

    struct {
        size_t size;
        uint8_t bytes[256];
    } inputs[TAPPED_INPUTS_MAX]; // datagrams that held one unreliable message
} Wiretap;

Wiretap *wiretap_open(uint16_t server_port);
void wiretap_close(Wiretap *tap);

// Sends them again from the same port, numbered so that ENet takes them for new. Returns how many.
uint32_t wiretap_replay_inputs(Wiretap *tap);

// In real time. `tap` may be NULL.
void client_run(gn_client *client, Wiretap *tap, double seconds);
// Until it plays or has closed, for at most half a minute.
gn_state client_await_outcome(gn_client *client, Wiretap *tap);
