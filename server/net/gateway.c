#include "net/gateway.h"

#include <errno.h>
#include <stdlib.h>
#include <uv.h>

#include "math/prefetch.h"
#include "net/enet_overrides.h"
#include "talk.h"
#include "transport/cookie.h"
#include "transport/goodbye.h"

// Three round trips of 1.5 s, and as many resends.
#define LOGIN_SECONDS 15.0
// Without a sealed message. A client gives up on the connection sooner, and comes back on a new one.
#define SILENCE_SECONDS 6.0
#define SILENCE_REVIEW_SECONDS 0.25
#define GOODBYE_SECONDS 2.0
#define SECONDS_BETWEEN_GOODBYES 0.1
#define QUERY_RATE ((Rate){10, 40})

enum {
    // Beyond the seats: for those still logging in, being refused, or coming back from a new address.
    SPARE_PEERS = 96,
    // Each costs about 0.2 ms, and twice that with a password, so a crowd at the door cannot make a tick
    // late.
    EXCHANGES_PER_TICK = 12,
    FAREWELL_MS = 1000,
    FAREWELL_POLL_MS = 5,
};

typedef enum {
    STEP_CLOSED,
    STEP_AWAITING_OFFER,
    STEP_OFFERED, // it waits its turn for an answer
    STEP_AWAITING_LOGIN,
    STEP_AWAITING_HELLO,
    STEP_CALLING,
    STEP_ADMITTED,
    STEP_SAYING_GOODBYE,
} Step;

typedef struct {
    Link link;
    UdpPeer *peer;
    Step step;
    uint32_t serial;
    double deadline, patience;
    Cipher cipher;
    Gateway *gateway;
    bool is_not_reading;
    uint32_t close_reason;
    double goodbye_due;
    uint8_t parting[CHAT_LINE_MAX + 4]; // the message, which goes again with each goodbye
    size_t parting_size;
    KeyExchange exchange;
    uint8_t offer[OFFER_BYTES];
    Credentials credentials;
} Connection;

struct Gateway {
    GatewayOptions options;
    UdpHost *socket;
    double now, review_due;
    bool has_callers, closing; // callers are all who are on their way in or out
    uint64_t rejected;
    uint32_t next_turn;
    Connection *connections; // by the peer's slot
    CookieKey challenge_key;
    RateTable connects, queries;
};

// The room is in the middle of sending, so it hears of a full queue only later.
static void send_sealed(Link *link, Channel channel, const void *bytes, size_t size) {
    Connection *connection = (Connection *)link;
    if (*(const uint8_t *)bytes == MESSAGE_PARTING && size <= sizeof connection->parting)
        memcpy(connection->parting, bytes, connection->parting_size = size);
    else if (!connection->is_not_reading &&
             !udp_send(connection->peer, &connection->cipher, channel, bytes, size))
        connection->is_not_reading = true;
}

static void renew_deadline(Connection *connection) {
    connection->deadline = connection->gateway->now + SILENCE_SECONDS + connection->patience;
}

static void set_patience(Link *link, double seconds) {
    ((Connection *)link)->patience = seconds;
    renew_deadline((Connection *)link);
}

static void say_goodbye(Connection *connection) {
    if (connection->parting_size)
        udp_send(connection->peer, &connection->cipher, CHANNEL_UNRELIABLE, connection->parting,
                 connection->parting_size);
    goodbye_send(connection->peer, &connection->cipher, connection->close_reason);
    connection->goodbye_due = connection->gateway->now + SECONDS_BETWEEN_GOODBYES;
}

static void hang_up(Link *link, uint32_t reason) {
    Connection *connection = (Connection *)link;
    if (connection->step <= STEP_OFFERED) {
        connection->step = STEP_CLOSED;
        udp_close(connection->peer, reason);
        return;
    }
    udp_trust(connection->peer, false);
    connection->step = STEP_SAYING_GOODBYE;
    connection->close_reason = reason;
    connection->deadline = connection->gateway->now + GOODBYE_SECONDS;
    connection->gateway->has_callers = true;
    say_goodbye(connection);
}

