// The UDP port: who may have a connection, which one a packet is for, and when they are served.
#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "quic/session.h"

enum { SWEEP_INTERVAL_MS = 20, STOP_GRACE_MS = 1000, RETRY_SECONDS = 16, HEADER_FORM_LONG = 0x80 };

static void drop(WebTransportServer *server, uint32_t slot) {
    session_destroy(server->sessions[slot]);
    server->sessions[slot] = NULL;
    server->count--;
    while (server->slots_in_use && !server->sessions[server->slots_in_use - 1])
        server->slots_in_use--;
}

// ---- Newcomers

static void reply(WebTransportServer *server, Route route, ngtcp2_ssize size) {
    if (size > 0) batch_add(&server->outgoing, route, (size_t)size);
}

// QUIC's cookie. It costs no memory, and is a tenth of the request's size.
static void ask_to_retry(WebTransportServer *server, Route route, const ngtcp2_pkt_hd *header,
                         const struct sockaddr_in *from) {
    ngtcp2_cid id = {sizeof(ConnectionId)};
    randombytes_buf(id.data, id.datalen);
    uint8_t token[NGTCP2_CRYPTO_MAX_RETRY_TOKENLEN];
    ngtcp2_ssize size = ngtcp2_crypto_generate_retry_token(
        token, server->retry_secret, sizeof server->retry_secret, header->version, (const void *)from,
        sizeof *from, &id, &header->dcid, server->now_ns);
    if (size < 0) return;
    reply(server, route,
          ngtcp2_crypto_write_retry(batch_space(&server->outgoing, server->socket), QUIC_PACKET_BYTES,
                                    header->version, &header->scid, &id, &header->dcid, token, (size_t)size));
}

// The page then tries a WebSocket, where a refusal can give its reason.
static void turn_away(WebTransportServer *server, Route route, const ngtcp2_pkt_hd *header) {
    reply(server, route,
          ngtcp2_crypto_write_connection_close(batch_space(&server->outgoing, server->socket),
                                               QUIC_PACKET_BYTES, header->version, &header->scid,
                                               &header->dcid, NGTCP2_CONNECTION_REFUSED, NULL, 0));
}

// Slow callers must not keep out a prompt one, so the oldest that has not been greeted makes way.
static bool make_room(WebTransportServer *server) {
    if (server->count < server->options.connections_max) return true;
    const WebTransport *oldest = NULL;
    for (uint32_t slot = 0; slot < server->slots_in_use; slot++) {
        const WebTransport *other = server->sessions[slot];
        if (!other->greeted && (!oldest || other->opened_ns < oldest->opened_ns)) oldest = other;
    }
    if (oldest) drop(server, oldest->id.slot);
    return oldest != NULL;
}

// It may be one that has begun already, since a client's first packets all bear the id from the retry.
static WebTransport *admit(WebTransportServer *server, Route route, const ngtcp2_pkt_hd *header,
                           const ngtcp2_cid *original_id) {
    const WebTransportOptions *options = &server->options;
    uint32_t ip = route.remote.ip, of_address = 0, slot = 0;
    for (uint32_t i = 0; i < server->slots_in_use; i++) {
        WebTransport *other = server->sessions[i];
        if (!other || other->peer != ip) continue;
        if (ngtcp2_cid_eq(&other->first_id, &header->dcid)) return other;
        of_address++;
    }
    if ((of_address >= options->connections_per_address_max &&
         !options->is_unlimited(options->context, ip)) ||
        server->stop_by_ns || !options->may_connect(options->context, ip) ||
        !certificates_renew(&server->certificates, time(NULL)) || !make_room(server))
        return NULL;
    while (server->sessions[slot])
        slot++;
    if (!(server->sessions[slot] = session_create(server, slot, route, header, original_id))) return NULL;
    server->count++;
    if (slot >= server->slots_in_use) server->slots_in_use = slot + 1;
    return server->sessions[slot];
}

static WebTransport *meet_newcomer(WebTransportServer *server, const Datagram *datagram) {
    ngtcp2_pkt_hd header;
    if (ngtcp2_accept(&header, datagram->bytes, datagram->size) != 0) return NULL;
    Route route = datagram->route;
    struct sockaddr_in from = {AF_INET, htons(route.remote.port), {route.remote.ip}};
    if (!header.token.len || header.token.base[0] != NGTCP2_CRYPTO_TOKEN_MAGIC_RETRY) {
        ask_to_retry(server, route, &header, &from);
        return NULL;
    }
    ngtcp2_cid original_id;
    bool is_proved = ngtcp2_crypto_verify_retry_token(
                         &original_id, header.token.base, header.token.len, server->retry_secret,
                         sizeof server->retry_secret, header.version, (const void *)&from, sizeof from,
                         &header.dcid, RETRY_SECONDS * NGTCP2_SECONDS, server->now_ns) == 0;
    WebTransport *session = is_proved ? admit(server, route, &header, &original_id) : NULL;
    if (!session) turn_away(server, route, &header);
    return session;
}

// ---- Serving

