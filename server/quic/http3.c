#include "quic/http3.h"

#include <nghttp3/nghttp3.h>
#include <stdio.h>
#include <string.h>

enum { FRAME_DATA, FRAME_HEADERS, SIGNAL_WEBTRANSPORT_STREAM = 0x41, CAPSULE_CLOSE_SESSION = 0x2843 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Span;

typedef bool FrameHandler(Http3Reader *reader, uint64_t type, Span payload);

static Span take(Span *span, size_t size) {
    Span taken = {span->bytes, size};
    *span = (Span){span->bytes + size, span->size - size};
    return taken;
}

// QUIC's integer, whose first two bits give its size. False if it is not all here.
static bool take_varint(Span *span, uint64_t *value) {
    size_t size = span->size ? (size_t)1 << (span->bytes[0] >> 6) : 1;
    if (size > span->size) return false;
    const uint8_t *bytes = take(span, size).bytes;
    *value = bytes[0] & 0x3f;
    for (size_t i = 1; i < size; i++)
        *value = *value << 8 | bytes[i];
    return true;
}

static size_t put_varint(uint8_t *bytes, uint64_t value) {
    unsigned power = (unsigned)((value >= 1 << 6) + (value >= 1 << 14) + (value >= 1 << 30));
    size_t size = (size_t)1 << power;
    for (size_t i = size; i-- > 0; value >>= 8)
        bytes[i] = (uint8_t)value;
    bytes[0] |= (uint8_t)(power << 6);
    return size;
}

size_t http3_frame_head(uint8_t head[HTTP3_FRAME_HEAD_BYTES_MAX], uint64_t type, uint64_t length) {
    size_t size = put_varint(head, type);
    return size + put_varint(head + size, length);
}

// Moves as much as fits.
static Span fill(FrameBuffer *buffer, Span *arrived) {
    size_t room = sizeof buffer->bytes - buffer->size;
    Span part = take(arrived, arrived->size < room ? arrived->size : room);
    if (part.size) memcpy(buffer->bytes + buffer->size, part.bytes, part.size);
    buffer->size += part.size;
    return (Span){buffer->bytes, buffer->size};
}

static void keep_only(FrameBuffer *buffer, Span rest) {
    memmove(buffer->bytes, rest.bytes, buffer->size = rest.size);
}

static bool read_frames(Http3Reader *reader, FrameBuffer *buffer, Span arrived, FrameHandler *handle) {
    do {
        Span rest = fill(buffer, &arrived), frame = rest;
        for (uint64_t type, length; take_varint(&frame, &type) && take_varint(&frame, &length);
             rest = frame) {
            if (length > HTTP3_FRAME_BYTES_MAX) return false;
            if (length > frame.size) break;
            if (!handle(reader, type, take(&frame, length))) return false;
        }
        keep_only(buffer, rest);
    } while (arrived.size);
    return true;
}

// ---- The request's stream

static bool equals(nghttp3_vec text, const char *wanted) {
    return text.len == strlen(wanted) && memcmp(text.base, wanted, text.len) == 0;
}

static void copy_value(char *out, size_t size, nghttp3_vec value) {
    if (value.len >= size) value = (nghttp3_vec){(uint8_t *)"?", 1};
    snprintf(out, size, "%.*s", (int)value.len, (const char *)value.base);
}

static void take_header(Http3Request *request, const nghttp3_qpack_nv *header) {
    nghttp3_vec name = nghttp3_rcbuf_get_buf(header->name), value = nghttp3_rcbuf_get_buf(header->value);
    if (equals(name, ":protocol")) request->is_webtransport = equals(value, "webtransport");
    if (equals(name, ":path")) copy_value(request->path, sizeof request->path, value);
    if (equals(name, "origin")) copy_value(request->origin, sizeof request->origin, value);
    nghttp3_rcbuf_decref(header->name);
    nghttp3_rcbuf_decref(header->value);
}

static bool decode_headers(Span block, Http3Request *request) {
    nghttp3_qpack_decoder *decoder = NULL;
    nghttp3_qpack_stream_context *context = NULL;
    bool is_sound = nghttp3_qpack_decoder_new(&decoder, 0, 0, nghttp3_mem_default()) == 0 &&
                    nghttp3_qpack_stream_context_new(&context, request->stream, nghttp3_mem_default()) == 0;
    for (uint8_t flags = 0; is_sound && !(flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL);) {
        nghttp3_qpack_nv header;
        nghttp3_ssize used = nghttp3_qpack_decoder_read_request(decoder, context, &header, &flags,
                                                                block.bytes, block.size, true);
        is_sound = used >= 0 && flags && !(flags & NGHTTP3_QPACK_DECODE_FLAG_BLOCKED);
        if (!is_sound) break;
        take(&block, (size_t)used);
        if (flags & NGHTTP3_QPACK_DECODE_FLAG_EMIT) take_header(request, &header);
    }
    nghttp3_qpack_stream_context_del(context);
    nghttp3_qpack_decoder_del(decoder);
    return is_sound;
}

static bool on_capsule(Http3Reader *reader, uint64_t type, Span payload) {
    if (type != CAPSULE_CLOSE_SESSION) return true;
    if (payload.size < sizeof(uint32_t)) return false;
    uint32_t code = 0;
    for (size_t i = 0; i < sizeof code; i++)
        code = code << 8 | payload.bytes[i];
    reader->listener.on_end(reader->listener.context, code);
    return true;
}

static bool on_request_frame(Http3Reader *reader, uint64_t type, Span payload) {
    if (type == FRAME_DATA)
        return reader->has_request && read_frames(reader, &reader->capsules, payload, on_capsule);
    if (type != FRAME_HEADERS) return true;
    Http3Request request = {(int64_t)reader->session};
    if (reader->has_request || !decode_headers(payload, &request)) return false;
    reader->has_request = true;
    reader->listener.on_request(reader->listener.context, &request);
    return true;
}

// ---- The game's stream

static bool on_game_frame(Http3Reader *reader, uint64_t type, Span payload) {
    if (type == FRAME_MESSAGE)
        reader->listener.on_message(reader->listener.context, payload.bytes, payload.size);
    return true;
}

// A stream's first bytes say which it is.
static bool find_role(Http3Reader *reader, int64_t stream, Span *arrived) {
    size_t index = (size_t)stream / 4;
    Span rest = fill(&reader->streams[index], arrived);
    uint64_t first, session;
    if (!take_varint(&rest, &first)) return true;
    if (first != SIGNAL_WEBTRANSPORT_STREAM) {
        reader->roles[index] = ROLE_REQUEST;
        reader->session = (uint64_t)stream;
        return reader->roles[!index] != ROLE_REQUEST;
    }
    if (!take_varint(&rest, &session)) return true;
    if (!reader->has_request || session != reader->session) return false;
    keep_only(&reader->streams[index], rest);
    reader->roles[index] = ROLE_GAME;
    reader->has_game_stream = true;
    reader->listener.on_game_stream(reader->listener.context, stream);
    return true;
}

bool http3_read_stream(Http3Reader *reader, int64_t stream, const uint8_t *bytes, size_t size, bool is_last) {
    // The client's two-way streams are numbered 0, 4, 8 and so on.
    if (stream % 4 != 0) return true;
    size_t index = (size_t)stream / 4;
    Span arrived = {size ? bytes : (const uint8_t *)"", size};
    if (index >= HTTP3_STREAMS || (!reader->roles[index] && !find_role(reader, stream, &arrived)))
        return false;
    StreamRole role = reader->roles[index];
    if (role && !read_frames(reader, &reader->streams[index], arrived,
                             role == ROLE_GAME ? on_game_frame : on_request_frame))
        return false;
    if (is_last && role == ROLE_REQUEST) reader->listener.on_end(reader->listener.context, 0);
    return true;
}

void http3_read_datagram(Http3Reader *reader, const uint8_t *bytes, size_t size) {
    Span rest = {bytes, size};
    uint64_t quarter;
    if (reader->has_game_stream && take_varint(&rest, &quarter) && quarter == reader->session / 4)
        reader->listener.on_message(reader->listener.context, rest.bytes, rest.size);
}
