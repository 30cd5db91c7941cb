// The door of a real server: cookies, keys, passwords and the limits on an address.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "support/process.h"
#include "support/raw_client.h"
#include "support/scratch.h"
#include "support/udp_relay.h"
#include "support/wiretap.h"
#include "transport/connect_token.h"
#include "transport/cookie.h"

static gn_client *join(uint16_t port, gn_client_options options) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    options.size = sizeof options;
    gn_client *client = gn_client_connect(address, &options);
    client_await_outcome(client, NULL);
    return client;
}

// The reason, or -1 if it got to play.
static int outcome(uint16_t port, gn_client_options options) {
    gn_client *client = join(port, options);
    int reason = gn_client_state(client) == GN_STATE_PLAYING ? -1 : (int)gn_client_close_reason(client);
    gn_client_destroy(client);
    return reason;
}

TEST(no_slot_is_taken_and_no_reply_is_larger_until_the_cookie_comes_back) {
    uint16_t port;
    Process *server = server_start("--level playground", &port);
    int first = loopback_socket(NULL), second = loopback_socket(NULL);
    uint32_t cookie = loopback_fetch_cookie(first, port);
    assert_true(cookie & COOKIE_MARK);
    uint8_t request[CONNECT_DATAGRAM_BYTES], reply[1500];
    connect_datagram(request, 2, cookie);
    // Nothing is sent again, as it would be to a slot.
    assert_int_equal(loopback_ask(second, port, request, sizeof request, reply), 10);
    assert_int_equal(loopback_ask(second, port, "", 0, reply), 0);
    assert_true(loopback_ask(first, port, request, sizeof request, reply) > 10);

    static const char INFO[] = "\xff\xff\xff\xffTSource Engine Query",
                      PLAYERS[] = "\xff\xff\xff\xffU\xff\xff\xff\xff";
    assert_int_equal(loopback_ask(second, port, INFO, sizeof INFO, reply), 9);
    assert_int_equal(loopback_ask(second, port, PLAYERS, sizeof PLAYERS - 1, reply), 9);
    close(first);
    close(second);
    assert_int_equal(process_stop(server, SIGTERM), 0);
}

TEST(the_wire_shows_no_secret_and_what_is_replayed_or_changed_is_refused) {
    uint16_t port;
    Process *server = server_start("--level playground --password open-sesame", &port);
    Wiretap *tap = wiretap_open(port);
    gn_client *client =
        gn_client_connect(tap->address, &(gn_client_options){sizeof(gn_client_options), .name = "Tapped Name",
                                                             .password = "open-sesame"});
    assert_int_equal(client_await_outcome(client, tap), GN_STATE_PLAYING);
    assert_true(gn_client_say(client, "a private word"));
    client_run(client, tap, 1);
    const char *const secrets[] = {"open-sesame", "Tapped Name", "a private word", "playground"};
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        assert_null(memmem(tap->seen, tap->seen_size, secrets[i], strlen(secrets[i])));
    assert_null(memmem(tap->seen, tap->seen_size, gn_client_resume_token(client), GN_RESUME_TOKEN_SIZE));
    assert_in_range(tap->largest, 1000, 1200);

    uint32_t replayed = wiretap_replay_inputs(tap);
    client_run(client, tap, 1);
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(client, &stats);
    assert_true(gn_client_state(client) == GN_STATE_PLAYING && stats.resumes == 0 && replayed >= 10);
    gn_client_destroy(client);
    wiretap_close(tap);
    assert_int_equal(process_stop(server, SIGTERM), 0);
    char counted[64];
    snprintf(counted, sizeof counted, " %u forged or replayed", replayed);
    assert_contains(server->err, counted);
    assert_contains(server->err, "text: a private word");
    assert_null(strstr(server->err, "open-sesame"));
}

static void start_with_data(const char *folder, Process **server, uint16_t *port) {
    char flags[4200];
    snprintf(flags, sizeof flags, "--level playground --data-dir %s", scratch_path(folder));
    *server = server_start(flags, port);
}

