// A full room plays on while everything that a public address attracts arrives at once, from loopback.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "math/hash.h"
#include "support/process.h"
#include "support/raw_client.h"
#include "support/tcp_client.h"
#include "support/udp_relay.h"
#include "support/wiretap.h"

enum { ROUNDS = 60, HALF_OPEN_SOCKETS = 300, SLOW_REQUESTS = 40 };

typedef struct {
    uint16_t port;
    Random random;
    int sockets[HALF_OPEN_SOCKETS];
    uint32_t cookies[HALF_OPEN_SOCKETS], next;
    int slow[SLOW_REQUESTS];
} Siege;

static void gather_cookies(Siege *siege) {
    uint8_t request[CONNECT_DATAGRAM_BYTES];
    connect_datagram(request, 1, 0);
    for (int i = 0; i < HALF_OPEN_SOCKETS; i++)
        loopback_send(siege->sockets[i] = loopback_socket(NULL), siege->port, request, sizeof request);
    for (int i = 0; i < HALF_OPEN_SOCKETS; i++)
        siege->cookies[i] = loopback_fetch_cookie(siege->sockets[i], siege->port);
}

// The 1,377 bytes that make stock ENet reserve megabytes: pieces of packets that claim a million more.
static void send_fragments(const RawClient *client, uint16_t port, uint16_t sequence) {
    const ENetPeer *peer = client->enet->peers;
    uint8_t bytes[1377] = {0};
    uint16_t header = htons(
        (uint16_t)(peer->outgoingPeerID | peer->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    memcpy(bytes, &header, sizeof header);
    for (size_t at = sizeof header; at < sizeof bytes; at += sizeof(ENetProtocolSendFragment) + 1) {
        uint16_t number = htons(++sequence);
        ENetProtocolSendFragment fragment = {{ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, CHANNEL_RELIABLE, number},
                                             number,
                                             htons(1),
                                             htonl(1 << 20),
                                             0,
                                             htonl(2)};
        memcpy(bytes + at, &fragment, sizeof fragment);
    }
    loopback_send(client->enet->socket, port, bytes, sizeof bytes);
}

static void send_round(Siege *siege) {
    uint8_t bytes[9000];
    for (size_t at = 0; at < sizeof bytes; at++)
        bytes[at] = (uint8_t)random_next(&siege->random);
    for (int i = 0; i < 50; i++) {
        size_t size = i % 25 == 0 ? sizeof bytes - 50 : random_below(&siege->random, 200);
        loopback_send(siege->sockets[0], siege->port, bytes + i, size);
    }
    // Half-open: without a cookie, with the same one again and again, and with new ones from many ports.
    for (uint32_t i = 0; i < 60; i++) {
        uint32_t from = i < 50 ? 0 : siege->next++ % HALF_OPEN_SOCKETS;
        connect_datagram(bytes, (uint32_t)random_next(&siege->random), i < 25 ? 0 : siege->cookies[from]);
        loopback_send(siege->sockets[from], siege->port, bytes, CONNECT_DATAGRAM_BYTES);
    }
    for (int i = 0; i < SLOW_REQUESTS; i++)
        send(siege->slow[i], "x", 1, MSG_NOSIGNAL);
}

static uint16_t port_after(const Process *server, const char *text) {
    assert_contains(server->err, text);
    return (uint16_t)strtol(strstr(server->err, text) + strlen(text), NULL, 10);
}

TEST(nobody_drops_a_newcomer_gets_in_and_memory_stays_bounded) {
    Siege siege = {0};
    // ASan would hold on to all that is freed.
    setenv("ASAN_OPTIONS", "quarantine_size_mb=1", 1);
    Process *server = server_start("--room-size 68 --status-interval 0", &siege.port);
    uint16_t admin_port = port_after(server, "operate at http://127.0.0.1:");
    Process *bots = process_start("grapnel-bots --connect 127.0.0.1:%u --count 64 --json", siege.port);
    assert_true(process_await(bots, "64/64 playing"));
    RawClient deaf = raw_greet(siege.port, (Hello){PROTOCOL_VERSION, 1, "deaf"});
    raw_send(&deaf, (uint8_t[]){MESSAGE_READY, 0, 0, 0}, 4);
    Wiretap *tap = wiretap_open(siege.port);
    gn_client *tapped = gn_client_connect(tap->address, NULL), *newcomer = NULL;
    assert_int_equal(client_await_outcome(tapped, tap), GN_STATE_PLAYING);
    double memory = process_resident_bytes(server->pid);

    gather_cookies(&siege);
    for (int i = 0; i < SLOW_REQUESTS; i++)
        tcp_print(siege.slow[i] = tcp_open(admin_port, (uint8_t)(2 + i % 10)),
                  "GET /metrics HTTP/1.1\r\nX-Slow: ");
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", siege.port);
    for (int round = 0;
         round < ROUNDS || (round < 10 * ROUNDS && gn_client_state(newcomer) != GN_STATE_PLAYING); round++) {
        send_round(&siege);
        send_fragments(&deaf, siege.port, (uint16_t)(100 + 55 * round));
        wiretap_replay_inputs(tap);
        client_run(tapped, tap, 0.025);
        if (round == ROUNDS / 3) newcomer = gn_client_connect(address, NULL);
        if (newcomer) client_run(newcomer, NULL, 0.025);
    }
    assert_int_equal(gn_client_state(newcomer), GN_STATE_PLAYING);
    assert_int_equal(gn_client_state(tapped), GN_STATE_PLAYING);
    assert_int_equal(http_get(admin_port, "/healthz").status, 200);
    assert_between(process_resident_bytes(server->pid) - memory, -INFINITY, 16 << 20);
    gn_client_destroy(newcomer);
    gn_client_destroy(tapped);

    assert_true(process_await(server, "has 30 s to come back; name: deaf"));
    assert_int_equal(process_stop(bots, SIGINT), 0);
    assert_near(json_figure(bots->out, "disconnects"), 0, 0);
    assert_int_equal(process_stop(server, SIGTERM), 0);
    enet_host_destroy(deaf.enet);
    wiretap_close(tap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nobody_drops_a_newcomer_gets_in_and_memory_stays_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
