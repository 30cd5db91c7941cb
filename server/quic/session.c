// One QUIC connection, and the session on it.
#include "quic/session.h"

#include <ngtcp2/ngtcp2_crypto_gnutls.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "math/scalar.h"

#define TLS_PRIORITIES                                                                                       \
    "NORMAL:-VERS-ALL:+VERS-TLS1.3:-CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:+CHACHA20-POLY1305:"                \
    "%DISABLE_TLS13_COMPAT_MODE"

enum {
    CLOSE_DEADLINE_MS = 2000,
    KEEP_ALIVE_MS = 2000,
    ACK_DELAY_MS = 25,
    WINDOW_BYTES = 64 << 10,
    HTTP3_NO_ERROR = 0x100,
    CODE_LEFT = 1000,
    CODE_TOO_MANY = 1008,
    CODE_TOO_LONG = 1009,
    // A message costs two. A packet, which may only acknowledge, costs one and its bytes.
    BYTES_PER_ALLOWANCE = 256,
    ALLOWANCE_PER_SECOND = 3 * WEBSOCKET_MESSAGES_PER_SECOND_MAX,
    ALLOWANCE_MAX = 5 * ALLOWANCE_PER_SECOND,
    // A congestion controller takes any loss for a full link, and ends at two packets for each round trip.
    // Snapshots come at the room's pace whatever is lost, as on the UDP port, so it is told of packets this
    // large. Its least window then holds the biggest snapshots of a 300 ms round trip.
    CONGESTION_UNIT_BYTES = 10 * QUIC_PACKET_BYTES,
};

// The type of a control stream, and then settings that allow CONNECT, datagrams, and WebTransport as two of
// its drafts name it.
static const uint8_t CONTROL[] = {0x00, 0x04, 18,   0x08, 1,    0x33, 1,    0xab, 0x60, 0x37, 0x42,
                                  1,    0xc0, 0x00, 0x00, 0x00, 0xc6, 0x71, 0x70, 0x6a, 1};
// Headers of one entry in QPACK's static table: status 200, and 403.
static const uint8_t ACCEPTED[] = {0x01, 3, 0, 0, 0xd9}, FORBIDDEN[] = {0x01, 4, 0, 0, 0xff, 0x05};

static void want_to_write(WebTransport *session) {
    session->wants_to_write = session->server->has_writers = true;
}

static void end(WebTransport *session) {
    session->has_ended = true;
    want_to_write(session);
}

static void tell_owner(WebTransport *session, uint16_t code) {
    WebSocketOwner owner = session->owner;
    session->owner = (WebSocketOwner){0};
    if (owner.on_closed) owner.on_closed(owner.context, code);
}

// ---- Sending

// `head` may be empty.
static bool queue(WebTransport *session, OutStreamName name, ngtcp2_vec head, const uint8_t *bytes,
                  size_t size) {
    OutStream *stream = &session->streams[name];
    Chunk *chunk = malloc(sizeof *chunk + head.len + size);
    if (!chunk) return false;
    *chunk = (Chunk){.size = head.len + size};
    if (head.len) memcpy(chunk->bytes, head.base, head.len);
    memcpy(chunk->bytes + head.len, bytes, size);
    *(stream->first ? &stream->last->next : &stream->first) = chunk;
    stream->last = chunk;
    if (!stream->unsent) stream->unsent = chunk;
    stream->queued_bytes += sizeof *chunk + chunk->size;
    want_to_write(session);
    return true;
}

static void free_first(OutStream *stream) {
    Chunk *chunk = stream->first;
    stream->first = chunk->next;
    stream->queued_bytes -= sizeof *chunk + chunk->size;
    free(chunk);
}

static bool queue_frame(WebTransport *session, GameFrame type, const uint8_t *bytes, size_t size) {
    uint8_t head[HTTP3_FRAME_HEAD_BYTES_MAX];
    return session->reader.has_game_stream &&
           queue(session, STREAM_GAME, (ngtcp2_vec){head, http3_frame_head(head, type, size)}, bytes, size);
}

bool webtransport_send(WebTransport *session, const uint8_t *bytes, size_t size) {
    return session->streams[STREAM_GAME].queued_bytes + size <= WEBSOCKET_QUEUE_BYTES_MAX &&
           queue_frame(session, FRAME_MESSAGE, bytes, size);
}

