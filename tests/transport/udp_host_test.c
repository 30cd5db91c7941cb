// ENet's sharp edges, with both ends in one thread, on loopback and a fake clock.
#include "support/check.h"

#include <enet/enet.h>
#include <string.h>
#include <unistd.h>

#include "fake_clock.h"
#include "support/raw_client.h"
#include "support/udp_relay.h"
#include "transport/cookie.h"
#include "transport/datagram_check.h"
#include "transport/udp_bare.h"
#include "transport/udp_host.h"

typedef struct {
    UdpHost *host;
    UdpPeer *peer; // the last to connect
    uint32_t messages[CHANNEL_COUNT], closes, reason;
    size_t last_size;
} End;

static End server, client;
static uint32_t queries;
static const uint8_t PAYLOAD[SERVER_MESSAGE_BYTES_MAX + CIPHER_OVERHEAD_MAX];

static ENetPeer *raw(const End *end) {
    return (ENetPeer *)end->peer;
}

static void serve(End *end) {
    for (UdpEvent event; udp_poll(end->host, &event);) {
        if (event.type == UDP_CONNECTED) {
            end->peer = event.peer;
        } else if (event.type == UDP_MESSAGE) {
            end->messages[event.channel]++;
            end->last_size = event.size;
        } else {
            end->closes++;
            end->reason = event.reason;
        }
    }
    udp_flush(end->host);
}

static void exchange(End *caller) {
    for (int round = 0; round < 8; round++) {
        serve(caller);
        serve(&server);
    }
}

static void send_now(End *from, Channel channel, size_t size) {
    udp_send(from->peer, NULL, channel, PAYLOAD, size);
    udp_flush(from->host);
}

static End join(void) {
    End caller = {0};
    caller.host = udp_connect(udp_host_address(server.host), &caller.peer);
    assert_non_null(caller.host);
    exchange(&caller);
    assert_int_equal(raw(&caller)->state, ENET_PEER_STATE_CONNECTED);
    return caller;
}

static bool allow(void *context, UdpAddress address) {
    (void)context, (void)address;
    return true;
}

static bool count_query(void *context, UdpAddress address, const uint8_t *bytes, size_t size) {
    (void)context, (void)address, (void)bytes, (void)size;
    queries++;
    return false;
}

static int set_up(void **state) {
    (void)state;
    UdpGuard guard = {.may_connect = allow, .query = count_query};
    server = (End){udp_listen((UdpAddress){htonl(INADDR_LOOPBACK)}, 4, &guard)};
    assert_non_null(server.host);
    client = join();
    queries = 0;
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    udp_host_destroy(client.host);
    udp_host_destroy(server.host);
    return 0;
}

TEST(a_rising_round_trip_drops_nothing_though_the_client_asks_for_the_throttle) {
    enet_peer_throttle_configure(raw(&client), 500, 0, ENET_PEER_PACKET_THROTTLE_SCALE);
    exchange(&client);
    for (int i = 0; i < 100; i++) {
        send_now(&server, CHANNEL_RELIABLE, 1); // whose acknowledgement times the trip
        send_now(&server, CHANNEL_UNRELIABLE, 1);
        fake_monotonic_ns += i * NS_PER_MS;
        exchange(&client);
    }
    assert_int_equal(client.messages[CHANNEL_UNRELIABLE], 100);
}

TEST(a_bare_datagram_is_taken_only_from_its_peers_address) {
    static const uint8_t FORGED[] = {ENET_PROTOCOL_HEADER_FLAG_COMPRESSED >> 8, 0, 'x'};
    int stranger = loopback_socket(NULL);
    loopback_send(stranger, udp_host_address(server.host).port, FORGED, sizeof FORGED);
    loopback_send(raw(&client)->host->socket, udp_host_address(server.host).port, FORGED, sizeof FORGED);
    exchange(&client);
    assert_int_equal(server.messages[CHANNEL_UNRELIABLE], 1);
    assert_int_equal(udp_traffic(server.host).malformed, 1);
    close(stranger);
}

