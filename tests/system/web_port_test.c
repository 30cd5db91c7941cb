// Playing through the web port. Greetings come from Python's websockets library.
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "handshake.h"
#include "simulation/simulation.h"
#include "support/check.h"
#include "support/operated.h"
#include "support/scratch.h"

#define WELCOME "message 2\n"

static size_t write_hello(Hello hello, uint8_t bytes[CLIENT_MESSAGE_BYTES_MAX]) {
    hello.protocol_version = PROTOCOL_VERSION;
    hello.simulation_version = SIMULATION_VERSION;
    Stream stream = stream_writer(bytes, CLIENT_MESSAGE_BYTES_MAX);
    hello_serialize(&stream, &hello);
    return stream_bytes_used(&stream);
}

static const char *send_first(const Operated *server, const void *bytes, size_t size, const char *headers) {
    return shell("/usr/bin/python3 %s/tests/system/websocket_client.py %u %s %s", SOURCE_DIR,
                 server->web_port, scratch_bytes("first", bytes, size), headers);
}

static const char *greet(const Operated *server, Hello hello, const char *headers) {
    uint8_t bytes[CLIENT_MESSAGE_BYTES_MAX];
    return send_first(server, bytes, write_hello(hello, bytes), headers);
}

static void assert_closed(const char *outcome, CloseReason reason) {
    char expected[200];
    snprintf(expected, sizeof expected, "closed %d %s\n", 4000 + (int)reason, close_reason_text(reason));
    assert_string_equal(outcome, expected);
}

static size_t players_seen(const gn_client *client) {
    return gn_client_list(client, GN_KIND_PLAYER, NULL, 0);
}

TEST(a_websocket_shares_a_room_with_udp_and_hears_of_a_shutdown) {
    Operated *server = operated_start("play", "--rooms 2 --threads 2");
    gn_client *web = operated_join(server, OVER_WEBSOCKET, (gn_client_options){.room = "2"});
    gn_client *udp = operated_join(server, OVER_UDP, (gn_client_options){0});
    AWAIT(server, players_seen(web) == 2 && players_seen(udp) == 2 && stats_of(web).snapshots > 30);
    assert_int_equal(stats_of(web).malformed + stats_of(web).corrections_mismatch, 0);
    assert_contains(admin(server, 0, "status")->out, "websocket");

    // Its place is kept when the line breaks, and given up when it says that it leaves.
    uint8_t hello[CLIENT_MESSAGE_BYTES_MAX];
    int broken = frames_open(server->web_port);
    frame_send(broken, FRAME_BINARY, hello, write_hello((Hello){0}, hello));
    assert_int_equal(frame_read(broken, true)->bytes[0], MESSAGE_WELCOME);
    frame_send(broken, FRAME_BINARY, (uint8_t[]){MESSAGE_READY, 0, 0, 0}, 4);
    AWAIT(server, metric(server, "joins_total") == 3);
    close(broken);
    AWAIT(server, strstr(api_ask(server, "status", NULL).body, "\"away\""));
    assert_string_equal(greet(server, (Hello){0}, ""), WELCOME);
    AWAIT(server, strstr(api_ask(server, "status", NULL).body, "\"number\": 4") == NULL);

    kill(server->process.pid, SIGTERM);
    assert_int_equal(await_close(server, web), GN_CLOSE_SHUTDOWN);
    assert_int_equal(operated_stop(server, 0), 0);
}