// Ending the session itself would lose what the page has yet to read, so the page does that.
void webtransport_close(WebTransport *session, uint16_t code) {
    session->owner = (WebSocketOwner){0};
    session->drop_at_ns = uv_hrtime() + CLOSE_DEADLINE_MS * NGTCP2_MILLISECONDS;
    if (!queue_frame(session, FRAME_GOODBYE, (uint8_t[]){(uint8_t)(code >> 8), (uint8_t)code}, 2))
        end(session);
}

static void reject(WebTransport *session, uint16_t code) {
    tell_owner(session, 0);
    webtransport_close(session, code);
}

typedef struct {
    uint8_t *bytes;
    ngtcp2_path_storage path;
} Packet;

static void begin_packet(WebTransport *session, Packet *packet) {
    packet->bytes = batch_space(&session->server->outgoing, session->server->socket);
    ngtcp2_path_storage_zero(&packet->path);
}

// `size` is what ngtcp2 returned. False if there was no packet.
static bool finish_packet(WebTransport *session, const Packet *packet, ngtcp2_ssize size) {
    if (size < 0) end(session);
    if (size <= 0) return false;
    const struct sockaddr_in *local = (void *)packet->path.path.local.addr;
    const struct sockaddr_in *remote = (void *)packet->path.path.remote.addr;
    batch_add(&session->server->outgoing,
              (Route){{remote->sin_addr.s_addr, ntohs(remote->sin_port)}, local->sin_addr.s_addr},
              (size_t)size);
    return true;
}

// Adds what it can of the stream to the packet. NGTCP2_ERR_WRITE_MORE means that there is room left.
static ngtcp2_ssize pack_stream(WebTransport *session, OutStream *stream, Packet *packet) {
    ngtcp2_ssize size = NGTCP2_ERR_WRITE_MORE;
    while (stream->unsent && size == NGTCP2_ERR_WRITE_MORE) {
        ngtcp2_ssize taken = -1;
        size = ngtcp2_conn_write_stream(session->quic, &packet->path.path, NULL, packet->bytes,
                                        QUIC_PACKET_BYTES, &taken, NGTCP2_WRITE_STREAM_FLAG_MORE, stream->id,
                                        stream->unsent->bytes + stream->sent,
                                        stream->unsent->size - stream->sent, session->server->now_ns);
        if (size == NGTCP2_ERR_STREAM_DATA_BLOCKED) return NGTCP2_ERR_WRITE_MORE;
        if (taken > 0 && (stream->sent += (size_t)taken) == stream->unsent->size) {
            stream->unsent = stream->unsent->next;
            stream->sent = 0;
        }
    }
    return size;
}

void session_write(WebTransport *session) {
    Packet packet;
    ngtcp2_ssize size;
    session->wants_to_write = false;
    do {
        begin_packet(session, &packet);
        size = NGTCP2_ERR_WRITE_MORE;
        for (int i = 0; i < OUT_STREAM_COUNT && size == NGTCP2_ERR_WRITE_MORE; i++)
            size = pack_stream(session, &session->streams[i], &packet);
        if (size == NGTCP2_ERR_WRITE_MORE)
            size = ngtcp2_conn_write_pkt(session->quic, &packet.path.path, NULL, packet.bytes,
                                         QUIC_PACKET_BYTES, session->server->now_ns);
    } while (finish_packet(session, &packet, size));
}

void webtransport_send_datagram(WebTransport *session, const uint8_t *bytes, size_t size) {
    uint8_t quarter = (uint8_t)(session->reader.session / 4);
    ngtcp2_vec parts[] = {{&quarter, 1}, {(uint8_t *)bytes, size}};
    session->server->now_ns = uv_hrtime();
    // Resends and acknowledgements may fill a packet first.
    for (int accepted = false; !accepted && !session->has_ended;) {
        Packet packet;
        begin_packet(session, &packet);
        ngtcp2_ssize written = ngtcp2_conn_writev_datagram(session->quic, &packet.path.path, NULL,
                                                           packet.bytes, QUIC_PACKET_BYTES, &accepted, 0, 0,
                                                           parts, 2, session->server->now_ns);
        if (!finish_packet(session, &packet, written)) return;
    }
}