// Its place is kept.
static void lose(Connection *connection, CloseReason reason) {
    link_lose(&connection->link, CLOSE_LOST);
    link_close(&connection->link, reason);
}

static void drop(Connection *connection) {
    connection->step = STEP_CLOSED;
    udp_forget(connection->peer);
}

static void refuse(Gateway *gateway, Connection *connection, CloseReason reason) {
    const GatewayHost *host = &gateway->options.host;
    host->refused(host->context, udp_peer_address(connection->peer), reason);
    link_close(&connection->link, reason);
}

static bool is_within(Gateway *gateway, RateTable *table, Rate rate, UdpAddress address) {
    return address_is_exempt(&gateway->options.rules->addresses, address.ip) ||
           rate_table_take(table, address.ip, rate, gateway->now);
}

static bool may_connect(void *context, UdpAddress address) {
    Gateway *gateway = context;
    if (is_within(gateway, &gateway->connects, gateway->options.rules->addresses.connects, address))
        return true;
    gateway->options.host.refused(gateway->options.host.context, address, CLOSE_TOO_MANY_ATTEMPTS);
    return false;
}

static void forget(void *context, UdpPeer *peer) {
    ((Gateway *)context)->connections[udp_peer_slot(peer)].step = STEP_CLOSED;
}

static void note_called_address(void *context, UdpPeer *peer) {
    (void)context;
    enet_overrides_send_to_peer_from(peer, enet_overrides_called_ip());
}

static bool take_query(void *context, UdpAddress address, const uint8_t *bytes, size_t size) {
    Gateway *gateway = context;
    Stream stream = stream_reader(bytes, size);
    A2sRequest request = {0};
    a2s_request_serialize(&stream, &request);
    if (stream.failed) return false;
    uint32_t now_ms = (uint32_t)(uint64_t)(gateway->now * 1000);
    if (!cookie_is_valid(&gateway->challenge_key, address, now_ms, request.challenge)) {
        uint8_t reply[A2S_CHALLENGE_BYTES];
        stream = stream_writer(reply, sizeof reply);
        a2s_challenge_serialize(&stream, cookie_make(&gateway->challenge_key, address, now_ms));
        udp_reply(gateway->socket, address, reply, sizeof reply);
    } else if (is_within(gateway, &gateway->queries, QUERY_RATE, address)) {
        gateway->options.host.queried(gateway->options.host.context,
                                      (QuerySource){address, enet_overrides_called_ip()}, request.query);
    }
    return true;
}

Gateway *gateway_create(const GatewayOptions *options) {
    Gateway *gateway = calloc(1, sizeof *gateway);
    if (!gateway) return NULL;
    gateway->options = *options;
    uint32_t capacity = (uint32_t)min_of(options->seats + SPARE_PEERS, UDP_PEERS_MAX);
    gateway->connections = calloc(capacity, sizeof(Connection));
    if (gateway->connections)
        gateway->socket =
            udp_listen(options->address, capacity,
                       &(UdpGuard){gateway, may_connect, forget, take_query, note_called_address});
    if (!gateway->socket) {
        int cause = errno;
        gateway_destroy(gateway);
        errno = cause;
        return NULL;
    }
    gateway->challenge_key = cookie_key_create();
    rate_table_init(&gateway->connects);
    rate_table_init(&gateway->queries);
    return gateway;
}

void gateway_destroy(Gateway *gateway) {
    if (!gateway) return;
    udp_host_destroy(gateway->socket);
    free(gateway->connections);
    free(gateway);
}

static void take_offer(Gateway *gateway, Connection *connection, const UdpEvent *event) {
    CloseReason refusal;
    if (!offer_is_acceptable(event->bytes, event->size, &refusal)) {
        refuse(gateway, connection, refusal);
        return;
    }
    memcpy(connection->offer, event->bytes, OFFER_BYTES);
    connection->step = STEP_OFFERED;
}