TEST(the_key_outlasts_a_restart_and_a_pinned_client_takes_no_other) {
    uint16_t port;
    Process *server;
    start_with_data("first", &server, &port);
    gn_client *client = join(port, (gn_client_options){0});
    char key[KEY_TEXT_SIZE];
    snprintf(key, sizeof key, "%s", gn_client_server_key(client));
    gn_client_destroy(client);
    assert_int_equal(strlen(key), 64);
    assert_contains(server->err, key);
    struct stat file;
    assert_true(stat(scratch_path("first/server.key"), &file) == 0 && (file.st_mode & 0777) == 0600);
    process_stop(server, SIGKILL);

    start_with_data("first", &server, &port);
    assert_int_equal(outcome(port, (gn_client_options){.server_key = key}), -1);
    assert_int_equal(outcome(port, (gn_client_options){.server_key = "abc"}), GN_CLOSE_CANNOT_OPEN);
    assert_int_equal(process_stop(server, SIGTERM), 0);
    start_with_data("second", &server, &port);
    assert_int_equal(outcome(port, (gn_client_options){.server_key = key}), GN_CLOSE_WRONG_SERVER_KEY);
    assert_int_equal(process_stop(server, SIGTERM), 0);

    scratch_text("second/server.key", "damaged");
    server =
        process_start("grapnel-server --level playground --port 0 --data-dir %s", scratch_path("second"));
    assert_int_equal(process_wait(server), 2);
    assert_contains(server->err, "server.key: expected 64 hexadecimal digits");
}

TEST(a_backends_token_lets_one_player_in_even_across_a_restart) {
    assert_true(sodium_init() >= 0);
    SigningKey backend = signing_key_from_seed((uint8_t[KEY_BYTES]){2});
    char key[KEY_TEXT_SIZE], flags[4400], text[CONNECT_TOKEN_MAX + 1], stray[CONNECT_TOKEN_MAX + 1];
    key_to_text(backend.public_key, key);
    snprintf(flags, sizeof flags,
             "--level playground --rooms 2 --threads 2 --require-token --token-key %s --data-dir %s", key,
             scratch_path("tokens"));
    uint16_t port;
    Process *server = server_start(flags, &port);
    gn_client *without = join(port, (gn_client_options){0});
    assert_int_equal(gn_client_close_reason(without), GN_CLOSE_TOKEN_NEEDED);
    ConnectToken token = {time(NULL) + 600, .player_id = "account-7", .room = "2"};
    connect_token_write(&token, &backend, stray);
    assert_true(key_from_text(gn_client_server_key(without), token.server_key));
    gn_client_destroy(without);
    connect_token_write(&token, &backend, text);

    assert_int_equal(outcome(port, (gn_client_options){.token = stray}), GN_CLOSE_TOKEN_FOR_ANOTHER_SERVER);
    assert_int_equal(outcome(port, (gn_client_options){.token = text + 1}), GN_CLOSE_TOKEN_INVALID);
    assert_int_equal(outcome(port, (gn_client_options){.token = text}), -1);
    assert_true(process_await(server, "id: account-7"));
    assert_contains(server->err, "room: 2");
    assert_int_equal(outcome(port, (gn_client_options){.token = text}), GN_CLOSE_TOKEN_USED);
    assert_int_equal(process_stop(server, SIGTERM), 0);
    server = server_start(flags, &port);
    assert_int_equal(outcome(port, (gn_client_options){.token = text}), GN_CLOSE_TOKEN_USED);
    assert_int_equal(process_stop(server, SIGTERM), 0);
}

TEST(an_address_is_held_to_its_limits_unless_it_is_listed) {
    static const char LIMITS[] =
        "--level playground --limit-loopback --password sesame --players-per-address 2 "
        "--connects-per-minute 4";
    gn_client_options right = {.password = "sesame"};
    uint16_t port;
    Process *server = server_start(LIMITS, &port);
    gn_client *inside[] = {join(port, right), join(port, right)};
    assert_int_equal(outcome(port, right), GN_CLOSE_TOO_MANY_CONNECTIONS);
    assert_int_equal(outcome(port, (gn_client_options){.password = "guess"}), GN_CLOSE_WRONG_PASSWORD);
    assert_int_equal(outcome(port, right), GN_CLOSE_TOO_MANY_ATTEMPTS);
    for (size_t i = 0; i < COUNT_OF(inside); i++)
        gn_client_destroy(inside[i]);
    assert_int_equal(process_stop(server, SIGTERM), 0);

    char flags[300];
    snprintf(flags, sizeof flags, "%s --exempt-addresses 10.0.0.0/8,127.0.0.1", LIMITS);
    server = server_start(flags, &port);
    Process *bots = process_start("grapnel-bots --connect 127.0.0.1:%u --count 8 --password sesame", port);
    assert_true(process_await(server, "player 8 joined"));
    process_stop(bots, SIGINT);
    assert_int_equal(process_stop(server, SIGTERM), 0);
}

