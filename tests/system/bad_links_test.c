// Honest players get in and stay in, through a relay that spoils every datagram, ENet's own included.
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/operated.h"
#include "support/udp_relay.h"
#include "swarm.h"

static bool all_play(const Operated *server, uint64_t resumes) {
    for (uint32_t i = 0; i < server->client_count; i++) {
        const gn_client *client = server->clients[i];
        if (gn_client_state(client) == GN_STATE_CLOSED) fail_msg("%s", gn_client_status_text(client));
        if (gn_client_state(client) != GN_STATE_PLAYING || stats_of(client).resumes < resumes) return false;
    }
    return true;
}

// The slowest link needs a dozen round trips, and more with resends.
static void await_all(Operated *server, uint64_t resumes) {
    for (int seconds = 0; seconds < 90 && !all_play(server, resumes); seconds++)
        operated_play_for(server, 1);
    assert_true(all_play(server, resumes));
}

TEST(players_join_and_resume_at_up_to_1500_ms_with_loss_copies_and_reordering) {
    static const LinkConditions LINKS[] = {
        {.delay = 0.05, .jitter = 0.04, .duplication = 1},
        {.delay = 0.3},
        {.delay = 0.45, .jitter = 0.1, .loss = 0.1, .duplication = 0.3},
        {.delay = 0.75, .jitter = 0.1, .loss = 0.05, .duplication = 0.1},
    };
    Operated *server = operated_start("slow", "--level playground --password sesame");
    UdpRelay relays[COUNT_OF(LINKS)];
    for (size_t i = 0; i < COUNT_OF(LINKS); i++) {
        relays[i] = udp_relay_start(server->port, LINKS[i]);
        for (int count = 0; count < 4; count++)
            operated_connect(server, relays[i].port, (gn_client_options){.password = "sesame", .light = 1});
    }
    await_all(server, 0);
    for (size_t i = 0; i < COUNT_OF(LINKS); i++)
        kill(relays[i].pid, SIGUSR1);
    await_all(server, 1);
    assert_near(metric(server, "joins_total"), server->client_count, 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    for (size_t i = 0; i < COUNT_OF(LINKS); i++)
        udp_relay_stop(relays[i]);
}

// The cookie, the connection, the keys, the welcome, the level and the first snapshot.
// A proof is random, so a mistake about one value of one byte shows in one login of 256.
TEST(every_proof_of_a_password_arrives) {
    enum { BATCHES = 24, CLIENTS = 32 };

    Operated *server = operated_start("proofs", "--level playground --password sesame");
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", server->port);
    gn_client_options options = {sizeof options, .password = "sesame", .room = "2"};
    for (int batch = 0; batch < BATCHES; batch++) {
        gn_client *clients[CLIENTS];
        for (int i = 0; i < CLIENTS; i++)
            clients[i] = gn_client_connect(address, &options);
        for (int closed = 0; closed < CLIENTS; usleep(2000)) {
            closed = 0;
            for (int i = 0; i < CLIENTS; i++) {
                gn_client_update(clients[i], swarm_clock());
                closed += gn_client_state(clients[i]) == GN_STATE_CLOSED;
            }
        }
        for (int i = 0; i < CLIENTS; i++) {
            assert_int_equal(gn_client_close_reason(clients[i]), GN_CLOSE_NO_SUCH_ROOM);
            gn_client_destroy(clients[i]);
        }
        assert_false(has_logged(server, "took too long"));
    }
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(the_bots_own_bad_link_is_below_the_handshake) {
    Operated *server = operated_start("bots", "--level playground");
    Process *bots = process_start(
        "grapnel-bots --connect 127.0.0.1:%u --count 2 --latency 600 --seconds 3.4 --json", server->port);
    assert_int_equal(process_wait(bots), 1);
    bots = process_start("grapnel-bots --connect 127.0.0.1:%u --count 2 --latency 600", server->port);
    assert_true(process_await(bots, "2/2 playing"));
    assert_int_equal(process_stop(bots, SIGINT), 0);
    assert_int_equal(operated_stop(server, SIGTERM), 0);
}

TEST(an_outage_of_three_seconds_drops_nobody_and_a_longer_one_loses_no_line) {
    Operated *server = operated_start("outage", "--level playground");
    UdpRelay relay = udp_relay_start(server->port, (LinkConditions){.delay = 0.02, .loss = 0.05});
    for (int i = 0; i < 8; i++)
        operated_connect(server, relay.port, (gn_client_options){.light = 1});
    await_all(server, 0);
    udp_relay_toggle_outage(relay);
    assert_true(gn_client_say(server->clients[0], "in the dark"));
    assert_int_equal(api_ask(server, "say", "{\"text\": \"anyone there?\"}").status, 200);
    operated_play_for(server, 3);
    udp_relay_toggle_outage(relay);
    operated_play_for(server, 8);
    assert_true(all_play(server, 0) && has_logged(server, "text: in the dark"));
    assert_false(has_logged(server, "dropped") || has_logged(server, "came back"));

    udp_relay_toggle_outage(relay);
    assert_true(gn_client_say(server->clients[0], "on the way out"));
    operated_play_for(server, 4.5);
    udp_relay_toggle_outage(relay);
    for (int seconds = 0; seconds < 20 && !has_logged(server, "text: on the way out"); seconds++)
        operated_play_for(server, 1);
    assert_true(has_logged(server, "came back") && has_logged(server, "text: on the way out"));
    assert_int_equal(operated_stop(server, SIGTERM), 0);
    udp_relay_stop(relay);
}

// All of 127.0.0.0/8 is this host's, and the system would answer every caller from 127.0.0.1.
TEST(a_wildcard_socket_answers_from_the_address_that_was_called) {
    Operated server = {*process_start(
        "grapnel-server --level playground --bind 0.0.0.0 --port 0 --web-port off --admin-port off")};
    AWAIT(&server, has_logged(&server, "listening on UDP 0.0.0.0:"));
    assert_int_equal(sscanf(strstr(server.process.err, "0.0.0.0:"), "0.0.0.0:%hu", &server.port), 1);
    for (int host = 1; host <= 3; host++) {
        char address[32];
        snprintf(address, sizeof address, "127.0.0.%d:%u", host, server.port);
        server.clients[server.client_count++] = gn_client_connect(address, NULL);
    }
    await_all(&server, 0);
    assert_int_equal(process_wait(process_start("grapnel-admin probe 127.0.0.4:%u", server.port)), 0);
    assert_int_equal(operated_stop(&server, SIGTERM), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_join_and_resume_at_up_to_1500_ms_with_loss_copies_and_reordering),
        cmocka_unit_test(every_proof_of_a_password_arrives),
        cmocka_unit_test(the_bots_own_bad_link_is_below_the_handshake),
        cmocka_unit_test(an_outage_of_three_seconds_drops_nobody_and_a_longer_one_loses_no_line),
        cmocka_unit_test(a_wildcard_socket_answers_from_the_address_that_was_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