static void answer_offer(Gateway *gateway, Connection *connection) {
    uint8_t answer[ANSWER_BYTES];
    if (!offer_answer(connection->offer, gateway->options.key, gateway->options.rules->password, answer,
                      &connection->cipher, &connection->exchange)) {
        refuse(gateway, connection, CLOSE_BAD_HANDSHAKE);
        return;
    }
    udp_send(connection->peer, NULL, CHANNEL_RELIABLE, answer, sizeof answer);
    udp_seal(gateway->socket, connection->peer);
    connection->step = STEP_AWAITING_LOGIN;
}

static void pass_on(Gateway *gateway, Connection *connection, const Hello *hello) {
    Caller caller = {
        .link = {.slot = udp_peer_slot(connection->peer), .serial = connection->serial},
        .address = udp_peer_address(connection->peer),
        .credentials = connection->credentials,
        .hello = *hello,
    };
    caller.exempt = address_is_exempt(&gateway->options.rules->addresses, caller.address.ip);
    connection->step = STEP_CALLING;
    gateway->options.host.called(gateway->options.host.context, &caller);
}

static void take_greeting(Gateway *gateway, Connection *connection, const uint8_t *bytes, size_t size) {
    CloseReason refusal = CLOSE_BAD_HANDSHAKE;
    Hello hello = {0};
    if (connection->step == STEP_AWAITING_LOGIN &&
        login_read(bytes, size, &connection->exchange, &connection->credentials)) {
        connection->step = STEP_AWAITING_HELLO;
        if (connection->credentials.wants_proof) pass_on(gateway, connection, &hello);
    } else if (connection->step == STEP_AWAITING_HELLO && hello_read(&hello, bytes, size, &refusal)) {
        pass_on(gateway, connection, &hello);
    } else {
        refuse(gateway, connection, refusal);
    }
}

static void take_sealed(Gateway *gateway, Connection *connection, const UdpEvent *event) {
    size_t size = event->size;
    const uint8_t *bytes = cipher_open(&connection->cipher, event->channel, event->bytes, &size);
    uint32_t reason;
    if (!bytes) {
        gateway->rejected++;
        // ENet will not deliver the true one now, so the client must come back on a new connection.
        if (event->channel == CHANNEL_RELIABLE && connection->step != STEP_SAYING_GOODBYE)
            lose(connection, CLOSE_LOST);
    } else if (event->channel == CHANNEL_UNRELIABLE && goodbye_read(bytes, size, &reason)) {
        link_lose(&connection->link, reason);
        drop(connection);
    } else if (connection->step == STEP_ADMITTED) {
        renew_deadline(connection);
        link_receive(&connection->link, bytes, size);
    } else if (connection->step != STEP_SAYING_GOODBYE) {
        take_greeting(gateway, connection, bytes, size);
    }
}

static void handle(Gateway *gateway, const UdpEvent *event) {
    Connection *connection = &gateway->connections[udp_peer_slot(event->peer)];
    if (event->type == UDP_CONNECTED) {
        *connection = (Connection){{send_sealed, hang_up, set_patience},
                                   event->peer,
                                   STEP_AWAITING_OFFER,
                                   connection->serial + 1,
                                   .deadline = gateway->now + LOGIN_SECONDS,
                                   .gateway = gateway};
        gateway->has_callers = true;
        if (gateway->closing) link_close(&connection->link, CLOSE_SHUTDOWN);
    } else if (event->type == UDP_CLOSED) {
        connection->step = STEP_CLOSED; // before it had keys, and so a place
    } else if (connection->step == STEP_AWAITING_OFFER) {
        take_offer(gateway, connection, event);
    } else if (connection->step > STEP_OFFERED) {
        take_sealed(gateway, connection, event);
    }
}

// Answers go by turns, so that no slot waits for ever.
static void serve_callers(Gateway *gateway) {
    gateway->has_callers = false;
    uint32_t slots = udp_slots_in_use(gateway->socket);
    for (uint32_t i = 0, first = gateway->next_turn, answers = 0; i < slots; i++) {
        Connection *connection = &gateway->connections[(first + i) % slots];
        if (connection->step == STEP_CLOSED || connection->step == STEP_ADMITTED) continue;
        gateway->has_callers = true;
        if (connection->step == STEP_SAYING_GOODBYE) {
            if (gateway->now >= connection->deadline)
                drop(connection);
            else if (gateway->now >= connection->goodbye_due)
                say_goodbye(connection);
        } else if (gateway->now >= connection->deadline) {
            refuse(gateway, connection, CLOSE_TOO_SLOW);
        } else if (connection->step == STEP_OFFERED && answers < EXCHANGES_PER_TICK) {
            answers += gateway->options.rules->password[0] ? 2 : 1;
            answer_offer(gateway, connection);
            gateway->next_turn = (first + i + 1) % slots;
        }
    }
}

