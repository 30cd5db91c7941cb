#include "transport/udp_host.h"

#include <enet/enet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <ws2tcpip.h>
#endif

#include "transport/cookie.h"
#include "transport/udp_bare.h"
#include "transport/udp_clock.h"
#include "transport/udp_detour.h"
#include "transport/udp_door.h"
#include "transport/udp_screen.h"

enum {
    // One service call reads at most 256 datagrams. This many calls outlast any honest backlog.
    SERVICE_CALLS_MAX = 64,
    DATAGRAMS_PER_SERVICE = 256,
    MTU = 1200,
    QUEUED_COMMANDS_MAX = 512, // for one peer
    COOKIE_TRIES_MAX = 8,
    UNSEALED_TIMEOUT_MS = 15000,
    NEVER_MS = 1 << 30,
    RESEND_SLACK_MS = 200,
    RESEND_WAIT_MS_MAX = 2000,
    RESEND_REVIEW_MS = 100,
    // Each end answers only on its ticks, so a round trip that has been steady can rise by two of them at
    // once.
    ROUND_TRIP_VARIANCE_MS_MIN = 12,
};

_Static_assert(BARE_HEADER_BYTES + SNAPSHOT_BYTES_MAX + CIPHER_OVERHEAD_MAX <= BARE_DATAGRAM_BYTES_MAX,
               "a snapshot must fit one datagram");

struct UdpHost {
    ENetHost *enet;
    UdpDoor *door;    // a server's
    UdpScreen screen; // a client's, as is the next
    UdpDetour detour;
    UdpClock clock;
    BareQueue bare;
    uint32_t reviewed_ms;
    ENetPacket *delivered;
    int service_calls;
    int cookie_tries_left; // a client's
    bool drained;
    UdpTraffic traffic;
};

static ENetPeer *enet_peer(const UdpPeer *peer) {
    return (ENetPeer *)peer;
}

bool udp_resolve(const char *name, uint16_t port, UdpAddress *address) {
    ENetAddress found;
    if (enet_initialize() != 0) return false; // Windows looks nothing up before this
    bool exists = enet_address_set_host(&found, name) == 0;
    enet_deinitialize();
    if (!exists) return false;
    *address = (UdpAddress){found.host, port};
    return true;
}

void udp_address_text(UdpAddress address, char text[UDP_ADDRESS_TEXT_SIZE]) {
    const uint8_t *parts = (const uint8_t *)&address.ip;
    int length = snprintf(text, UDP_ADDRESS_TEXT_SIZE, "%u.%u.%u.%u", parts[0], parts[1], parts[2], parts[3]);
    // A browser's is not known.
    if (address.port) snprintf(text + length, UDP_ADDRESS_TEXT_SIZE - length, ":%u", address.port);
}

static UdpHost *create(const ENetAddress *address, uint32_t peers) {
    UdpHost *host = calloc(1, sizeof *host);
    bool started = host && bare_queue_init(&host->bare) && sodium_init() >= 0 && enet_initialize() == 0;
    if (started) host->enet = enet_host_create(address, peers, CHANNEL_COUNT, 0, 0);
    if (!started || !host->enet) {
        int cause = errno;
        if (started) enet_deinitialize();
        if (host) bare_queue_free(&host->bare);
        free(host);
        errno = cause;
        return NULL;
    }
    host->clock = udp_clock_start();
    enet_socket_set_option(host->enet->socket, ENET_SOCKOPT_BROADCAST, 0);
    host->enet->maximumPacketSize = SERVER_MESSAGE_BYTES_MAX + CIPHER_OVERHEAD_MAX;
    host->enet->maximumWaitingData = 1 << 20;
    return host;
}

UdpHost *udp_listen(UdpAddress address, uint32_t peers, const UdpGuard *guard) {
    UdpHost *host = create(&(ENetAddress){address.ip, address.port}, peers);
    if (!host) return NULL;
    enet_socket_set_option(host->enet->socket, ENET_SOCKOPT_RCVBUF, UDP_SERVER_BUFFER_BYTES);
    enet_socket_set_option(host->enet->socket, ENET_SOCKOPT_SNDBUF, UDP_SERVER_BUFFER_BYTES);
#ifdef IP_PKTINFO // so that the program's socket calls can answer from the address that was called
    if (!address.ip)
        setsockopt(host->enet->socket, IPPROTO_IP, IP_PKTINFO, (const char *)&(int){1}, sizeof(int));
#endif
    host->door = udp_door_create(host->enet, guard, &host->bare, &host->traffic);
    if (host->door) return host;
    udp_host_destroy(host);
    errno = ENOMEM;
    return NULL;
}

UdpHost *udp_connect(UdpAddress address, UdpPeer **peer) {
    UdpHost *host = create(NULL, 1);
    if (!host) return NULL;
    host->screen.bare = &host->bare;
    udp_screen_client(host->enet, &host->screen);
    host->cookie_tries_left = COOKIE_TRIES_MAX;
    *peer =
        (UdpPeer *)enet_host_connect(host->enet, &(ENetAddress){address.ip, address.port}, CHANNEL_COUNT, 0);
    if (*peer) return host;
    udp_host_destroy(host);
    errno = ENOMEM;
    return NULL;
}