TEST(oversized_datagrams_do_not_hold_up_a_client) {
    for (int i = 0; i < 3; i++)
        loopback_send(raw(&server)->host->socket, raw(&server)->address.port, PAYLOAD,
                      ENET_PROTOCOL_MAXIMUM_MTU + 1);
    send_now(&server, CHANNEL_UNRELIABLE, 1);
    serve(&client);
    assert_int_equal(client.messages[CHANNEL_UNRELIABLE], 1);
}

TEST(a_join_sends_no_bandwidth_limit_to_the_others) {
    enum { UNTOLD = 12345678 };

    raw(&client)->outgoingBandwidth = UNTOLD; // which that message would overwrite
    End newcomer = join();
    fake_monotonic_ns += NS_PER_MS * ENET_HOST_BANDWIDTH_THROTTLE_INTERVAL;
    exchange(&client);
    assert_int_equal(raw(&client)->outgoingBandwidth, UNTOLD);
    udp_host_destroy(newcomer.host);
}

TEST(no_more_than_512_packets_wait_for_a_peer) {
    for (int i = 0; i <= 512; i++)
        assert_int_equal(udp_send(server.peer, NULL, CHANNEL_RELIABLE, PAYLOAD, 1), i < 512);
}

static void forge_disconnect(const End *from, uint32_t data) {
    const ENetPeer *peer = raw(from);
    uint8_t bytes[DISCONNECT_DATAGRAM_BYTES];
    datagram_write_disconnect(
        bytes,
        (uint16_t)(peer->outgoingPeerID | peer->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT),
        data);
    loopback_send(peer->host->socket, peer->address.port, bytes, sizeof bytes);
    exchange(&client);
}

TEST(an_unsealed_disconnect_ends_only_a_connection_without_keys) {
    udp_seal(server.host, server.peer);
    forge_disconnect(&client, CLOSE_LEFT);
    assert_int_equal(server.closes, 0);
    forge_disconnect(&server, COOKIE_MARK | 7); // a late copy
    assert_true(client.closes == 0 && raw(&client)->state == ENET_PEER_STATE_CONNECTED);
    End keyless = client;
    forge_disconnect(&server, CLOSE_FULL);
    assert_true(client.closes == 1 && client.reason == CLOSE_FULL);

    client = join();
    udp_seal(client.host, client.peer);
    forge_disconnect(&server, CLOSE_BANNED);
    assert_int_equal(client.closes, 0);
    udp_host_destroy(keyless.host);
}

TEST(a_message_is_resent_promptly_after_a_long_outage) {
    udp_seal(server.host, server.peer);
    send_now(&server, CHANNEL_RELIABLE, 1);
    for (int step = 0; step < 90; step++) {
        fake_monotonic_ns += 100 * NS_PER_MS;
        serve(&server);
        while (recv(raw(&client)->host->socket, &(char){0}, 1, 0) > 0)
            continue;
    }
    for (int step = 0; step < 5; step++) {
        fake_monotonic_ns += 100 * NS_PER_MS;
        exchange(&client);
    }
    assert_int_equal(server.closes, 0);
    assert_int_equal(client.messages[CHANNEL_RELIABLE], 1);
}

static void check_refuses_empty_and_sequenced(End *from, End *to) {
    static const struct {
        Channel channel;
        size_t size;
        uint32_t flags;
    } PACKETS[] = {
        {CHANNEL_RELIABLE, 1, ENET_PACKET_FLAG_RELIABLE}, // the only one to pass
        {CHANNEL_UNRELIABLE, 1, ENET_PACKET_FLAG_UNSEQUENCED},
        {CHANNEL_UNRELIABLE, 1, 0},
        {CHANNEL_UNRELIABLE, 2000, ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT},
        {CHANNEL_RELIABLE, 0, ENET_PACKET_FLAG_RELIABLE},
    };

    for (size_t i = 0; i < sizeof PACKETS / sizeof *PACKETS; i++) {
        ENetPacket *packet = enet_packet_create(PAYLOAD, PACKETS[i].size, PACKETS[i].flags);
        assert_int_equal(enet_peer_send(raw(from), (uint8_t)PACKETS[i].channel, packet), 0);
        exchange(&client);
        assert_int_equal(to->messages[CHANNEL_RELIABLE] + to->messages[CHANNEL_UNRELIABLE], 1);
    }
}