static WebTransport *find_session(WebTransportServer *server, const Datagram *datagram) {
    ngtcp2_version_cid ids;
    ConnectionId id;
    if (!datagram->size || !datagram->route.remote.port ||
        ngtcp2_pkt_decode_version_cid(&ids, datagram->bytes, datagram->size, sizeof id) != 0)
        return NULL;
    if (ids.dcidlen == sizeof id) {
        memcpy(&id, ids.dcid, sizeof id);
        WebTransport *session = id.slot < server->slots_in_use ? server->sessions[id.slot] : NULL;
        if (session && sodium_memcmp(id.secret, session->id.secret, sizeof id.secret) == 0) return session;
    }
    return datagram->bytes[0] & HEADER_FORM_LONG ? meet_newcomer(server, datagram) : NULL;
}

// One batch, so that a flood leaves the loop its turn.
static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)events;
    WebTransportServer *server = poll->data;
    if (status < 0) uv_poll_start(poll, UV_READABLE, on_readable); // an error stops it
    server->now_ns = uv_hrtime();
    for (Datagram datagram; batch_receive(&server->incoming, server->socket, &datagram);) {
        WebTransport *session = find_session(server, &datagram);
        if (session) session_read(session, &datagram);
        if (batch_is_drained(&server->incoming)) break;
    }
}

// Before the loop sleeps, and so outside all of ngtcp2's calls.
static void flush(uv_prepare_t *flusher) {
    WebTransportServer *server = flusher->data;
    if (server->has_writers) server->now_ns = uv_hrtime();
    for (uint32_t slot = 0; server->has_writers && slot < server->slots_in_use; slot++) {
        WebTransport *session = server->sessions[slot];
        if (session && session->wants_to_write && !session->has_ended) session_write(session);
        if (session && session->has_ended) drop(server, slot);
    }
    server->has_writers = false;
    batch_send(&server->outgoing);
}

static void finish_stopping(WebTransportServer *server) {
    while (server->count)
        drop(server, server->slots_in_use - 1);
    batch_send(&server->outgoing);
    uv_close((uv_handle_t *)&server->poll, NULL);
    uv_close((uv_handle_t *)&server->flusher, NULL);
    uv_close((uv_handle_t *)&server->sweeper, NULL);
}

// One coarse timer for all, since every snapshot and input would move a timer of each connection's own.
static void sweep(uv_timer_t *sweeper) {
    WebTransportServer *server = sweeper->data;
    server->now_ns = uv_hrtime();
    for (uint32_t slot = 0; slot < server->slots_in_use; slot++)
        if (server->sessions[slot])
            session_sweep(server->sessions[slot], (double)(server->now_ns - server->swept_ns) / 1e9);
    server->swept_ns = server->now_ns;
    if (server->stop_by_ns && (!server->count || server->now_ns >= server->stop_by_ns))
        finish_stopping(server);
}

static int open_socket(const WebTransportOptions *options) {
    int opened = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (opened < 0) return -1;
    setsockopt(opened, IPPROTO_IP, IP_PKTINFO, &(int){1}, sizeof(int));
    setsockopt(opened, SOL_SOCKET, SO_RCVBUF, &(int){UDP_SERVER_BUFFER_BYTES}, sizeof(int));
    setsockopt(opened, SOL_SOCKET, SO_SNDBUF, &(int){UDP_SERVER_BUFFER_BYTES}, sizeof(int));
    struct sockaddr_in address = {AF_INET, htons(options->port), {options->ip}};
    if (bind(opened, (const struct sockaddr *)&address, sizeof address) == 0) return opened;
    int cause = errno;
    close(opened);
    errno = cause;
    return -1;
}

WebTransportServer *webtransport_listen(uv_loop_t *loop, const WebTransportOptions *options) {
    WebTransportServer *server =
        calloc(1, sizeof *server + options->connections_max * sizeof(WebTransport *));
    if (!server || (server->socket = open_socket(options)) < 0) {
        free(server);
        return NULL;
    }
    server->options = *options;
    server->swept_ns = uv_hrtime();
    randombytes_buf(server->retry_secret, sizeof server->retry_secret);
    uv_poll_init(loop, &server->poll, server->socket);
    uv_prepare_init(loop, &server->flusher);
    uv_timer_init(loop, &server->sweeper);
    server->poll.data = server->flusher.data = server->sweeper.data = server;
    uv_poll_start(&server->poll, UV_READABLE, on_readable);
    uv_prepare_start(&server->flusher, flush);
    uv_timer_start(&server->sweeper, sweep, SWEEP_INTERVAL_MS, SWEEP_INTERVAL_MS);
    return server;
}

bool webtransport_hashes(WebTransportServer *server, CertificateHashes *hashes) {
    if (!certificates_renew(&server->certificates, time(NULL))) return false;
    sodium_bin2hex(hashes->current, sizeof hashes->current, server->certificates.current.hash,
                   CERTIFICATE_HASH_BYTES);
    sodium_bin2hex(hashes->next, sizeof hashes->next, server->certificates.next.hash, CERTIFICATE_HASH_BYTES);
    return true;
}

void webtransport_stop(WebTransportServer *server) {
    if (server) server->stop_by_ns = uv_hrtime() + STOP_GRACE_MS * NGTCP2_MILLISECONDS;
}

void webtransport_free(WebTransportServer *server) {
    if (!server) return;
    close(server->socket);
    certificates_free(&server->certificates);
    free(server);
}
