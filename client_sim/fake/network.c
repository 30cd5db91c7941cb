#include "fake/network.h"

#include <stdlib.h>

#define TIMEOUT_SECONDS 6.0 // as the gateway's

// What ENet and the cipher add to a lone message, so that byte counts compare with real sockets.
enum { TRANSPORT_HEADER_BYTES = 20 };

static void carry(Wire *wire, BadLink *link, Channel channel, const void *bytes, size_t size) {
    Guest *guest = wire->guest;
    // A reliable message is sent again until the link is back.
    if (!guest || (guest->offline && channel != CHANNEL_RELIABLE) || wire->cut) return;
    link->conditions = guest->link;
    bad_link_send(link, guest->match->now, channel, bytes, size);
}

static const char *open_wire(void *context) {
    Guest *guest = context;
    FakeMatch *match = guest->match;
    Wire *wire = malloc(sizeof *wire);
    if (!wire) abort();
    if (guest->wire) guest->wire->guest = NULL;
    *wire = (Wire){
        .next = match->wires,
        .guest = guest,
        .cut = guest->offline,
        .heard_at = match->now,
        .opens_at = match->now + 2 * guest->link.delay + match->world->dt,
        .up.random = {random_next(&match->random)},
        .down.random = {random_next(&match->random)},
    };
    guest->wire = match->wires = wire;
    return NULL;
}

static gn_transport_status poll_wire(void *context, gn_transport_event *event) {
    Guest *guest = context;
    Wire *wire = guest->wire;
    if (wire->cut || guest->offline || guest->match->now < wire->opens_at) return GN_TRANSPORT_IDLE;
    if (!wire->opened) {
        wire->opened = true;
        return GN_TRANSPORT_OPENED;
    }
    if (wire->closed_by_server) {
        wire->cut = true;
        event->close_reason = wire->reason;
        return GN_TRANSPORT_CLOSED;
    }
    wire->down.conditions = guest->link;
    const LinkMessage *message = bad_link_receive(&wire->down, guest->match->now);
    if (!message) return GN_TRANSPORT_IDLE;
    guest->bytes_down += message->size + TRANSPORT_HEADER_BYTES;
    *event = (gn_transport_event){event->size, message->bytes, message->size,
                                  message->channel == CHANNEL_RELIABLE};
    return GN_TRANSPORT_MESSAGE;
}

static void send_up(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    Guest *guest = context;
    guest->bytes_up += size + TRANSPORT_HEADER_BYTES;
    uint32_t copies = reliable || !guest->match->filter_up ? 1 : guest->match->filter_up(guest, bytes, size);
    for (; copies > 0; copies--)
        carry(guest->wire, &guest->wire->up, reliable ? CHANNEL_RELIABLE : CHANNEL_UNRELIABLE, bytes, size);
}

void guest_forge(Guest *guest, InputPacket *packet) {
    uint8_t bytes[CLIENT_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(bytes, sizeof bytes);
    input_packet_serialize(&stream, packet);
    carry(guest->wire, &guest->wire->up, CHANNEL_UNRELIABLE, bytes, stream_bytes_used(&stream));
}

static void count_bytes(void *context, uint64_t *down, uint64_t *up) {
    *down = ((const Guest *)context)->bytes_down;
    *up = ((const Guest *)context)->bytes_up;
}

static void hang_up(void *context) {
    Guest *guest = context;
    Wire *wire = guest->wire;
    wire->guest = NULL;
    if (!wire->seat || wire->cut || guest->offline) return;
    room_disconnected(guest->match->room, wire->seat, CLOSE_LEFT);
    wire->seat = NULL;
    wire->closed_by_server = true;
}

gn_transport fake_transport(Guest *guest) {
    return (gn_transport){sizeof(gn_transport), guest,  open_wire, poll_wire, send_up, NULL,
                          count_bytes,          hang_up};
}

static void send_down(void *context, void *peer, Channel channel, const void *bytes, size_t size) {
    (void)context;
    Wire *wire = peer;
    if (wire->guest && channel == CHANNEL_UNRELIABLE && size > wire->guest->largest_snapshot)
        wire->guest->largest_snapshot = size;
    carry(wire, &wire->down, channel, bytes, size);
}

static void close_wire(void *context, void *peer, CloseReason reason) {
    Wire *wire = peer;
    ((FakeMatch *)context)->kicks += reason == CLOSE_KICKED_FOR_VIOLATIONS;
    wire->seat = NULL;
    wire->closed_by_server = true;
    wire->reason = reason;
}

static void count_notice(void *context, const Notice *notice) {
    ((FakeMatch *)context)->notices[notice->type]++;
}

static void fill_random(void *context, void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)random_next(&((FakeMatch *)context)->random);
}

static void set_patience(void *context, void *peer, double seconds) {
    Wire *wire = peer;
    wire->patience = seconds;
    wire->heard_at = ((const FakeMatch *)context)->now;
}

RoomHost fake_room_host(FakeMatch *match) {
    return (RoomHost){match,       send_down,    close_wire,       count_notice,
                      fill_random, set_patience, &match->downloads};
}

uint32_t member_for(const Room *room, const Hello *hello, uint32_t fresh) {
    FOR_EACH_SEAT(seat, room) {
        if (!seat->is_bot && seat->spectator == hello->spectator &&
            memcmp(seat->resume_token, hello->resume_token, RESUME_TOKEN_BYTES) == 0)
            return seat->member;
    }
    return fresh;
}

static void serve_wire(FakeMatch *match, Wire *wire) {
    if (wire->guest) {
        wire->up.conditions = wire->guest->link;
        wire->up.conditions.held_until = max_of(wire->guest->link.held_until, wire->guest->uplink_held_until);
        if (wire->guest->offline) wire->up.conditions.held_until = INFINITY;
    }
    for (const LinkMessage *message;
         !wire->closed_by_server && (message = bad_link_receive(&wire->up, match->now));) {
        wire->heard_at = match->now;
        if (wire->greeted) {
            room_receive(match->room, wire->seat, message->bytes, message->size);
            continue;
        }
        CloseReason refusal;
        wire->greeted = true;
        Hello hello;
        if (hello_read(&hello, message->bytes, message->size, &refusal))
            wire->seat = room_admit(match->room, wire, &hello,
                                    member_for(match->room, &hello, match->notices[NOTICE_SEATED]), &refusal);
        if (wire->seat) seat_identify(wire->seat, hello.name);
        if (!wire->seat) close_wire(match, wire, refusal);
    }
    if (wire->closed_by_server || match->now - wire->heard_at < TIMEOUT_SECONDS + wire->patience) return;
    if (wire->seat) room_disconnected(match->room, wire->seat, CLOSE_LOST);
    close_wire(match, wire, CLOSE_LOST);
    wire->cut = true;
}

static void free_wire(Wire **place) {
    Wire *wire = *place;
    *place = wire->next;
    bad_link_clear(&wire->up);
    bad_link_clear(&wire->down);
    free(wire);
}

void fake_network_serve(FakeMatch *match) {
    for (Wire **place = &match->wires; *place;) {
        serve_wire(match, *place);
        if (!(*place)->guest && (*place)->closed_by_server)
            free_wire(place);
        else
            place = &(*place)->next;
    }
}

void fake_network_free(FakeMatch *match) {
    while (match->wires)
        free_wire(&match->wires);
}