TEST(a_server_takes_no_empty_or_sequenced_packet) {
    check_refuses_empty_and_sequenced(&client, &server);
    assert_int_equal(udp_traffic(server.host).malformed, 5); // one came in two pieces
}

TEST(a_client_takes_no_empty_or_sequenced_packet) {
    check_refuses_empty_and_sequenced(&server, &client);
}

// Sends one piece of a message, and returns whether the other end made room for the rest.
static bool reserves(End *from, End *to, Channel channel, uint16_t sequence, uint32_t pieces) {
    const ENetPeer *peer = raw(from);
    uint16_t header = htons(
        (uint16_t)(peer->outgoingPeerID | peer->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    ENetProtocolSendFragment piece = {{ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, (uint8_t)channel},
                                      htons(sequence),
                                      htons(1),
                                      htonl(pieces),
                                      0,
                                      htonl(sizeof PAYLOAD)};
    uint8_t bytes[sizeof header + sizeof piece + 1] = {0};
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, &piece, sizeof piece);
    size_t before = raw(to)->totalWaitingData;
    loopback_send(peer->host->socket, peer->address.port, bytes, sizeof bytes);
    exchange(&client);
    return raw(to)->totalWaitingData > before;
}

TEST(only_a_client_reserves_for_fragments_and_only_for_likely_ones) {
    assert_true(reserves(&server, &client, CHANNEL_RELIABLE, 1024, 109));
    assert_false(reserves(&server, &client, CHANNEL_RELIABLE, 1, 112));
    assert_false(reserves(&server, &client, CHANNEL_RELIABLE, 1, 1 << 20));
    assert_false(reserves(&server, &client, CHANNEL_RELIABLE, 1025, 2));
    assert_false(reserves(&server, &client, CHANNEL_UNRELIABLE, 1, 2));
    assert_false(reserves(&client, &server, CHANNEL_RELIABLE, 1, 2));
}

TEST(the_largest_messages_reach_a_client_beyond_its_window_of_early_ones) {
    for (uint32_t sent = 1; sent <= 50; sent++) {
        send_now(&server, CHANNEL_RELIABLE, sizeof PAYLOAD);
        exchange(&client);
        assert_int_equal(client.messages[CHANNEL_RELIABLE], sent);
    }
    assert_int_equal(client.last_size, sizeof PAYLOAD);
}

TEST(nobody_can_connect_to_a_client) {
    uint16_t port = raw(&server)->address.port;
    udp_close(server.peer, CLOSE_SHUTDOWN);
    exchange(&client);
    assert_int_equal(client.closes, 1);
    uint8_t request[CONNECT_DATAGRAM_BYTES];
    connect_datagram(request, 1, 0);
    loopback_send(raw(&server)->host->socket, port, request, sizeof request);
    serve(&client);
    assert_int_equal(raw(&client)->state, ENET_PEER_STATE_DISCONNECTED);
}

// No socket sends from port 0, so the datagram is handed to the door.
TEST(nothing_from_port_zero_is_answered) {
    ENetHost *enet = raw(&server)->host;
    enet->receivedData = (uint8_t[]){0xff, 0xff, 0xff, 0xff};
    enet->receivedDataLength = 4;
    for (uint16_t port = 0; port <= 1; port++) {
        enet->receivedAddress = (ENetAddress){htonl(INADDR_LOOPBACK), port};
        assert_int_equal(enet->intercept(enet, NULL), 1);
        assert_int_equal(queries, port);
    }
}

static int option(int socket, int name) {
    int value = -1;
    assert_int_equal(getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){sizeof value}), 0);
    return value;
}

TEST(no_socket_may_broadcast) {
    assert_int_equal(option(raw(&server)->host->socket, SO_BROADCAST), 0);
    assert_int_equal(option(raw(&client)->host->socket, SO_BROADCAST), 0);
}

