#include "host/relay.h"

#include "host/server.h"

void relay_lose(Server *server, RelaySocket *socket, CloseReason reason) {
    if (!socket->admitted) return;
    socket->admitted = false;
    server->relay.sockets[socket->link.slot] = NULL;
    worker_lose(server->workers[socket->link.worker].worker, (Closing){socket->link, reason});
}

static bool greet(Server *server, RelaySocket *socket, const uint8_t *bytes, size_t size,
                  CloseReason *refusal) {
    Relay *relay = &server->relay;
    Caller caller = {{.relayed = true, .serial = ++relay->last_serial}, socket->address, socket->exempt};
    while (caller.link.slot < relay->capacity && relay->sockets[caller.link.slot])
        caller.link.slot++;
    *refusal = CLOSE_FULL;
    if (caller.link.slot == relay->capacity || !hello_read(&caller.hello, bytes, size, refusal)) {
        server->tally.refusals[*refusal]++;
        return false;
    }
    caller.credentials = credentials_from_secrets(
        caller.hello.has_player_key ? caller.hello.player_key : NULL, caller.hello.password);
    Verdict verdict = server_take_call(server, &caller);
    *refusal = verdict.refusal;
    if (verdict.type == VERDICT_REFUSE) return false;
    socket->link = caller.link;
    socket->link.worker = lobby_worker_of(server->lobby, verdict.room);
    relay->sockets[caller.link.slot] = socket;
    return true;
}

void relay_receive(Server *server, RelaySocket *socket, const uint8_t *bytes, size_t size) {
    server->tally.traffic.bytes_in += size;
    CloseReason refusal;
    if (!socket->admitted) {
        socket->admitted = greet(server, socket, bytes, size, &refusal);
        if (!socket->admitted) socket->close(socket, refusal);
    } else if (!worker_relay(server->workers[socket->link.worker].worker, socket->link, bytes, size)) {
        relay_lose(server, socket, CLOSE_LOST);
        socket->close(socket, CLOSE_LOST);
    }
}

static RelaySocket *find(const Server *server, LinkId link) {
    RelaySocket *socket = server->relay.sockets[link.slot];
    return socket && socket->link.serial == link.serial ? socket : NULL;
}

void relay_on_message(void *owner, const void *letter, size_t size) {
    Server *server = owner;
    const Relayed *message = letter;
    RelaySocket *socket = find(server, message->link);
    if (!socket) return;
    server->tally.traffic.bytes_out += size - sizeof *message;
    socket->send(socket, message->channel, message->bytes, size - sizeof *message);
}

void relay_on_closing(void *server, const void *letter, size_t size) {
    (void)size;
    const Closing *closing = letter;
    RelaySocket *socket = find(server, closing->link);
    if (!socket) return;
    relay_lose(server, socket, CLOSE_LOST);
    socket->close(socket, (CloseReason)closing->reason);
}
