#include "front/relay.h"

#include "front/admission.h"

void relay_lose(Server *server, RelaySocket *socket, CloseReason reason) {
    if (!socket->admitted) return;
    socket->admitted = false;
    server->relay.sockets[socket->link.slot] = NULL;
    worker_lose(server->workers[socket->link.worker].worker, (Closing){socket->link, reason});
}

static void send_to(Server *server, RelaySocket *socket, Channel channel, const uint8_t *bytes, size_t size) {
    uint8_t frame[1 + SERVER_MESSAGE_BYTES_MAX + CIPHER_OVERHEAD_MAX];
    if (socket->is_sealed) {
        frame[0] = (uint8_t)channel;
        cipher_seal(&socket->cipher, channel, bytes, size, frame + 1);
        size += 1 + cipher_overhead(channel);
        bytes = frame;
    }
    server->counters.traffic.bytes_out += size;
    socket->send(socket, channel, bytes, size);
}

// Nothing has been queued yet, so this cannot be what closes the socket.
static void explain(Server *server, RelaySocket *socket, char why[CHAT_LINE_MAX + 1]) {
    uint8_t buffer[TALK_MESSAGE_BYTES_MAX];
    Stream stream = stream_writer(buffer, sizeof buffer);
    parting_serialize(&stream, why);
    send_to(server, socket, CHANNEL_RELIABLE, buffer, stream_bytes_used(&stream));
}

static bool greet(Server *server, RelaySocket *socket, const uint8_t *bytes, size_t size,
                  CloseReason *refusal) {
    Relay *relay = &server->relay;
    Caller caller = {{socket->origin.transport, .serial = ++relay->last_serial},
                     socket->origin.address,
                     socket->origin.exempt,
                     socket->origin.is_hearsay};
    while (caller.link.slot < relay->capacity && relay->sockets[caller.link.slot])
        caller.link.slot++;
    *refusal = CLOSE_FULL;
    if (caller.link.slot == relay->capacity || !hello_read(&caller.hello, bytes, size, refusal)) {
        server->counters.refusals[*refusal]++;
        return false;
    }
    caller.credentials =
        credentials_from_secrets(caller.hello.has_player_key ? caller.hello.player_key : NULL,
                                 caller.hello.password, server->config->admission.connect.password);
    Verdict verdict = server_take_call(server, &caller);
    *refusal = verdict.refusal;
    if (verdict.why[0]) explain(server, socket, verdict.why);
    if (verdict.type == VERDICT_REFUSE) return false;
    socket->link = caller.link;
    socket->link.worker = lobby_worker_of(server->lobby, verdict.room);
    relay->sockets[caller.link.slot] = socket;
    return true;
}

static void refuse(Server *server, RelaySocket *socket, CloseReason reason) {
    counters_note_refusal(&server->counters, server->log, &server->report.refusals_quiet_until_ns,
                          socket->origin.address, reason);
    socket->close(socket, reason);
}

// No login follows. What it would prove is in the hello, which a page sends only where TLS names the server.
static void answer_offer(Server *server, RelaySocket *socket, const uint8_t *offer, size_t size) {
    uint8_t answer[ANSWER_BYTES];
    CloseReason refusal;
    socket->is_sealed = offer_is_acceptable(offer, size, &refusal) &&
                        offer_answer(offer, &server->key, "", answer, &socket->cipher, &(KeyExchange){0});
    if (socket->is_sealed)
        socket->send(socket, CHANNEL_RELIABLE, answer, sizeof answer);
    else
        refuse(server, socket, refusal);
}

static void lose_and_close(Server *server, RelaySocket *socket) {
    relay_lose(server, socket, CLOSE_LOST);
    socket->close(socket, CLOSE_LOST);
}

static bool take_message(Server *server, RelaySocket *socket, const uint8_t *bytes, size_t size) {
    CloseReason refusal;
    if (!bytes || size > CLIENT_MESSAGE_BYTES_MAX) {
        server->counters.rejected++;
        lose_and_close(server, socket);
    } else if (!socket->admitted) {
        if ((socket->admitted = greet(server, socket, bytes, size, &refusal))) return true;
        socket->close(socket, refusal);
    } else {
        if (worker_relay(server->workers[socket->link.worker].worker, socket->link, bytes, size)) return true;
        lose_and_close(server, socket);
    }
    return false;
}

bool relay_receive(Server *server, RelaySocket *socket, const uint8_t *bytes, size_t size) {
    server->counters.traffic.bytes_in += size;
    if (socket->is_sealed) {
        uint8_t sealed[RELAY_MESSAGE_BYTES_MAX];
        const uint8_t *message =
            cipher_open(&socket->cipher, CHANNEL_RELIABLE, memcpy(sealed, bytes, size), &size);
        return take_message(server, socket, message, size);
    }
    if (!socket->admitted && is_offer(bytes, size))
        answer_offer(server, socket, bytes, size);
    else if (socket->origin.may_be_plain)
        return take_message(server, socket, bytes, size);
    else
        refuse(server, socket, CLOSE_NOT_ENCRYPTED);
    return false;
}

static RelaySocket *find(const Server *server, LinkId link) {
    RelaySocket *socket = server->relay.sockets[link.slot];
    return socket && socket->link.serial == link.serial ? socket : NULL;
}

void relay_on_message(void *owner, const void *message, size_t size) {
    Server *server = owner;
    const Relayed *relayed = message;
    RelaySocket *socket = find(server, relayed->link);
    if (socket) send_to(server, socket, relayed->channel, relayed->bytes, size - sizeof *relayed);
}

void relay_on_closing(void *server, const void *message, size_t size) {
    (void)size;
    const Closing *closing = message;
    RelaySocket *socket = find(server, closing->link);
    if (!socket) return;
    relay_lose(server, socket, CLOSE_LOST);
    socket->close(socket, (CloseReason)closing->reason);
}