static void review_players(Gateway *gateway) {
    gateway->review_due = gateway->now + SILENCE_REVIEW_SECONDS;
    for (uint32_t i = 0; i < udp_slots_in_use(gateway->socket); i++) {
        Connection *connection = &gateway->connections[i];
        if (connection->step == STEP_ADMITTED &&
            (connection->is_not_reading || gateway->now >= connection->deadline))
            lose(connection, connection->is_not_reading ? CLOSE_NOT_READING : CLOSE_LOST);
    }
}

// Each message meets a cipher and a seat that nothing has touched since the last tick.
static void prefetch_senders(const Gateway *gateway) {
    uint32_t slots[2];
    uint32_t count = udp_next_senders(gateway->socket, slots, COUNT_OF(slots));
    if (count > 1) prefetch(&gateway->connections[slots[1]], offsetof(Connection, cipher.sending));
    if (count == 0) return;
    const Connection *next = &gateway->connections[slots[0]];
    if (next->link.seat) seat_prefetch(next->link.seat);
}

void gateway_receive(Gateway *gateway, double now) {
    gateway->now = now;
    for (UdpEvent event; udp_poll(gateway->socket, &event);) {
        prefetch_senders(gateway);
        handle(gateway, &event);
    }
    if (gateway->now >= gateway->review_due) review_players(gateway);
    if (gateway->has_callers) serve_callers(gateway);
}

void gateway_flush(Gateway *gateway) {
    udp_flush(gateway->socket);
    enet_overrides_flush();
}

static Connection *find_caller(const Gateway *gateway, LinkId id) {
    Connection *connection = &gateway->connections[id.slot];
    return connection->serial == id.serial && connection->step == STEP_CALLING ? connection : NULL;
}

Link *gateway_take_caller(Gateway *gateway, LinkId id) {
    Connection *connection = find_caller(gateway, id);
    if (!connection) return NULL;
    connection->step = STEP_ADMITTED;
    udp_trust(connection->peer, true);
    return &connection->link;
}

void gateway_prove_password(Gateway *gateway, LinkId id) {
    Connection *connection = find_caller(gateway, id);
    if (!connection) return;
    // It is no message, so its first byte must not be read as a type.
    udp_send(connection->peer, &connection->cipher, CHANNEL_RELIABLE, connection->exchange.server_proof,
             KEY_BYTES);
    connection->credentials.wants_proof = false;
    connection->step = STEP_AWAITING_HELLO;
}

void gateway_reply(Gateway *gateway, QuerySource source, const void *bytes, size_t size) {
    enet_overrides_reply_from(source.called_ip);
    udp_reply(gateway->socket, source.address, bytes, size);
}

void gateway_say_farewell(Gateway *gateway) {
    gateway->closing = true;
    for (uint32_t i = 0; i < udp_slots_in_use(gateway->socket); i++) {
        Connection *connection = &gateway->connections[i];
        if (connection->step != STEP_CLOSED && connection->step != STEP_SAYING_GOODBYE)
            link_close(&connection->link, CLOSE_SHUTDOWN);
    }
    gateway_flush(gateway);
    for (int waited = 0; gateway->has_callers && waited < FAREWELL_MS; waited += FAREWELL_POLL_MS) {
        uv_sleep(FAREWELL_POLL_MS);
        gateway_receive(gateway, gateway->now + FAREWELL_POLL_MS / 1000.0);
        gateway_flush(gateway);
    }
}

UdpHost *gateway_socket(const Gateway *gateway) {
    return gateway->socket;
}

uint64_t gateway_rejected(const Gateway *gateway) {
    return gateway->rejected;
}
