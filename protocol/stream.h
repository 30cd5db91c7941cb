// A bit stream that reads or writes, so that one function can do both for a message:
//
//     message->count = stream_bits(stream, message->count, 8);
//
// Bits fill each byte from its lowest. A failure is sticky and makes reads give 0: check once, at the end.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "math/bits.h"

typedef struct {
    uint8_t *data;
    size_t size; // in bytes
    size_t bit;
    bool writing, failed;
} Stream;

static inline Stream stream_writer(void *buffer, size_t size) {
    return (Stream){buffer, size, 0, true, false};
}

static inline Stream stream_reader(const void *data, size_t size) {
    return (Stream){(uint8_t *)data, size, 0, false, false};
}

static inline size_t stream_bytes_used(const Stream *stream) {
    return (stream->bit + 7) / 8;
}

static inline uint64_t stream_bits_left(const Stream *stream) {
    return (uint64_t)stream->size * 8 - stream->bit;
}

// Fails the stream unless the condition holds. Returns whether the stream is still good.
static inline bool stream_require(Stream *stream, bool condition) {
    if (!condition) {
        stream->failed = true;
        stream->bit = stream->size * 8;
    }
    return !stream->failed;
}

enum { STREAM_WORD_BITS_MAX = 56 };

uint64_t stream_word_near_end(Stream *stream, uint64_t value, uint32_t count);

// Runs a slow path on a copy. A caller's own stream then never has its address taken, and can stay in
// registers.
static inline uint64_t stream_detour(Stream *stream, uint64_t (*slow)(Stream *, uint64_t, uint32_t),
                                     uint64_t value, uint32_t size) {
    Stream copy = *stream;
    value = slow(&copy, value, size);
    stream->bit = copy.bit;
    stream->failed = copy.failed;
    return value;
}

static inline uint64_t stream_word(Stream *stream, uint64_t value, uint32_t count) {
    assert(count <= STREAM_WORD_BITS_MAX);
    size_t byte = stream->bit / 8, shift = stream->bit % 8;
    if (byte + sizeof value > stream->size) return stream_detour(stream, stream_word_near_end, value, count);
    uint64_t mask = (UINT64_C(1) << count) - 1, word;
    stream->bit += count;
    if (stream->writing) {
        word = (shift ? stream->data[byte] : 0) | (value & mask) << shift;
        memcpy(stream->data + byte, &word, sizeof word);
        return value & mask;
    }
    memcpy(&word, stream->data + byte, sizeof word);
    return word >> shift & mask;
}

static inline uint32_t stream_bits(Stream *stream, uint32_t value, uint32_t count) {
    return (uint32_t)stream_word(stream, value, count);
}

static inline bool stream_bool(Stream *stream, bool value) {
    return stream_word(stream, value, 1);
}

static inline uint8_t stream_u8(Stream *stream, uint8_t value) {
    return (uint8_t)stream_word(stream, value, 8);
}

static inline uint16_t stream_u16(Stream *stream, uint16_t value) {
    return (uint16_t)stream_word(stream, value, 16);
}

static inline uint32_t stream_u32(Stream *stream, uint32_t value) {
    return (uint32_t)stream_word(stream, value, 32);
}

uint64_t stream_u64(Stream *stream, uint64_t value);
float stream_float(Stream *stream, float value);
// Exact, and short for the round numbers that people type.
double stream_real(Stream *stream, double value);

uint64_t stream_small_in_parts(Stream *stream, uint64_t value, uint32_t order);

// An exponential Golomb code: values under 2^order take order + 1 bits, and each doubling two more. It is as
// many zeros as the value has extra bits, a one, and then the value without its top bit.
static inline uint32_t stream_small(Stream *stream, uint32_t value, uint32_t order) {
    enum { EXTRA_BITS_MAX = 16 }; // in the one word that nearly every value fits in

    size_t byte = stream->bit / 8;
    uint64_t word;
    if (byte + sizeof word > stream->size || order > STREAM_WORD_BITS_MAX - 2 * EXTRA_BITS_MAX - 8)
        return (uint32_t)stream_detour(stream, stream_small_in_parts, value, order);
    if (stream->writing) {
        word = value + (UINT64_C(1) << order);
        uint32_t extra = highest_bit(word) - order;
        if (extra > EXTRA_BITS_MAX)
            return (uint32_t)stream_detour(stream, stream_small_in_parts, value, order);
        stream_word(stream, (word << 1 | 1) << extra, 2 * extra + 1 + order);
        return value;
    }
    memcpy(&word, stream->data + byte, sizeof word);
    word >>= stream->bit % 8;
    uint32_t extra = lowest_bit(word | UINT64_C(1) << 63);
    if (extra > EXTRA_BITS_MAX) return (uint32_t)stream_detour(stream, stream_small_in_parts, value, order);
    uint64_t top = UINT64_C(1) << (extra + order);
    stream->bit += 2 * extra + 1 + order;
    return (uint32_t)(((word >> (extra + 1) & (top - 1)) | top) - (UINT64_C(1) << order));
}

static inline int32_t stream_signed(Stream *stream, int32_t value, uint32_t order) {
    uint32_t folded = stream_small(stream, (uint32_t)value << 1 ^ (value < 0 ? UINT32_MAX : 0), order);
    return (int32_t)(folded >> 1 ^ (0 - (folded & 1)));
}

// Fails above `max`.
uint32_t stream_count(Stream *stream, uint32_t value, uint32_t max);

void stream_bytes(Stream *stream, void *bytes, size_t size);
// `text` has room for `length_max` bytes and a terminator.
void stream_text(Stream *stream, char *text, uint32_t length_max);

// Writes bits that another writer made. `bits` must have eight readable bytes beyond them.
static inline void stream_append(Stream *stream, const uint8_t *bits, uint32_t count) {
    for (; count > 0; bits += STREAM_WORD_BITS_MAX / 8) {
        uint32_t take = count < STREAM_WORD_BITS_MAX ? count : STREAM_WORD_BITS_MAX;
        uint64_t word;
        memcpy(&word, bits, sizeof word);
        stream_word(stream, word, take);
        count -= take;
    }
}

// Takes a writer back to an earlier place, and forgets a failure since.
void stream_rewind(Stream *stream, size_t bit);
