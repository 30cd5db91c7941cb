// Reads the little of HTTP/3 that one WebTransport session needs. It does no I/O.
//
// The client opens two streams. The first holds its request, and later the capsule that ends the session. The
// second holds the game's reliable messages. HTTP/3's frames and its capsules are both a type, a length and
// that many bytes, so the messages take that form too. Our settings forbid QPACK's dynamic table, which
// leaves nothing to read on the one-way streams.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HTTP3_STREAMS = 2,
    HTTP3_FRAME_BYTES_MAX = 2048,
    HTTP3_FRAME_HEAD_BYTES_MAX = 16,
};

// The types of frame on the game's stream. A goodbye is a close code, in two bytes with the high one first.
typedef enum { FRAME_MESSAGE, FRAME_GOODBYE } GameFrame;

// A header that is too long is "?".
typedef struct {
    int64_t stream;
    bool is_webtransport;
    char path[256], origin[256];
} Http3Request;

typedef struct {
    void *context;
    void (*on_request)(void *context, const Http3Request *request);
    void (*on_game_stream)(void *context, int64_t stream);
    void (*on_message)(void *context, const uint8_t *bytes, size_t size);
    // The client has ended the session. `code` is 0 if it gave none.
    void (*on_end)(void *context, uint32_t code);
} Http3Listener;

typedef struct {
    size_t size;
    uint8_t bytes[HTTP3_FRAME_HEAD_BYTES_MAX + HTTP3_FRAME_BYTES_MAX];
} FrameBuffer;

typedef enum { ROLE_UNKNOWN_YET, ROLE_REQUEST, ROLE_GAME } StreamRole;

// Zero all but the listener to begin with.
typedef struct {
    Http3Listener listener;
    bool has_request, has_game_stream;
    uint64_t session; // the request's stream
    StreamRole roles[HTTP3_STREAMS];
    FrameBuffer streams[HTTP3_STREAMS], capsules;
} Http3Reader;

// False if the client has broken the protocol, after which the reader takes no more.
bool http3_read_stream(Http3Reader *reader, int64_t stream, const uint8_t *bytes, size_t size, bool is_last);
void http3_read_datagram(Http3Reader *reader, const uint8_t *bytes, size_t size);

// Writes a frame's type and length, and returns their size.
size_t http3_frame_head(uint8_t head[HTTP3_FRAME_HEAD_BYTES_MAX], uint64_t type, uint64_t length);
