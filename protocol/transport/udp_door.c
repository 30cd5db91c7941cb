#include "transport/udp_door.h"

#include <stdlib.h>
#include <string.h>

#include "transport/cookie.h"
#include "transport/datagram_check.h"

enum { HANDSHAKE_TIMEOUT_MS = 10000, TRUSTED = 0 };

// A flood of requests from forged addresses gets no more of a tick than these take to send.
enum { REPLIES_MAX = 512, REPLY_WINDOW_MS = 16 };

struct UdpDoor {
    ENetHost *enet;
    UdpGuard guard;
    BareQueue *bare;
    UdpTraffic *traffic;
    CookieKey cookie_key;
    size_t slot_count;
    uint32_t reply_window, replies;
    uint64_t arrival_count;

    struct {
        uint64_t arrival; // its place in the order of arrival, or TRUSTED
        bool is_sealed;
    } slots[];
};

// A host has no pointer for its user, and ENet ignores this one while there is no compressor.
static UdpDoor *door_of(const ENetHost *enet) {
    return enet->compressor.context;
}

bool udp_door_may_reply(UdpDoor *door) {
    uint32_t window = door->enet->serviceTime / REPLY_WINDOW_MS;
    if (window != door->reply_window) door->replies = 0;
    door->reply_window = window;
    return door->replies++ < REPLIES_MAX;
}

// ENet's disconnect, built by hand, since the caller has no peer. It is a fifth of the request's size.
static void turn_away(UdpDoor *door, const ConnectRequest *request, uint32_t data) {
    if (!udp_door_may_reply(door)) return;
    uint8_t bytes[DISCONNECT_DATAGRAM_BYTES];
    datagram_write_disconnect(bytes, request->peer_id, data);
    ENetBuffer buffer = {.data = bytes, .dataLength = sizeof bytes};
    enet_socket_send(door->enet->socket, &door->enet->receivedAddress, &buffer, 1);
}

static void evict(UdpDoor *door, ENetPeer *peer) {
    door->guard.evicted(door->guard.context, (UdpPeer *)peer);
    door->traffic->evicted++;
    enet_peer_reset(peer);
}

static bool is_from_sender(const ENetPeer *peer) {
    const ENetAddress *sender = &peer->host->receivedAddress;
    return peer->state != ENET_PEER_STATE_DISCONNECTED && peer->address.host == sender->host &&
           peer->address.port == sender->port;
}

// The slot that ENet is about to take, which is the first that is free. When none is, whoever has waited
// longest without logging in makes room. NULL if every slot holds a player.
static ENetPeer *clear_slot(UdpDoor *door) {
    ENetPeer *peers = door->enet->peers, *oldest = NULL;
    for (size_t i = 0; i < door->enet->peerCount; i++) {
        if (peers[i].state == ENET_PEER_STATE_DISCONNECTED) return &peers[i];
        if (door->slots[i].arrival != TRUSTED &&
            (!oldest || door->slots[i].arrival < door->slots[oldest - peers].arrival))
            oldest = &peers[i];
    }
    if (door->enet->peerCount < door->slot_count) return &peers[door->enet->peerCount++];
    if (oldest) evict(door, oldest);
    return oldest;
}

// Returns whether ENet may have it.
static bool screen_connect(UdpDoor *door, UdpAddress from, const ConnectRequest *request) {
    ENetHost *enet = door->enet;
    if (!cookie_is_valid(&door->cookie_key, from, enet->serviceTime, request->data)) {
        door->traffic->cookies++;
        turn_away(door, request, cookie_make(&door->cookie_key, from, enet->serviceTime));
        return false;
    }
    ENetPeer *earlier = NULL;
    for (ENetPeer *peer = enet->peers; peer < enet->peers + enet->peerCount; peer++) {
        if (!is_from_sender(peer)) continue;
        if (peer->connectID == request->connect_id) return false; // a repeat, which is no new attempt
        if (door->slots[peer - enet->peers].arrival != TRUSTED) earlier = peer;
    }
    if (!door->guard.may_connect(door->guard.context, from)) {
        turn_away(door, request, CLOSE_TOO_MANY_ATTEMPTS);
        return false;
    }
    if (earlier) evict(door, earlier); // or one cookie, replayed, would fill every slot
    ENetPeer *slot = clear_slot(door);
    if (!slot) {
        turn_away(door, request, CLOSE_FULL);
        return false;
    }
    udp_door_set_evictable(slot, true);
    door->slots[slot - enet->peers].is_sealed = false;
    if (door->guard.connecting) door->guard.connecting(door->guard.context, (UdpPeer *)slot);
    enet_peer_timeout(slot, 0, HANDSHAKE_TIMEOUT_MS, HANDSHAKE_TIMEOUT_MS);
    return true;
}

static bool is_from_peer(const ENetHost *enet) {
    uint32_t id = datagram_peer_id(enet->receivedData, enet->receivedDataLength);
    if (id >= door_of(enet)->slot_count) return false;
    const ENetChannel *channels = enet->peers[id].channels;
    DatagramSort sort =
        datagram_from_client(enet->receivedData, enet->receivedDataLength,
                             channels ? channels[CHANNEL_RELIABLE].incomingReliableSequenceNumber : 0);
    return sort == DATAGRAM_ORDINARY || (sort == DATAGRAM_DISCONNECTS && !door_of(enet)->slots[id].is_sealed);
}

static int ENET_CALLBACK screen(ENetHost *enet, ENetEvent *event) {
    (void)event;

    enum { PASS, DROP };

    UdpDoor *door = door_of(enet);
    const uint8_t *bytes = enet->receivedData;
    size_t size = enet->receivedDataLength;
    UdpAddress from = {enet->receivedAddress.host, enet->receivedAddress.port};

    ConnectRequest request;
    // A reply to port 0 fails, and a failed send cuts short every later peer's turn.
    if (from.port != 0) {
        if (bare_intercept(door->bare, enet)) return DROP;
        if (is_from_peer(enet)) return PASS;
        if (datagram_read_connect(bytes, size, &request))
            return screen_connect(door, from, &request) ? PASS : DROP;
        if (door->guard.query(door->guard.context, from, bytes, size)) return DROP;
    }
    door->traffic->malformed++;
    return DROP;
}

UdpDoor *udp_door_create(ENetHost *enet, const UdpGuard *guard, BareQueue *bare, UdpTraffic *traffic) {
    UdpDoor *door = calloc(1, sizeof *door + enet->peerCount * sizeof *door->slots);
    if (!door) return NULL;
    *door = (UdpDoor){enet, *guard, bare, traffic, cookie_key_create(), enet->peerCount};
    enet->compressor.context = door;
    enet->intercept = screen;
    return door;
}

void udp_door_hide_free_slots(UdpDoor *door) {
    ENetHost *enet = door->enet;
    while (enet->peerCount > 1 && enet->peers[enet->peerCount - 1].state == ENET_PEER_STATE_DISCONNECTED)
        enet->peerCount--;
}

void udp_door_destroy(UdpDoor *door) {
    free(door);
}

void udp_door_set_evictable(ENetPeer *peer, bool evictable) {
    UdpDoor *door = door_of(peer->host);
    door->slots[peer->incomingPeerID].arrival = evictable ? ++door->arrival_count : TRUSTED;
}

void udp_door_seal(ENetPeer *peer) {
    door_of(peer->host)->slots[peer->incomingPeerID].is_sealed = true;
}