TEST(a_server_has_as_much_buffer_as_the_system_grants) {
    int model = loopback_socket(NULL), wanted = UDP_SERVER_BUFFER_BYTES, socket = raw(&server)->host->socket;
    setsockopt(model, SOL_SOCKET, SO_RCVBUF, &wanted, sizeof wanted);
    setsockopt(model, SOL_SOCKET, SO_SNDBUF, &wanted, sizeof wanted);
    assert_int_equal(option(socket, SO_RCVBUF), option(model, SO_RCVBUF));
    assert_int_equal(option(socket, SO_SNDBUF), option(model, SO_SNDBUF));
    assert_int_equal(udp_receive_buffer_bytes(server.host), option(model, SO_RCVBUF) / 2);
    close(model);
}

static void check_lost_message_is_resent_after_a_jump(int64_t seconds) {
    send_now(&client, CHANNEL_RELIABLE, 1);
    assert_true(recv(raw(&server)->host->socket, &(char){0}, 1, 0) > 0);
    fake_wall_lead_ns += seconds * NS_PER_SECOND;
    End newcomer = join(); // which starts from the clock as it is after the jump
    for (int step = 0; step < 10; step++) {
        serve(&newcomer);
        fake_monotonic_ns += 100 * NS_PER_MS;
        exchange(&client);
    }
    assert_int_equal(client.closes + server.closes + newcomer.closes, 0);
    assert_int_equal(server.messages[CHANNEL_RELIABLE], 1);
    udp_host_destroy(newcomer.host);
}

TEST(a_connection_outlives_the_wall_clock_jumping_ahead) {
    check_lost_message_is_resent_after_a_jump(3600);
}

TEST(resends_go_on_after_the_wall_clock_jumps_back) {
    check_lost_message_is_resent_after_a_jump(-3600);
}

#define ON_A_PAIR(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

TEST(a_bare_datagram_that_crosses_a_goodbye_is_neither_delivered_nor_malformed) {
    ENetPeer peer = {.address = {1, 2}, .state = ENET_PEER_STATE_DISCONNECTING};
    ENetHost enet = {.peers = &peer,
                     .peerCount = 1,
                     .receivedAddress = peer.address,
                     .receivedData = (uint8_t[]){ENET_PROTOCOL_HEADER_FLAG_COMPRESSED >> 8, 0, 7},
                     .receivedDataLength = 3};
    BareQueue queue;
    assert_true(bare_queue_init(&queue));
    assert_true(bare_intercept(&queue, &enet));
    assert_false(bare_is_waiting(&queue));
    enet.receivedAddress.port++;
    assert_false(bare_intercept(&queue, &enet));
    bare_queue_free(&queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_datagram_that_crosses_a_goodbye_is_neither_delivered_nor_malformed),
        ON_A_PAIR(a_rising_round_trip_drops_nothing_though_the_client_asks_for_the_throttle),
        ON_A_PAIR(a_bare_datagram_is_taken_only_from_its_peers_address),
        ON_A_PAIR(oversized_datagrams_do_not_hold_up_a_client),
        ON_A_PAIR(a_join_sends_no_bandwidth_limit_to_the_others),
        ON_A_PAIR(no_more_than_512_packets_wait_for_a_peer),
        ON_A_PAIR(an_unsealed_disconnect_ends_only_a_connection_without_keys),
        ON_A_PAIR(a_message_is_resent_promptly_after_a_long_outage),
        ON_A_PAIR(a_server_takes_no_empty_or_sequenced_packet),
        ON_A_PAIR(a_client_takes_no_empty_or_sequenced_packet),
        ON_A_PAIR(only_a_client_reserves_for_fragments_and_only_for_likely_ones),
        ON_A_PAIR(the_largest_messages_reach_a_client_beyond_its_window_of_early_ones),
        ON_A_PAIR(nobody_can_connect_to_a_client),
        ON_A_PAIR(nothing_from_port_zero_is_answered),
        ON_A_PAIR(no_socket_may_broadcast),
        ON_A_PAIR(a_server_has_as_much_buffer_as_the_system_grants),
        ON_A_PAIR(a_connection_outlives_the_wall_clock_jumping_ahead),
        ON_A_PAIR(resends_go_on_after_the_wall_clock_jumps_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