// ---- What the reader finds

void webtransport_accept(WebTransport *session, WebSocketOwner owner) {
    session->owner = owner;
}

static void on_request(void *context, const Http3Request *request) {
    WebTransport *session = context;
    const WebTransportOptions *options = &session->server->options;
    if (request->is_webtransport)
        options->handle(options->context, session,
                        &(WebTransportRequest){session->peer, request->path, request->origin});
    bool accepted = session->owner.on_message != NULL;
    session->streams[STREAM_REQUEST].id = request->stream;
    if (!accepted) session->drop_at_ns = session->server->now_ns + CLOSE_DEADLINE_MS * NGTCP2_MILLISECONDS;
    if (!queue(session, STREAM_REQUEST, (ngtcp2_vec){0}, accepted ? ACCEPTED : FORBIDDEN,
               accepted ? sizeof ACCEPTED : sizeof FORBIDDEN))
        end(session);
}

static void on_game_stream(void *context, int64_t stream) {
    ((WebTransport *)context)->streams[STREAM_GAME].id = stream;
}

static void on_message(void *context, const uint8_t *bytes, size_t size) {
    WebTransport *session = context;
    if (!session->owner.on_message) return;
    if (size > WEBSOCKET_MESSAGE_BYTES_MAX) {
        reject(session, CODE_TOO_LONG);
    } else if ((session->allowance -= 2) < 0) {
        reject(session, CODE_TOO_MANY);
    } else {
        session->greeted |= session->owner.on_message(session->owner.context, bytes, size);
    }
}

static void on_end(void *context, uint32_t code) {
    tell_owner(context, code && code <= UINT16_MAX ? (uint16_t)code : CODE_LEFT);
    end(context);
}

// ---- What ngtcp2 finds

// A client has nothing more to say to TLS after the handshake. A key update would trip an assert in ngtcp2.
static int on_tls_data(ngtcp2_conn *quic, ngtcp2_crypto_level level, uint64_t offset, const uint8_t *bytes,
                       size_t size, void *context) {
    if (level == NGTCP2_CRYPTO_LEVEL_APPLICATION || ngtcp2_conn_get_handshake_completed(quic))
        return NGTCP2_ERR_CRYPTO;
    return ngtcp2_crypto_recv_crypto_data_cb(quic, level, offset, bytes, size, context);
}

static int on_handshake(ngtcp2_conn *quic, void *context) {
    WebTransport *session = context;
    bool opened = ngtcp2_conn_open_uni_stream(quic, &session->streams[STREAM_CONTROL].id, NULL) == 0 &&
                  queue(session, STREAM_CONTROL, (ngtcp2_vec){0}, CONTROL, sizeof CONTROL);
    return opened ? 0 : NGTCP2_ERR_CALLBACK_FAILURE;
}

static int on_stream_data(ngtcp2_conn *quic, uint32_t flags, int64_t stream, uint64_t offset,
                          const uint8_t *bytes, size_t size, void *context, void *stream_context) {
    (void)offset;
    (void)stream_context;
    ngtcp2_conn_extend_max_offset(quic, size);
    bool is_sound = http3_read_stream(&((WebTransport *)context)->reader, stream, bytes, size,
                                      flags & NGTCP2_STREAM_DATA_FLAG_FIN) &&
                    ngtcp2_conn_extend_max_stream_offset(quic, stream, size) == 0;
    return is_sound ? 0 : NGTCP2_ERR_CALLBACK_FAILURE;
}

static int on_datagram(ngtcp2_conn *quic, uint32_t flags, const uint8_t *bytes, size_t size, void *context) {
    (void)quic;
    (void)flags;
    http3_read_datagram(&((WebTransport *)context)->reader, bytes, size);
    return 0;
}

static int on_acknowledged(ngtcp2_conn *quic, int64_t id, uint64_t offset, uint64_t size, void *context,
                           void *stream_context) {
    (void)quic;
    (void)offset;
    (void)stream_context;
    OutStream *stream = ((WebTransport *)context)->streams;
    while (stream->id != id)
        stream++;
    for (stream->acknowledged += size; stream->first && stream->acknowledged >= stream->first->size;) {
        stream->acknowledged -= stream->first->size;
        free_first(stream);
    }
    return 0;
}

