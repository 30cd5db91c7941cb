// What the port and its sessions share.
#pragma once

#include <ngtcp2/ngtcp2_crypto.h>

#include "net/datagram_batch.h"
#include "quic/certificate.h"
#include "quic/http3.h"
#include "quic/webtransport.h"

enum { QUIC_PACKET_BYTES = NGTCP2_MAX_UDP_PAYLOAD_SIZE };

// The ids that we issue name their session's slot, so a packet needs no look-up.
typedef struct {
    uint32_t slot;
    uint8_t secret[6];
    uint16_t serial;
} ConnectionId;

// ngtcp2 resends from our memory, so each is kept until it has been acknowledged.
typedef struct Chunk {
    struct Chunk *next;
    size_t size;
    uint8_t bytes[];
} Chunk;

typedef struct {
    int64_t id;
    Chunk *first, *last, *unsent;
    size_t acknowledged, sent; // bytes of `first`, and of `unsent`
    size_t queued_bytes;
} OutStream;

typedef enum { STREAM_CONTROL, STREAM_REQUEST, STREAM_GAME, OUT_STREAM_COUNT } OutStreamName;

struct WebTransport {
    WebTransportServer *server;
    ConnectionId id;
    ngtcp2_cid first_id; // that the client uses until it has heard from us
    uint32_t peer;
    ngtcp2_conn *quic;
    gnutls_session_t tls;
    ngtcp2_crypto_conn_ref reference;

    WebSocketOwner owner; // zeroed before it accepts, and once it has let go
    bool greeted;         // as its owner judges
    bool has_ended;       // so the port drops it
    bool wants_to_write;
    uint64_t opened_ns, drop_at_ns;
    double allowance; // of packets and messages

    OutStream streams[OUT_STREAM_COUNT];
    Http3Reader reader;
};

struct WebTransportServer {
    WebTransportOptions options;
    int socket;
    uv_poll_t poll;
    uv_prepare_t flusher;
    uv_timer_t sweeper;
    uint64_t now_ns, swept_ns, stop_by_ns;
    uint8_t retry_secret[32];
    Certificates certificates;
    DatagramBatch incoming, outgoing;
    bool has_writers;
    uint32_t count, slots_in_use;
    WebTransport *sessions[]; // by slot
};

// `original_id` is the one that the client called before the retry. NULL when out of memory.
WebTransport *session_create(WebTransportServer *server, uint32_t slot, Route route,
                             const ngtcp2_pkt_hd *header, const ngtcp2_cid *original_id);
// Tells the client, and any owner.
void session_destroy(WebTransport *session);
void session_read(WebTransport *session, const Datagram *datagram);
void session_write(WebTransport *session);
// Runs its timers.
void session_sweep(WebTransport *session, double seconds_passed);
