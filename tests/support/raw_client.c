#include "support/raw_client.h"

#include <poll.h>

#include "support/check.h"
#include "support/udp_relay.h"
#include "transport/goodbye.h"
#include "transport/udp_bare.h"

// The caller destroys a packet that it waited for.
static ENetEvent await(ENetHost *host, ENetEventType wanted) {
    ENetEvent event = {0};
    for (int polls = 0; polls < 3000; polls++) {
        if (enet_host_service(host, &event, 10) <= 0) continue;
        if (event.type == wanted) return event;
        if (event.type == ENET_EVENT_TYPE_DISCONNECT) fail_msg("closed: %s", close_reason_text(event.data));
        enet_packet_destroy(event.packet);
    }
    fail_msg("no ENet event of type %d came", wanted);
    return event;
}

RawClient raw_connect(uint16_t port, uint32_t mtu) {
    ENetAddress address = {ENET_HOST_TO_NET_32(INADDR_LOOPBACK), port};
    ENetHost *host = enet_host_create(NULL, 1, CHANNEL_COUNT, 0, 0);
    assert_true(host && sodium_init() >= 0);
    host->mtu = mtu;
    enet_host_connect(host, &address, CHANNEL_COUNT, 0);
    uint32_t cookie = await(host, ENET_EVENT_TYPE_DISCONNECT).data;
    enet_host_connect(host, &address, CHANNEL_COUNT, cookie);
    await(host, ENET_EVENT_TYPE_CONNECT);
    return (RawClient){host};
}

void raw_send_plain(RawClient *client, const void *bytes, size_t size) {
    ENetPacket *packet = enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE);
    if (enet_peer_send(client->enet->peers, CHANNEL_RELIABLE, packet) != 0) enet_packet_destroy(packet);
    enet_host_flush(client->enet);
}

void raw_send(RawClient *client, const void *bytes, size_t size) {
    uint8_t sealed[4096];
    cipher_seal(&client->cipher, CHANNEL_RELIABLE, bytes, size, sealed);
    raw_send_plain(client, sealed, size + cipher_overhead(CHANNEL_RELIABLE));
}

RawClient raw_greet(uint16_t port, Hello hello) {
    RawClient client = raw_connect(port, 1400);
    Offer offer;
    // The library prefers AES where there is one, so this tries the other over a real socket.
    offer_make(&offer, SUITE_CHACHA20_POLY1305, "");
    raw_send_plain(&client, offer.message, OFFER_BYTES);
    ENetPacket *answer = await(client.enet, ENET_EVENT_TYPE_RECEIVE).packet;
    KeyExchange exchange;
    uint8_t bytes[CLIENT_MESSAGE_BYTES_MAX];
    assert_true(
        offer_take_answer(&offer, answer->data, answer->dataLength, &client.cipher, &exchange, bytes));
    enet_packet_destroy(answer);
    raw_send(&client, bytes, login_write(bytes, &exchange, NULL, false));
    Stream stream = stream_writer(bytes, sizeof bytes);
    hello_serialize(&stream, &hello);
    raw_send(&client, bytes, stream_bytes_used(&stream));
    if (hello.protocol_version == PROTOCOL_VERSION) // the welcome
        enet_packet_destroy(await(client.enet, ENET_EVENT_TYPE_RECEIVE).packet);
    return client;
}

static int ENET_CALLBACK keep_bare(ENetHost *enet, ENetEvent *event) {
    (void)event;
    return bare_intercept(enet->compressor.context, enet);
}

static uint32_t await_goodbye(RawClient *client) {
    BareQueue queue;
    assert_true(bare_queue_init(&queue));
    client->enet->compressor.context = &queue;
    client->enet->intercept = keep_bare;
    uint32_t reason = 0;
    bool said = false;
    for (int polls = 0; !said; polls++) {
        ENetEvent other = {0};
        assert_true(polls < 3000);
        if (enet_host_service(client->enet, &other, 10) > 0) enet_packet_destroy(other.packet);
        for (UdpEvent event; !said && bare_take(&queue, client->enet, &event);) {
            const uint8_t *message = cipher_open(&client->cipher, event.channel, event.bytes, &event.size);
            said = message && goodbye_read(message, event.size, &reason);
        }
    }
    bare_queue_free(&queue);
    return reason;
}

uint32_t raw_await_close(RawClient client) {
    uint32_t reason =
        client.cipher.suite ? await_goodbye(&client) : await(client.enet, ENET_EVENT_TYPE_DISCONNECT).data;
    enet_host_destroy(client.enet);
    return reason;
}

void connect_datagram(uint8_t bytes[CONNECT_DATAGRAM_BYTES], uint32_t connect_id, uint32_t cookie) {
    ENetProtocolHeader header = {htons(ENET_PROTOCOL_MAXIMUM_PEER_ID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME)};
    ENetProtocolConnect connect = {
        {ENET_PROTOCOL_COMMAND_CONNECT | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE, 0xff, htons(1)},
        .incomingSessionID = 0xff,
        .outgoingSessionID = 0xff,
        .mtu = htonl(1400),
        .windowSize = htonl(ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE),
        .channelCount = htonl(CHANNEL_COUNT),
        .connectID = connect_id,
        .data = htonl(cookie),
    };
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, &connect, sizeof connect);
}

size_t loopback_ask(int socket, uint16_t port, const void *bytes, size_t size, uint8_t reply[1500]) {
    loopback_send(socket, port, bytes, size);
    if (poll(&(struct pollfd){socket, POLLIN}, 1, 1000) != 1) return 0;
    ssize_t received = recv(socket, reply, 1500, 0);
    return received > 0 ? (size_t)received : 0;
}

uint32_t loopback_fetch_cookie(int socket, uint16_t port) {
    uint8_t request[CONNECT_DATAGRAM_BYTES], reply[1500] = {0};
    connect_datagram(request, 1, 0);
    size_t size = 0;
    for (int tries = 0; tries < 20 && !size; tries++)
        size = loopback_ask(socket, port, request, sizeof request, reply);
    assert_int_equal(size, 10);
    uint32_t cookie;
    memcpy(&cookie, reply + 6, sizeof cookie);
    return ntohl(cookie);
}