static void fill_at_random(uint8_t *bytes, size_t size, const ngtcp2_rand_ctx *context) {
    (void)context;
    randombytes_buf(bytes, size);
}

static int issue_id(ngtcp2_conn *quic, ngtcp2_cid *id, uint8_t *reset_token, size_t size, void *context) {
    (void)quic;
    WebTransport *session = context;
    session->id.serial++;
    ngtcp2_cid_init(id, (const uint8_t *)&session->id, size);
    randombytes_buf(reset_token, NGTCP2_STATELESS_RESET_TOKENLEN);
    return 0;
}

static const ngtcp2_callbacks CALLBACKS = {
    .recv_client_initial = ngtcp2_crypto_recv_client_initial_cb,
    .recv_crypto_data = on_tls_data,
    .encrypt = ngtcp2_crypto_encrypt_cb,
    .decrypt = ngtcp2_crypto_decrypt_cb,
    .hp_mask = ngtcp2_crypto_hp_mask_cb,
    .update_key = ngtcp2_crypto_update_key_cb,
    .delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb,
    .delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb,
    .get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb,
    .version_negotiation = ngtcp2_crypto_version_negotiation_cb,
    .rand = fill_at_random,
    .get_new_connection_id = issue_id,
    .handshake_completed = on_handshake,
    .recv_stream_data = on_stream_data,
    .recv_datagram = on_datagram,
    .acked_stream_data_offset = on_acknowledged,
};

// ---- The connection's life

static ngtcp2_path *path_of(Route route, ngtcp2_path_storage *storage) {
    struct sockaddr_in local = {AF_INET, 0, {route.local_ip}};
    struct sockaddr_in remote = {AF_INET, htons(route.remote.port), {route.remote.ip}};
    ngtcp2_path_storage_init(storage, (void *)&local, sizeof local, (void *)&remote, sizeof remote, NULL);
    return &storage->path;
}

static ngtcp2_conn *quic_of(ngtcp2_crypto_conn_ref *reference) {
    return ((WebTransport *)reference->user_data)->quic;
}

static bool start_tls(WebTransport *session) {
    if (gnutls_init(&session->tls, GNUTLS_SERVER | GNUTLS_NO_TICKETS) != 0) return false;
    session->reference = (ngtcp2_crypto_conn_ref){quic_of, session};
    gnutls_session_set_ptr(session->tls, &session->reference);
    ngtcp2_conn_set_tls_native_handle(session->quic, session->tls);
    return gnutls_priority_set_direct(session->tls, TLS_PRIORITIES, NULL) == 0 &&
           ngtcp2_crypto_gnutls_configure_server_session(session->tls) == 0 &&
           gnutls_credentials_set(session->tls, GNUTLS_CRD_CERTIFICATE,
                                  session->server->certificates.current.credentials) == 0 &&
           gnutls_alpn_set_protocols(session->tls, &(gnutls_datum_t){(uint8_t *)"h3", 2}, 1,
                                     GNUTLS_ALPN_MANDATORY) == 0;
}