void udp_host_destroy(UdpHost *host) {
    if (!host) return;
    enet_packet_destroy(host->delivered);
    enet_host_destroy(host->enet);
    udp_door_destroy(host->door);
    udp_detour_close(&host->detour);
    bare_queue_free(&host->bare);
    enet_deinitialize();
    free(host);
}

// ENet's throttle narrows the window whenever the round trip rises. The other end can turn it back on, so
// this runs for every send.
static void disable_throttle(ENetPeer *peer) {
    peer->packetThrottle = peer->packetThrottleLimit = ENET_PEER_PACKET_THROTTLE_SCALE;
    peer->packetThrottleDeceleration = 0;
}

static bool next_enet_event(UdpHost *host, ENetEvent *event) {
    while (enet_host_check_events(host->enet, event) <= 0) {
        if (bare_is_waiting(&host->bare) || host->drained || host->service_calls++ == SERVICE_CALLS_MAX)
            return false;
        // Otherwise each join and leave sends a reliable message to every peer.
        host->enet->recalculateBandwidthLimits = 0;
        uint32_t before = host->enet->totalReceivedPackets;

        udp_clock_steady(host->clock);
        int result = enet_host_service(host->enet, event, 0);
        uint32_t read = host->enet->totalReceivedPackets - before;
        // An oversized datagram is an error, and a handshake returns early: neither has emptied the socket.
        bool cut_short = result < 0 || (result > 0 && event->type != ENET_EVENT_TYPE_RECEIVE);
        host->traffic.malformed += result < 0 && read == 0;
        host->drained = !cut_short && read < DATAGRAMS_PER_SERVICE && (read == 0 || !host->door);
        if (result > 0) break;
    }
    return true;
}

static bool admit(ENetPeer *peer) {
    enet_peer_timeout(peer, 0, UNSEALED_TIMEOUT_MS, UNSEALED_TIMEOUT_MS);
    if (peer->mtu < MTU || peer->channelCount != CHANNEL_COUNT) {
        enet_peer_disconnect(peer, peer->mtu < MTU ? CLOSE_SMALL_MTU : CLOSE_PROTOCOL_VERSION);
        return false;
    }
    peer->mtu = MTU;
    return true;
}

// From the same port, since the cookie is made for it.
static bool retry_with_cookie(UdpHost *host, const ENetEvent *closed) {
    if (!(closed->data & COOKIE_MARK) || host->cookie_tries_left == 0) return false;
    host->cookie_tries_left--;
    host->screen = (UdpScreen){closed->data, host->enet->serviceTime, .bare = &host->bare};
    ENetAddress address = closed->peer->address;
    return enet_host_connect(host->enet, &address, CHANNEL_COUNT, closed->data) != NULL;
}

// ENet doubles a message's wait with each resend, so after an outage of 3 s it would sit out 3 s more.
static void hasten_resends(UdpHost *host) {
    ENetHost *enet = host->enet;
    if (enet->serviceTime - host->reviewed_ms < RESEND_REVIEW_MS) return;
    host->reviewed_ms = enet->serviceTime;
    for (ENetPeer *peer = enet->peers; peer < enet->peers + enet->peerCount; peer++) {
        uint32_t wait_ms = peer->roundTripTime + 4 * peer->roundTripTimeVariance + RESEND_SLACK_MS;
        if (wait_ms > RESEND_WAIT_MS_MAX) wait_ms = RESEND_WAIT_MS_MAX;
        ENetList *sent = &peer->sentReliableCommands;
        for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent);
             at = enet_list_next(at)) {
            ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
            if (command->roundTripTimeout > wait_ms) command->roundTripTimeout = wait_ms;
            peer->nextTimeout = enet->serviceTime;
        }
    }
}

static bool poll_enet(UdpHost *host, UdpEvent *event) {
    ENetEvent raw;
    while (next_enet_event(host, &raw)) {
        *event = (UdpEvent){.type = UDP_CLOSED, .peer = (UdpPeer *)raw.peer, .reason = raw.data};
        if (raw.type == ENET_EVENT_TYPE_CONNECT) {
            if (!admit(raw.peer)) continue;
            event->type = UDP_CONNECTED;
        } else if (raw.type == ENET_EVENT_TYPE_RECEIVE) {
            host->delivered = raw.packet;
            *event =
                (UdpEvent){UDP_MESSAGE, event->peer, raw.packet->data, raw.packet->dataLength, raw.channelID};
            host->cookie_tries_left = 0;
        } else if (retry_with_cookie(host, &raw)) {
            continue;
        } else if (raw.data & COOKIE_MARK) {
            event->reason = CLOSE_LOST;
        }
        return true;
    }
    return false;
}