TEST(every_seat_stays_in_the_roster_whatever_token_is_shown) {
    uint16_t port;
    Process *server = server_start("--level playground --limit-loopback --players-per-address 2", &port);
    gn_client *player = join(port, (gn_client_options){0});
    const uint8_t *token = gn_client_resume_token(player);
    assert_int_equal(outcome(port, (gn_client_options){.resume_token = token, .spectator = 1}), -1);
    assert_true(process_await(server, "spectator 2 joined"));
    assert_int_equal(process_wait(process_start("grapnel-admin kick 1")), 0);
    assert_true(process_await(server, "player 1 left: kicked"));
    gn_client_destroy(player);
    assert_int_equal(process_wait(process_start("grapnel-admin drain")), 0);
    assert_int_equal(process_wait(server), 0);
}

// Stock ENet, which closes each connection as a server of another version would.
static void pose_as_newer_server(ENetHost *host, Process *bots) {
    for (int polls = 0; polls < 3000 && !bots->out[0]; polls++) {
        ENetEvent event;
        if (enet_host_service(host, &event, 10) > 0 && event.type == ENET_EVENT_TYPE_RECEIVE) {
            enet_packet_destroy(event.packet);
            enet_peer_disconnect(event.peer, CLOSE_PROTOCOL_VERSION);
        }
        process_read(bots);
    }
}

static void check_told(Process *bots, const char *why) {
    assert_int_equal(process_wait(bots), 1);
    assert_contains(bots->err, why);
}

TEST(six_failures_have_six_messages) {
    static const char BOTS[] = "grapnel-bots --count 1 --json --connect";
    uint16_t port, unused_port;
    int unread = loopback_socket(&unused_port);
    Process *unanswered = process_start("%s 127.0.0.1:%u --seconds 2", BOTS, unused_port);
    // No name has an empty label, so nobody is asked about this one.
    check_told(process_start("%s no..such", BOTS), "there is no such host");

    Process *server = server_start("--level playground --room-size 1 --password sesame", &port);
    check_told(process_start("%s 127.0.0.1:%u --password guess", BOTS, port), "the password is wrong");
    gn_client *inside = join(port, (gn_client_options){.password = "sesame"});
    check_told(process_start("%s 127.0.0.1:%u --password sesame", BOTS, port), "the server is full");
    gn_client_destroy(inside);
    assert_int_equal(process_wait(process_start("grapnel-admin ban 127.0.0.1")), 0);
    check_told(process_start("%s 127.0.0.1:%u --password sesame", BOTS, port), "banned from this server");
    assert_int_equal(process_wait(process_start("grapnel-admin unban 127.0.0.1")), 0);
    assert_int_equal(process_stop(server, SIGTERM), 0);

    ENetHost *newer = enet_host_create(&(ENetAddress){htonl(INADDR_LOOPBACK)}, 4, CHANNEL_COUNT, 0, 0);
    Process *older = process_start("%s 127.0.0.1:%u", BOTS, newer->address.port);
    pose_as_newer_server(newer, older);
    check_told(older, "different protocol versions");
    enet_host_destroy(newer);
    check_told(unanswered, "no server answered");
    close(unread);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_slot_is_taken_and_no_reply_is_larger_until_the_cookie_comes_back),
        cmocka_unit_test(the_wire_shows_no_secret_and_what_is_replayed_or_changed_is_refused),
        cmocka_unit_test(the_key_outlasts_a_restart_and_a_pinned_client_takes_no_other),
        cmocka_unit_test(a_backends_token_lets_one_player_in_even_across_a_restart),
        cmocka_unit_test(an_address_is_held_to_its_limits_unless_it_is_listed),
        cmocka_unit_test(every_seat_stays_in_the_roster_whatever_token_is_shown),
        cmocka_unit_test(six_failures_have_six_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
