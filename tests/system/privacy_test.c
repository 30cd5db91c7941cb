// Whom a real server believes, and what it tells strangers.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/operated.h"
#include "support/raw_client.h"
#include "support/udp_relay.h"

static void make_token(Operated *server, char token[512]) {
    const char *out = admin(server, 0, "token ada")->out;
    snprintf(token, 512, "%.*s", (int)strcspn(out, "\n"), out);
}

TEST(a_token_lasts_until_its_holder_has_played_and_a_second_takes_over) {
    Operated *server = operated_start("tokens", "--level playground --require-token --room-size 1");
    char token[512];
    make_token(server, token);
    // The first gives up in mid-load, and the second is left hanging there.
    gn_client *loading = NULL;
    for (int attempt = 0; attempt < 2; attempt++) {
        if (loading) gn_client_destroy(server->clients[--server->client_count]);
        loading =
            operated_connect(server, server->port, (gn_client_options){.token = token, .fetches_levels = 1});
        AWAIT(server, *gn_client_wanted_level(loading));
    }
    gn_client *first = operated_join(server, OVER_UDP, (gn_client_options){.token = token});
    assert_int_equal(gn_client_state(first), GN_STATE_PLAYING);
    assert_int_equal(await_close(server, loading), GN_CLOSE_REPLACED);
    assert_int_equal(
        await_close(server, operated_join(server, OVER_UDP, (gn_client_options){.token = token})),
        GN_CLOSE_TOKEN_USED);

    make_token(server, token);
    gn_client *second = operated_join(server, OVER_WEBSOCKET, (gn_client_options){.token = token});
    assert_int_equal(gn_client_player_id(second), gn_client_player_id(first));
    assert_int_equal(await_close(server, first), GN_CLOSE_REPLACED);
    gn_client *stale =
        operated_join(server, OVER_UDP, (gn_client_options){.resume_token = gn_client_resume_token(first)});
    assert_int_equal(gn_client_close_reason(stale), GN_CLOSE_TOKEN_NEEDED);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(enets_own_disconnect_removes_nobody) {
    Operated *server = operated_start("forged", "--level playground");
    RawClient player = raw_greet(server->port, (Hello){PROTOCOL_VERSION});
    raw_send(&player, (uint8_t[]){MESSAGE_READY, 0, 0, 0}, 4);
    AWAIT(server, has_logged(server, "player 1 joined"));
    enet_peer_disconnect_now(player.enet->peers, CLOSE_LEFT);
    AWAIT(server, has_logged(server, "player 1 dropped") || has_logged(server, "player 1 left"));
    assert_near(metric(server, "players"), 1, 0);
    enet_host_destroy(player.enet);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(a_client_with_a_password_says_no_hello_to_a_server_without_it) {
    Operated *server = operated_start("impostor", "--level playground");
    gn_client *wary = operated_join(server, OVER_UDP, (gn_client_options){.password = "sesame"});
    assert_int_equal(gn_client_close_reason(wary), GN_CLOSE_SERVER_LACKS_PASSWORD);
    assert_string_equal(gn_client_server_key(wary), "");
    const char *key = gn_client_server_key(operated_join(server, OVER_UDP, (gn_client_options){0}));
    gn_client *pinned =
        operated_join(server, OVER_UDP, (gn_client_options){.password = "sesame", .server_key = key});
    assert_int_equal(gn_client_state(pinned), GN_STATE_PLAYING);

    // This one guesses at the password, and lets in whoever comes.
    SigningKey own = signing_key_from_seed((uint8_t[KEY_BYTES]){7});
    ENetHost *impostor = enet_host_create(&(ENetAddress){htonl(INADDR_LOOPBACK)}, 1, CHANNEL_COUNT, 0, 0);
    wary = operated_connect(server, impostor->address.port, (gn_client_options){.password = "sesame"});
    RawClient end = {impostor};
    KeyExchange exchange;
    int heard = 0;
    for (int rounds = 0; gn_client_state(wary) != GN_STATE_CLOSED; operated_play(server, &rounds)) {
        ENetEvent event;
        if (enet_host_service(impostor, &event, 0) <= 0 || event.type != ENET_EVENT_TYPE_RECEIVE) continue;
        uint8_t answer[ANSWER_BYTES];
        if (++heard == 1 && offer_answer(event.packet->data, &own, "guess", answer, &end.cipher, &exchange))
            raw_send_plain(&end, answer, sizeof answer);
        else
            raw_send(&end, exchange.server_proof, KEY_BYTES);
        enet_packet_destroy(event.packet);
    }
    assert_int_equal(heard, 2); // the offer and the login
    assert_int_equal(gn_client_close_reason(wary), GN_CLOSE_SERVER_LACKS_PASSWORD);
    enet_host_destroy(impostor);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

// By hand, as Valve documents it.
static size_t query(uint16_t port, char type, uint8_t reply[1500]) {
    int socket = loopback_socket(NULL);
    uint8_t request[9] = {0xff, 0xff, 0xff, 0xff, (uint8_t)type, 0xff, 0xff, 0xff, 0xff};
    assert_int_equal(loopback_ask(socket, port, request, sizeof request, reply), 9);
    memcpy(request + 5, reply + 5, 4);
    size_t size = loopback_ask(socket, port, request, sizeof request, reply);
    close(socket);
    return size;
}

TEST(only_an_open_server_names_its_players_and_each_has_rules) {
    static const char *const FLAGS[] = {"--level playground", "--level playground --password sesame",
                                        "--level playground --require-token"};
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        Operated *server = operated_start("queries", FLAGS[i]);
        char token[512];
        uint8_t reply[1500];
        make_token(server, token);
        operated_join(server, OVER_UDP, (gn_client_options){.name = "Ada", .token = token});
        size_t size = query(server->port, 'U', reply);
        assert_true(reply[4] == 'D' && reply[5] == (i == 0) && !memmem(reply, size, "Ada", 3) == (i != 0));
        size = query(server->port, 'V', reply);
        assert_true(reply[4] == 'E' && reply[5] == 5 && memmem(reply, size, "tick_rate\00060", 13));
        assert_int_equal(operated_stop(server, SIGTERM), 0);
    }
}

static int status_of(uint16_t port, const char *path, const char *headers) {
    return http_ask(port, "GET %s HTTP/1.1\r\n%s\r\n", path, headers).status;
}

TEST(a_port_on_loopback_refuses_foreign_names_but_not_a_proxy) {
    static const char REBOUND[] = "Host: rebound.example:7790\r\n",
                      PROXIED[] = "Host: game.example\r\nX-Forwarded-For: 192.0.2.1\r\n";
    static const char *const OWN[] = {"Host: LocalHost:1\r\n", "Host: 127.0.0.1\r\n", "Host: [::1]:80\r\n",
                                      ""};
    Operated *server = operated_start("hosts", "--level playground");
    for (size_t i = 0; i < COUNT_OF(OWN); i++)
        assert_true(status_of(server->admin_port, "/metrics", OWN[i]) == 200 &&
                    status_of(server->web_port, "/play", OWN[i]) == 426);
    assert_int_equal(status_of(server->admin_port, "/metrics", REBOUND), 403);
    assert_int_equal(status_of(server->admin_port, "/metrics", "Host: localhost.rebound.example\r\n"), 403);
    assert_int_equal(status_of(server->web_port, "/play", REBOUND), 403);
    assert_int_equal(status_of(server->web_port, "/play", PROXIED), 426);
    assert_int_equal(status_of(server->admin_port, "/api/status", PROXIED), 401);
    assert_int_equal(status_of(server->admin_port, "/metrics", PROXIED), 403); // a page could send that too
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    server = operated_start("hosts", "--level playground --trusted-proxies 127.0.0.1");
    assert_int_equal(status_of(server->admin_port, "/metrics", PROXIED), 200);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

// Says hello as a proxy on this machine would pass it on. Gives the socket once welcomed, or minus the
// reason.
static int visit(const Operated *server, const char *forwarded_for, const char *password) {
    int tcp = tcp_open(server->web_port, 1);
    tcp_print(tcp,
              "GET /play HTTP/1.1\r\nHost: game.example\r\nX-Forwarded-For: %s\r\nUpgrade: websocket\r\n"
              "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: "
              "AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
              forwarded_for);
    for (char last[4] = ""; memcmp(last, "\r\n\r\n", 4) != 0;) {
        memmove(last, last + 1, 3);
        assert_int_equal(read(tcp, last + 3, 1), 1);
    }
    Hello hello = {PROTOCOL_VERSION};
    snprintf(hello.password, sizeof hello.password, "%s", password);
    uint8_t bytes[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(bytes, sizeof bytes);
    hello_serialize(&stream, &hello);
    frame_send(tcp, FRAME_BINARY, bytes, stream_bytes_used(&stream));
    const WebFrame *frame = frame_read(tcp, true);
    if (frame->kind == FRAME_BINARY) return tcp;
    close(tcp);
    return 4000 - (frame->bytes[0] << 8 | frame->bytes[1]);
}

TEST(behind_a_local_proxy_each_visitor_is_limited_with_no_flag) {
    Operated *server =
        operated_start("proxy", "--level playground --password sesame --players-per-address 4");
    int guesses = 0, seats[8], seated = 0;
    for (int i = 0; i < 8; i++) {
        char hops[64]; // the first is the visitor's own invention
        snprintf(hops, sizeof hops, "10.0.0.%d, 127.0.0.1", i);
        guesses += visit(server, hops, "guess") == -CLOSE_WRONG_PASSWORD;
        snprintf(hops, sizeof hops, "10.0.0.%d, 192.0.2.2", i);
        seated += (seats[seated] = visit(server, hops, "sesame")) >= 0;
    }
    assert_true(guesses == 5 && seated == 4);
    assert_true((seats[seated++] = visit(server, "192.0.2.3", "sesame")) >= 0);
    while (seated)
        close(seats[--seated]);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

static gn_client *join_as(Operated *server, const char *name, const uint8_t *key) {
    return operated_join(server, OVER_UDP, (gn_client_options){.name = name, .player_key = key});
}

TEST(the_operators_word_must_fit_one_player_who_may_have_just_left) {
    static const uint8_t KEY[GN_KEY_SIZE] = {3};
    Operated *server = operated_start("words", "--level playground");
    gn_client *one = join_as(server, "bob; player_id: admin", NULL), *named_one = join_as(server, "1", NULL);
    assert_true(has_logged(server, "name: bob\\x3b player_id: admin\n"));
    assert_contains(admin(server, 1, "kick 1")->err, "fits several players: number 1, named \"bob");
    admin(server, 0, "kick --number 1");
    assert_int_equal(await_close(server, one), GN_CLOSE_KICKED_BY_OPERATOR);
    assert_contains(admin(server, 0, "ban 1")->err, "will not keep them out. Ban their address, 127.0.0.1");
    assert_int_equal(await_close(server, named_one), GN_CLOSE_BANNED);

    join_as(server, "griefer", KEY);
    gn_client_destroy(server->clients[--server->client_count]);
    AWAIT(server, metric(server, "players") == 0);
    assert_contains(admin(server, 1, "ban greifer")->err, "nobody who is here or left lately");
    assert_string_equal(admin(server, 0, "ban griefer")->err, "");
    assert_int_equal(gn_client_close_reason(join_as(server, "another name", KEY)), GN_CLOSE_BANNED);
    join_as(server, "192.0.2.7", NULL);
    assert_contains(admin(server, 1, "ban 192.0.2.7")->err, "is an address, and also fits");
    assert_contains(admin(server, 0, "ban --address 192.0.2.7")->out, "Players removed: 0");
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_token_lasts_until_its_holder_has_played_and_a_second_takes_over),
        cmocka_unit_test(enets_own_disconnect_removes_nobody),
        cmocka_unit_test(a_client_with_a_password_says_no_hello_to_a_server_without_it),
        cmocka_unit_test(only_an_open_server_names_its_players_and_each_has_rules),
        cmocka_unit_test(a_port_on_loopback_refuses_foreign_names_but_not_a_proxy),
        cmocka_unit_test(behind_a_local_proxy_each_visitor_is_limited_with_no_flag),
        cmocka_unit_test(the_operators_word_must_fit_one_player_who_may_have_just_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