// Of one pass over the socket, reliable messages come first, since a goodbye is not one.
bool udp_poll(UdpHost *host, UdpEvent *event) {
    enet_packet_destroy(host->delivered);
    host->delivered = NULL;
    for (bool may_have_more = true; may_have_more;) {
        if (poll_enet(host, event)) return true;
        may_have_more = bare_is_waiting(&host->bare);
        if (bare_take(&host->bare, host->enet, event)) return true;
    }
    if (host->door) udp_door_hide_free_slots(host->door);
    hasten_resends(host);
    host->service_calls = 0;
    host->drained = false;
    return false;
}

uint32_t udp_next_senders(const UdpHost *host, uint32_t *slots, uint32_t count_max) {
    return bare_next_senders(&host->bare, slots, count_max);
}

void udp_flush(UdpHost *host) {
    udp_clock_steady(host->clock);
    enet_host_flush(host->enet);
}

static size_t queued_commands(ENetPeer *peer) {
    size_t count = enet_list_size(&peer->outgoingCommands);
#if ENET_VERSION >= ENET_VERSION_CREATE(1, 3, 18) // where reliable messages wait in a list of their own
    count += enet_list_size(&peer->outgoingSendReliableCommands);
#endif
    return count;
}

bool udp_send(UdpPeer *peer, Cipher *cipher, Channel channel, const void *bytes, size_t size) {
    if (enet_peer(peer)->state != ENET_PEER_STATE_CONNECTED) return true;
    if (channel == CHANNEL_UNRELIABLE) {
        bare_send(enet_peer(peer), cipher, bytes, size);
        return true;
    }
    if (queued_commands(enet_peer(peer)) >= QUEUED_COMMANDS_MAX) return false;
    if (enet_peer(peer)->roundTripTimeVariance < ROUND_TRIP_VARIANCE_MS_MIN)
        enet_peer(peer)->roundTripTimeVariance = ROUND_TRIP_VARIANCE_MS_MIN;
    ENetPacket *packet =
        cipher ? enet_packet_create(NULL, size + cipher_overhead(channel), ENET_PACKET_FLAG_RELIABLE)
               : enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE);
    if (!packet) return false;
    if (cipher) cipher_seal(cipher, channel, bytes, size, packet->data);
    disable_throttle(enet_peer(peer));
    if (enet_peer_send(enet_peer(peer), (uint8_t)channel, packet) != 0) enet_packet_destroy(packet);
    return true;
}

void udp_reply(UdpHost *host, UdpAddress address, const void *bytes, size_t size) {
    if (!udp_door_may_reply(host->door)) return;
    ENetBuffer buffer = {.data = (void *)bytes, .dataLength = size};
    enet_socket_send(host->enet->socket, &(ENetAddress){address.ip, address.port}, &buffer, 1);
    host->traffic.bytes_out += size;
}

void udp_impair(UdpHost *host, BadLink *up, BadLink *down, double now) {
    if (host->detour.is_open || (!bad_link_is_transparent(up) && udp_detour_open(&host->detour, host->enet)))
        udp_detour_carry(&host->detour, up, down, now);
}

void udp_seal(UdpHost *host, UdpPeer *peer) {
    enet_peer_timeout(enet_peer(peer), 0, NEVER_MS, NEVER_MS);
    if (host->door) udp_door_seal(enet_peer(peer));
    host->screen.is_sealed = true;
}

void udp_trust(UdpPeer *peer, bool trusted) {
    udp_door_set_evictable(enet_peer(peer), !trusted);
}

void udp_close(UdpPeer *peer, uint32_t reason) {
    enet_peer_disconnect(enet_peer(peer), reason);
}

void udp_close_now(UdpPeer *peer, CloseReason reason) {
    enet_peer_disconnect_now(enet_peer(peer), reason);
}

void udp_forget(UdpPeer *peer) {
    enet_peer_reset(enet_peer(peer));
}

uint32_t udp_slots_in_use(const UdpHost *host) {
    return (uint32_t)host->enet->peerCount;
}

uint32_t udp_peer_slot(const UdpPeer *peer) {
    return enet_peer(peer)->incomingPeerID;
}

UdpAddress udp_peer_address(const UdpPeer *peer) {
    return (UdpAddress){enet_peer(peer)->address.host, enet_peer(peer)->address.port};
}

UdpAddress udp_host_address(const UdpHost *host) {
    return (UdpAddress){host->enet->address.host, host->enet->address.port};
}

// ENet's own counters have 32 bits, so call this at least once in 4 GB.
UdpTraffic udp_traffic(UdpHost *host) {
    host->traffic.bytes_in += host->enet->totalReceivedData;
    host->traffic.bytes_out += host->enet->totalSentData;
    host->enet->totalReceivedData = host->enet->totalSentData = 0;
    return host->traffic;
}

int udp_receive_buffer_bytes(const UdpHost *host) {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    getsockopt(host->enet->socket, SOL_SOCKET, SO_RCVBUF, (char *)&bytes, &size);
    return bytes / 2; // Linux reports twice what it granted
}