TEST(passwords_tokens_and_bans_hold_as_over_udp) {
    Operated *server = operated_start("access", "--level playground --password sesame");
    assert_closed(greet(server, (Hello){0}, ""), CLOSE_PASSWORD_NEEDED);
    assert_closed(greet(server, (Hello){.password = "sesam"}, ""), CLOSE_WRONG_PASSWORD);
    assert_string_equal(greet(server, (Hello){.password = "sesame"}, ""), WELCOME);
    Hello invited = {0};
    assert_int_equal(sscanf(admin(server, 0, "token ann --for 5m")->out, "%400s", invited.token), 1);
    assert_string_equal(greet(server, invited, ""), WELCOME);
    assert_string_equal(greet(server, invited, ""), WELCOME); // it has not played yet
    gn_client *ann = operated_join(server, OVER_WEBSOCKET, (gn_client_options){.token = invited.token});
    assert_int_equal(gn_client_state(ann), GN_STATE_PLAYING);
    admin(server, 0, "kick --id ann");
    assert_closed(greet(server, invited, ""), CLOSE_TOKEN_USED);

    gn_client_options bo = {.name = "bo", .password = "sesame", .player_key = (uint8_t[GN_KEY_SIZE]){7}};
    gn_client *web = operated_join(server, OVER_WEBSOCKET, bo);
    admin(server, 0, "ban bo");
    assert_int_equal(await_close(server, web), GN_CLOSE_BANNED);
    assert_int_equal(await_close(server, operated_join(server, OVER_WEBSOCKET, bo)), GN_CLOSE_BANNED);
    // The key that the server was shown is not the one that signs for this player over UDP.
    assert_int_equal(gn_client_state(operated_join(server, OVER_UDP, bo)), GN_STATE_PLAYING);

    static const uint8_t JUNK[CLIENT_MESSAGE_BYTES_MAX + 16 + 1];
    assert_closed(send_first(server, JUNK, 10, ""), CLOSE_BAD_HELLO);
    assert_contains(send_first(server, JUNK, sizeof JUNK, ""), "closed 1009");
    assert_int_equal(http_get(server->web_port, "/play").status, 426);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(other_origins_are_refused_and_only_a_local_proxys_own_hop_is_believed) {
    Operated *server = operated_start(
        "origins", "--level playground --allowed-origins https://a.example,https://b.example:8443");
    char own[64];
    snprintf(own, sizeof own, "Origin:http://127.0.0.1:%u", server->web_port);
    assert_string_equal(greet(server, (Hello){0}, own), WELCOME);
    assert_string_equal(greet(server, (Hello){0}, "Origin:https://b.example:8443"), WELCOME);
    const char *others[] = {"Origin:https://b.example", "Origin:https://a.example.invalid", "Origin:null"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_string_equal(greet(server, (Hello){0}, others[i]), "status 403\n");
    assert_true(process_await(&server->process, "does not name; origin: https://b.example\n"));
    admin(server, 0, "ban 192.0.2.7");
    assert_closed(greet(server, (Hello){0}, "X-Forwarded-For:198.51.100.1,192.0.2.7"), CLOSE_BANNED);
    assert_int_equal(operated_stop(server, SIGTERM), 0);

    Process *check = process_start("grapnel-server --check --allowed-origins https://a.example/game");
    assert_int_equal(process_wait(check), 2);
    assert_contains(check->err, "with no path");
}

TEST(a_trusted_proxy_is_believed_and_its_visitors_are_never_exempt) {
    Operated *server = operated_start("proxy", "--level playground --trusted-proxies 127.0.0.1,10.0.0.0/8 "
                                               "--connects-per-minute 1 --exempt-addresses 192.0.2.9");
    admin(server, 0, "ban 192.0.2.7");
    assert_closed(
        greet(server, (Hello){0}, "X-Forwarded-For:198.51.100.1,192.0.2.7:4711 X-Forwarded-For:10.1.2.3"),
        CLOSE_BANNED);
    assert_string_equal(greet(server, (Hello){0}, "X-Forwarded-For:192.0.2.7,198.51.100.1"), WELCOME);
    assert_string_equal(greet(server, (Hello){0}, "X-Forwarded-For:unknown"), "status 400\n");
    const char *twice[][2] = {{"X-Forwarded-For:127.0.0.1", "X-Forwarded-For:::ffff:127.0.0.1"},
                              {"X-Forwarded-For:192.0.2.9", "X-Forwarded-For:192.0.2.9"},
                              {"X-Forwarded-For:2001:db8::1", "X-Forwarded-For:2001:db8::2"}};
    for (size_t i = 0; i < COUNT_OF(twice); i++) {
        assert_string_equal(greet(server, (Hello){0}, twice[i][0]), WELCOME);
        assert_closed(greet(server, (Hello){0}, twice[i][1]), CLOSE_TOO_MANY_ATTEMPTS);
    }
    // A proxy that does not name its visitors gets no more, and that address has had its one.
    assert_closed(greet(server, (Hello){0}, ""), CLOSE_TOO_MANY_ATTEMPTS);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

enum { BOTS = 16, SLOW_REQUESTS = 300 }; // on each port, which is more than the admin port holds

// Each round gives every request one more byte, so only a deadline on the whole can end them.
static bool dribble(const int *slow, size_t count) {
    static unsigned calls;
    bool all_closed = true;
    if (calls++ % 50) return false;
    for (size_t i = 0; i < count; i++) {
        tcp_print(slow[i], "x");
        all_closed &= tcp_is_closed(slow[i], 0);
    }
    return all_closed;
}

TEST(slow_requests_and_mute_sockets_end_while_bots_play_on) {
    Operated *server = operated_start("slow", "--level playground");
    Process bots = *process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count %d --behavior walk --quiet --json", server->port, BOTS);
    gn_client *web = operated_join(server, OVER_WEBSOCKET, (gn_client_options){0});
    AWAIT(server, metric(server, "joins_total") == BOTS + 1);
    double descriptors = metric(server, "open_descriptors");

    int slow[2 * SLOW_REQUESTS + 1], mute = frames_open(server->web_port),
                                     deaf = frames_open(server->web_port);
    uint8_t hello[CLIENT_MESSAGE_BYTES_MAX];
    frame_send(deaf, FRAME_BINARY, hello, write_hello((Hello){0}, hello));
    slow[0] = tcp_open(server->admin_port, 1);
    tcp_print(slow[0], "POST /api/say HTTP/1.1\r\nAuthorization: Bearer %s\r\nContent-Length: 999\r\n\r\n",
              server->token);
    for (size_t i = 1; i < COUNT_OF(slow); i++) {
        slow[i] = tcp_open(i % 2 ? server->web_port : server->admin_port, 1);
        tcp_print(slow[i], "GET / HTTP/1.1\r\nCookie: ");
    }
    assert_contains(admin(server, 0, "status")->out, "websocket");
    assert_int_equal(gn_client_state(operated_join(server, OVER_WEBSOCKET, (gn_client_options){0})),
                     GN_STATE_PLAYING);

    AWAIT(server, dribble(slow, COUNT_OF(slow)) && tcp_is_closed(deaf, 0));
    assert_int_equal(frames_close_code(mute), 4000 + CLOSE_TOO_SLOW);
    AWAIT(server, metric(server, "open_descriptors") <= descriptors + 1);
    assert_int_equal(gn_client_state(web), GN_STATE_PLAYING);
    assert_int_equal(process_stop(&bots, SIGINT), 0);
    assert_int_equal(json_figure(bots.out, "disconnects"), 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    for (size_t i = 0; i < COUNT_OF(slow); i++)
        close(slow[i]);
    close(deaf);
}

// It comes last, since the program stays in the network namespace that it makes for a second address.
TEST(a_stranger_may_neither_go_unencrypted_nor_forward) {
    if (unshare(CLONE_NEWNET) != 0) skip();
    shell("PATH=$PATH:/usr/sbin; ip link set lo up && ip address add 192.0.2.1 dev lo");
    Operated *server = operated_start("stranger", "--level playground");
    assert_string_equal(greet(server, (Hello){0}, ""), WELCOME);
    setenv("SOURCE_ADDRESS", "192.0.2.1", true);
    assert_closed(greet(server, (Hello){0}, "X-Forwarded-For:127.0.0.1"), CLOSE_NOT_ENCRYPTED);
    assert_true(process_await(&server->process, "ignored X-Forwarded-For"));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_websocket_shares_a_room_with_udp_and_hears_of_a_shutdown),
        cmocka_unit_test(passwords_tokens_and_bans_hold_as_over_udp),
        cmocka_unit_test(other_origins_are_refused_and_only_a_local_proxys_own_hop_is_believed),
        cmocka_unit_test(a_trusted_proxy_is_believed_and_its_visitors_are_never_exempt),
        cmocka_unit_test(slow_requests_and_mute_sockets_end_while_bots_play_on),
        cmocka_unit_test(a_stranger_may_neither_go_unencrypted_nor_forward),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
