// Real processes over real sockets. How late packets are depends on the machine, so corrections for missing
// input are left to the benchmark; a mismatch is a fault on any machine.
#include "support/check.h"

#include <enet/enet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/fake_match.h"
#include "support/level_files.h"
#include "support/process.h"
#include "support/raw_client.h"
#include "support/scratch.h"
#include "support/udp_relay.h"
#include "transport/datagram_check.h"
#include "transport/udp_host.h"

static void check_played_well(Process *bots, double count) {
    assert_int_equal(process_wait(bots), 0);
    assert_near(json_figure(bots->out, "connected"), count, 0);
    assert_near(json_figure(bots->out, "disconnects"), 0, 0);
    assert_near(json_figure(bots->out, "mismatch"), 0, 0);
    assert_true(json_figure(bots->out, "hooks_accepted") >= count / 2);
    assert_true(json_figure(bots->out, "distance") > 5 * count);
}

static void check_swarm(const char *level) {
    char flags[4200];
    snprintf(flags, sizeof flags, "--level %s", level);
    uint16_t port;
    Process *server = server_start(flags, &port);
    check_played_well(
        process_start("grapnel-bots --connect 127.0.0.1:%u --count 64 --seconds 7 --behavior swing --json",
                      port),
        64);
    assert_true(process_await(server, "player 64 left"));
    assert_int_equal(process_stop(server, SIGINT), 0);
    assert_contains(server->err, " 0 malformed datagrams");
    assert_null(strstr(server->err, "ENet's own"));
}

TEST(sixty_four_bots_swing_through_the_city) {
    check_swarm("city");
}

TEST(sixty_four_bots_swing_through_a_real_mesh) {
    check_swarm(real_mesh_path("dungeon.obj"));
}

static void send_junk(uint16_t port, Random *random) {
    int socket = loopback_socket(NULL);
    uint8_t bytes[6000];
    for (int i = 0; i < 300; i++) {
        size_t size = i % 50 == 0 ? sizeof bytes : i % 50 == 1 ? 0 : random_below(random, 200);
        for (size_t at = 0; at < size; at++)
            bytes[at] = (uint8_t)random_next(random);
        loopback_send(socket, port, bytes, size);
    }
    for (int i = 0; i < 1000; i++)
        loopback_send(socket, port, bytes, 0);
    close(socket);
}

TEST(malformed_packets_are_counted_and_harm_nobody) {
    uint16_t port;
    Process *server = server_start("", &port);
    Process *bots = process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count 8 --seconds 6 --behavior swing --json", port);
    assert_true(process_await(server, "player 8 joined"));
    Random random = {1};
    send_junk(port, &random);

    RawClient rogue = raw_greet(port, (Hello){PROTOCOL_VERSION, 1, "\033[2J\nserver"});
    raw_send(&rogue, (uint8_t[]){MESSAGE_READY, 0, 0, 0}, 4);
    uint8_t bytes[3000];
    for (int i = 0; i < 100; i++) {
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = (uint8_t)random_next(&random);
        bytes[0] = MESSAGE_INPUTS;
        raw_send(&rogue, bytes, 1 + random_below(&random, 100));
    }
    raw_send(&rogue, bytes, sizeof bytes); // in fragments
    assert_true(process_await(server, "broke a rule"));
    check_played_well(bots, 8);
    enet_host_destroy(rogue.enet);
    assert_int_equal(process_stop(server, SIGTERM), 0);
    assert_contains(server->err, "[2J server\n");
    assert_null(strchr(server->err, '\033'));
    assert_contains(server->err, "malformed ");
    const char *count = strstr(server->err, "too early; ");
    assert_true(count && strtol(count + strlen("too early; "), NULL, 10) > 1000);
}

TEST(a_stock_enet_client_learns_why_it_is_refused) {
    uint16_t port;
    Process *server = server_start("--level playground", &port);
    RawClient silent = raw_connect(port, 1400), rude = raw_connect(port, 1400),
              older = raw_connect(port, 1400);
    raw_send_plain(&rude, "GET /", 5);
    assert_int_equal(raw_await_close(rude), CLOSE_BAD_HANDSHAKE);
    raw_send_plain(&older, "GN\1", 3);
    assert_int_equal(raw_await_close(older), CLOSE_PROTOCOL_VERSION);
    assert_int_equal(raw_await_close(raw_greet(port, (Hello){PROTOCOL_VERSION + 1})), CLOSE_PROTOCOL_VERSION);
    assert_int_equal(raw_await_close(raw_connect(port, 576)), CLOSE_SMALL_MTU);
    assert_int_equal(raw_await_close(silent), CLOSE_TOO_SLOW);
    assert_int_equal(process_stop(server, SIGTERM), 0);
}