static bool start_quic(WebTransport *session, Route route, const ngtcp2_pkt_hd *header,
                       const ngtcp2_cid *original_id) {
    ngtcp2_settings settings;
    ngtcp2_settings_default(&settings);
    settings.initial_ts = session->opened_ns;
    settings.token = header->token;
    settings.no_pmtud = true;
    settings.max_tx_udp_payload_size = CONGESTION_UNIT_BYTES;
    settings.no_tx_udp_payload_size_shaping = true;

    ngtcp2_transport_params limits;
    ngtcp2_transport_params_default(&limits);
    limits.original_dcid = *original_id;
    limits.retry_scid = header->dcid;
    limits.retry_scid_present = true;
    limits.disable_active_migration = true;
    limits.initial_max_streams_bidi = HTTP3_STREAMS;
    limits.initial_max_streams_uni = 8;
    limits.initial_max_data = limits.initial_max_stream_data_bidi_remote =
        limits.initial_max_stream_data_uni = WINDOW_BYTES;
    limits.max_datagram_frame_size = HTTP3_FRAME_BYTES_MAX;
    limits.max_idle_timeout = WEBSOCKET_SILENCE_MS_MAX * NGTCP2_MILLISECONDS;
    limits.max_ack_delay = 2 * NGTCP2_MILLISECONDS * ACK_DELAY_MS; // a sweep may be that late again

    ngtcp2_cid id;
    ngtcp2_cid_init(&id, (const uint8_t *)&session->id, sizeof session->id);
    ngtcp2_path_storage path;
    if (ngtcp2_conn_server_new(&session->quic, &header->scid, &id, path_of(route, &path), header->version,
                               &CALLBACKS, &settings, &limits, NULL, session) != 0)
        return false;
    ngtcp2_conn_set_keep_alive_timeout(session->quic, KEEP_ALIVE_MS * NGTCP2_MILLISECONDS);
    return true;
}

static void session_free(WebTransport *session) {
    ngtcp2_conn_del(session->quic);
    if (session->tls) gnutls_deinit(session->tls);
    for (int i = 0; i < OUT_STREAM_COUNT; i++)
        while (session->streams[i].first)
            free_first(&session->streams[i]);
    free(session);
}

WebTransport *session_create(WebTransportServer *server, uint32_t slot, Route route,
                             const ngtcp2_pkt_hd *header, const ngtcp2_cid *original_id) {
    WebTransport *session = malloc(sizeof *session);
    if (!session) return NULL;
    *session = (WebTransport){server,
                              {slot},
                              header->dcid,
                              route.remote.ip,
                              .opened_ns = server->now_ns,
                              .drop_at_ns = UINT64_MAX,
                              .allowance = ALLOWANCE_PER_SECOND,
                              .streams = {{-1}, {-1}, {-1}},
                              .reader = {{session, on_request, on_game_stream, on_message, on_end}}};
    randombytes_buf(session->id.secret, sizeof session->id.secret);
    if (start_quic(session, route, header, original_id) && start_tls(session)) return session;
    session_free(session);
    return NULL;
}

void session_destroy(WebTransport *session) {
    tell_owner(session, 0);
    ngtcp2_connection_close_error reason;
    ngtcp2_connection_close_error_set_application_error(&reason, HTTP3_NO_ERROR, NULL, 0);
    Packet packet;
    begin_packet(session, &packet);
    finish_packet(session, &packet,
                  ngtcp2_conn_write_connection_close(session->quic, &packet.path.path, NULL, packet.bytes,
                                                     QUIC_PACKET_BYTES, &reason, session->server->now_ns));
    session_free(session);
}

void session_read(WebTransport *session, const Datagram *datagram) {
    session->allowance -= 1 + (double)datagram->size / BYTES_PER_ALLOWANCE;
    if (session->allowance < -ALLOWANCE_PER_SECOND) end(session);
    if (session->has_ended) return;
    ngtcp2_path_storage path;
    if (ngtcp2_conn_read_pkt(session->quic, path_of(datagram->route, &path), NULL, datagram->bytes,
                             datagram->size, session->server->now_ns) != 0)
        end(session);
    // In play, an acknowledgement rides with the next snapshot.
    if (!session->greeted || session->streams[STREAM_GAME].first) want_to_write(session);
}

void session_sweep(WebTransport *session, double seconds_passed) {
    uint64_t now = session->server->now_ns, expiry = ngtcp2_conn_get_expiry(session->quic);
    session->allowance = min_of(session->allowance + ALLOWANCE_PER_SECOND * seconds_passed, ALLOWANCE_MAX);
    bool is_late = !session->greeted && now - session->opened_ns > HTTP_DEADLINE_MS * NGTCP2_MILLISECONDS;
    if (is_late && session->drop_at_ns == UINT64_MAX) reject(session, session->owner.late_code);
    if (now >= session->drop_at_ns) end(session);
    if (expiry > now - (session->greeted ? ACK_DELAY_MS * NGTCP2_MILLISECONDS : 0)) return;
    if (ngtcp2_conn_handle_expiry(session->quic, now) != 0) end(session);
    want_to_write(session);
}
