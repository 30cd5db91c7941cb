// The check that stands between a socket and ENet, at either end.
#include <assert.h>
#include <enet/enet.h>
#include <stdlib.h>

#include "fuzz/targets.h"
#include "transport/datagram_check.h"
#include "transport/udp_bare.h"
#include "transport/udp_host.h"

enum { HANDSHAKE_ROUNDS = 2 };

static bool is_bare(const uint8_t *bytes, size_t size) {
    static BareQueue queue;
    ENetPeer peer = {.state = ENET_PEER_STATE_CONNECTED};
    ENetHost host = {
        .peers = &peer, .peerCount = 1, .receivedData = (uint8_t *)bytes, .receivedDataLength = size};
    UdpEvent event;
    if ((!queue.bytes && !bare_queue_init(&queue)) || !bare_intercept(&queue, &host)) return false;
    assert(bare_take(&queue, &host, &event) && !bare_is_waiting(&queue));
    assert(event.size + BARE_HEADER_BYTES == size &&
           memcmp(event.bytes, bytes + BARE_HEADER_BYTES, event.size) == 0);
    return true;
}

static bool run(const uint8_t *bytes, size_t size) {
    if (is_bare(bytes, size) || datagram_read_connect(bytes, size, &(ConnectRequest){0})) return true;
    bool for_server = datagram_from_client(bytes, size, 0), for_client = datagram_from_server(bytes, size, 0);
    if (!for_server && !for_client) return false;
    // Only whole commands pass, and none is one byte long.
    uint8_t *cut = tight_copy(bytes, size - 1);
    assert(!for_server || !datagram_from_client(cut, size - 1, 0));
    assert(!for_client || !datagram_from_server(cut, size - 1, 0));
    free(cut);
    return true;
}

// ENet's callback takes no context.
static SeedSink capturing;

static int ENET_CALLBACK capture(ENetHost *host, ENetEvent *event) {
    (void)event;
    capturing.take(capturing.context, host->receivedData, host->receivedDataLength);
    return 0;
}

static void exchange(UdpHost *client, ENetHost *server) {
    for (UdpEvent event; udp_poll(client, &event);)
        continue;
    udp_flush(client);
    for (ENetEvent event; enet_host_service(server, &event, 0) > 0;)
        enet_packet_destroy(event.packet);
}

// What a real client sends over loopback, from its handshake to its farewell.
static void make_seeds(SeedSink sink) {
    static const uint8_t PAYLOAD[CLIENT_MESSAGE_BYTES_MAX] = {MESSAGE_INPUTS};
    ENetAddress loopback = {ENET_HOST_TO_NET_32(INADDR_LOOPBACK), ENET_PORT_ANY};
    ENetHost *server = enet_host_create(&loopback, 1, CHANNEL_COUNT, 0, 0);
    UdpPeer *peer;
    UdpHost *client = server ? udp_connect((UdpAddress){loopback.host, server->address.port}, &peer) : NULL;
    if (!client) abort();
    capturing = sink;
    server->intercept = capture;
    for (int round = 0; round < HANDSHAKE_ROUNDS; round++)
        exchange(client, server);
    for (size_t size = 1; size <= sizeof PAYLOAD; size *= 4) {
        udp_send(peer, NULL, CHANNEL_RELIABLE, PAYLOAD, size);
        udp_send(peer, NULL, CHANNEL_UNRELIABLE, PAYLOAD, size);
        exchange(client, server);
    }
    udp_close_now(peer, CLOSE_LEFT);
    exchange(client, server);
    udp_host_destroy(client);
    enet_host_destroy(server);
}

const FuzzTarget DATAGRAM_TARGET = {"datagram", run, make_seeds};
