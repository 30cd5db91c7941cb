// What a WebTransport client may send once QUIC has delivered it. A step is a stream's number, or one for a
// datagram, and a message.
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/script.h"
#include "quic/http3.h"

enum { STEP_DATAGRAM = 15, STEP_LAST = 0x80 };

typedef struct {
    unsigned requests, game_streams, messages, sum;
} Heard;

static void on_request(void *context, const Http3Request *request) {
    assert(++((Heard *)context)->requests == 1);
    assert(strlen(request->path) < sizeof request->path && strlen(request->origin) < sizeof request->origin);
}

static void on_game_stream(void *context, int64_t stream) {
    Heard *heard = context;
    assert(heard->requests == 1 && ++heard->game_streams == 1 && stream % 4 == 0);
}

static void on_message(void *context, const uint8_t *bytes, size_t size) {
    Heard *heard = context;
    assert(heard->game_streams == 1);
    heard->messages++;
    for (size_t i = 0; i < size; i++)
        heard->sum += bytes[i];
}

static void on_end(void *context, uint32_t code) {
    ((Heard *)context)->sum += code;
}

static bool run(const uint8_t *bytes, size_t size) {
    Heard heard = {0};
    Http3Reader reader = {{&heard, on_request, on_game_stream, on_message, on_end}};
    bool is_sound = true;
    for (Stream script = stream_reader(bytes, size); is_sound && script_has_more(&script);) {
        uint8_t step = stream_u8(&script, 0);
        Message message = script_take_message(&script);
        if (step == STEP_DATAGRAM)
            http3_read_datagram(&reader, message.bytes, message.size);
        else
            is_sound = http3_read_stream(&reader, step & 15, message.bytes, message.size, step & STEP_LAST);
        free(message.bytes);
    }
    return is_sound && heard.messages == 3;
}

static void put(Stream *script, uint8_t step, const char *bytes, size_t size, size_t piece) {
    for (size_t at = 0; at < size; at += piece) {
        stream_u8(script, step);
        script_put_message(script, bytes + at, size - at < piece ? size - at : piece);
    }
}

// A whole session, in pieces of several sizes.
static void make_seeds(SeedSink sink) {
    static const char REQUEST[] = "\x21\x01?\x01\x22\0\0\xcf\x27\x02:protocol\x0cwebtransport\x51\x05/play";
    static const char GAME[] = "\x40\x41\0\0\x40\x05hello\x07\x01?\0\x02hi";
    static const char CLOSE[] = "\0\x03\x68\x43\x04\0\x04\0\0\x0f\xa1";
    for (size_t piece = 1; piece < 100; piece *= 4) {
        uint8_t bytes[1024];
        Stream script = stream_writer(bytes, sizeof bytes);
        put(&script, 2, "\0\x04\0", 3, piece);
        put(&script, 0, REQUEST, sizeof REQUEST - 1, piece);
        put(&script, 4, GAME, sizeof GAME - 1, piece);
        put(&script, STEP_DATAGRAM, "\0inputs", 7, 7);
        put(&script, 0, CLOSE, sizeof CLOSE - 1, piece);
        script_deliver(&script, sink);
    }
}

const FuzzTarget HTTP3_TARGET = {"http3", run, make_seeds};