// A megabyte to download.
static const char *large_level(void) {
    const char *path = scratch_path("large.obj");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    Random random = {1}; // so that it does not compress
    fputs("v -9 0 -9\nv -9 0 9\nv 9 0 0\nf 1 2 3\n", file);
    for (int i = 0; i < 120000; i++) {
        fprintf(file, "v %f %f %f\n", 100 + 0.03 * i + random_between(&random, 0, 1),
                random_between(&random, 1, 2), random_between(&random, 1, 2));
        if (i % 3 == 2) fputs("f -3 -2 -1\n", file);
    }
    fclose(file);
    return path;
}

TEST(a_large_level_arrives_but_a_client_cannot_queue_it_all) {
    char flags[4200];
    snprintf(flags, sizeof flags, "--level %s", large_level());
    uint16_t port;
    Process *server = server_start(flags, &port);
    RawClient greedy = raw_greet(port, (Hello){PROTOCOL_VERSION, 1});
    for (int i = 0; i < 56; i++) {
        raw_send(&greedy, (uint8_t[12]){MESSAGE_LEVEL_PROGRESS, 0xff, 0xff, 0xff, 0xff, 1}, 12);
        usleep(50000);
    }
    assert_int_equal(raw_await_close(greedy), CLOSE_NOT_READING);
    Process *bot =
        process_start("grapnel-bots --connect 127.0.0.1:%u --count 1 --seconds 60 --behavior idle", port);
    assert_true(process_await(server, "joined"));
    process_stop(bot, SIGINT);
    assert_int_equal(process_stop(server, SIGTERM), 0);
}

TEST(empty_datagrams_do_not_hold_up_a_client) {
    uint16_t port;
    int server = loopback_socket(&port);
    UdpAddress address;
    UdpPeer *peer;
    assert_true(udp_resolve("127.0.0.1", port, &address));
    UdpHost *client = udp_connect(address, &peer);
    udp_flush(client);
    struct sockaddr_in from = {0};
    char byte;
    assert_int_equal(recvfrom(server, &byte, 1, 0, (struct sockaddr *)&from, &(socklen_t){sizeof from}), 1);
    for (int i = 0; i <= 100; i++)
        loopback_send(server, ntohs(from.sin_port), "hello", i < 100 ? 0 : 5);
    assert_false(udp_poll(client, &(UdpEvent){0}));
    assert_int_equal(udp_traffic(client).bytes_in, 5);
    udp_host_destroy(client);
    close(server);
}

TEST(reliable_commands_far_ahead_are_refused) {
    uint8_t datagram[] = {
        0, 0, ENET_PROTOCOL_COMMAND_SEND_RELIABLE, CHANNEL_RELIABLE, 1000 >> 8, 1000 & 255, 0, 1, 'x'};
    assert_true(datagram_from_client(datagram, sizeof datagram, 990) &&
                datagram_from_client(datagram, sizeof datagram, 1010));
    assert_false(datagram_from_client(datagram, sizeof datagram, 0));
    datagram[3] = CHANNEL_UNRELIABLE;
    assert_false(datagram_from_client(datagram, sizeof datagram, 990));
}

TEST(everyone_resumes_after_the_server_stalls) {
    uint16_t port;
    Process *server = server_start("--level playground --room-size 24 --status-interval 1", &port);
    Process *bots = process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count 24 --seconds 60 --behavior idle --json", port);
    assert_true(process_await(server, "24 players"));
    kill(server->pid, SIGSTOP);
    sleep(5);
    kill(server->pid, SIGCONT);
    for (int seat = 1; seat <= 24; seat++) {
        char line[40];
        snprintf(line, sizeof line, "player %d came back", seat);
        assert_true(process_await(server, line));
    }
    process_stop(bots, SIGINT);
    assert_int_equal(process_stop(server, SIGTERM), 0);
    assert_null(strstr(server->err, "and skipped 0;"));
}

TEST(players_resume_from_a_new_address_on_a_slower_network) {
    uint16_t port;
    Process *server = server_start("--level playground --room-size 2", &port);
    UdpRelay relay = udp_relay_start(port, link_of(10, 0, 2));
    Process *bots = process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count 2 --seconds 60 --behavior walk --json", relay.port);
    assert_true(process_await(bots, "2/2 playing"));
    kill(relay.pid, SIGUSR1);
    assert_true(process_await(server, "player 2 came back") && process_await(server, "player 1 came back"));
    sleep(1);
    process_stop(bots, SIGINT);
    assert_near(json_figure(bots->out, "resumes"), 2, 0);
    udp_relay_stop(relay);
    assert_int_equal(process_stop(server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixty_four_bots_swing_through_the_city),
        cmocka_unit_test(sixty_four_bots_swing_through_a_real_mesh),
        cmocka_unit_test(malformed_packets_are_counted_and_harm_nobody),
        cmocka_unit_test(a_stock_enet_client_learns_why_it_is_refused),
        cmocka_unit_test(a_large_level_arrives_but_a_client_cannot_queue_it_all),
        cmocka_unit_test(empty_datagrams_do_not_hold_up_a_client),
        cmocka_unit_test(reliable_commands_far_ahead_are_refused),
        cmocka_unit_test(everyone_resumes_after_the_server_stalls),
        cmocka_unit_test(players_resume_from_a_new_address_on_a_slower_network),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
