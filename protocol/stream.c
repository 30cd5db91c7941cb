#include "stream.h"

#include "math/scalar.h"

uint64_t stream_word_near_end(Stream *stream, uint64_t value, uint32_t count) {
    if (!stream_require(stream, count <= stream_bits_left(stream))) return stream->writing ? value : 0;
    uint64_t result = 0;
    for (uint32_t done = 0; done < count;) {
        uint8_t *byte = &stream->data[stream->bit / 8];
        uint32_t shift = stream->bit & 7, take = 8 - shift;
        if (take > count - done) take = count - done;
        assert(take <= 8);
        uint64_t mask = (1u << take) - 1;
        if (stream->writing) *byte = (uint8_t)((shift ? *byte : 0) | (value >> done & mask) << shift);
        result |= (*byte >> shift & mask) << done;
        done += take;
        stream->bit += take;
    }
    return result;
}

uint64_t stream_u64(Stream *stream, uint64_t value) {
    uint64_t low = stream_u32(stream, (uint32_t)value);
    return low | (uint64_t)stream_u32(stream, (uint32_t)(value >> 32)) << 32;
}

float stream_float(Stream *stream, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = stream_u32(stream, bits);
    memcpy(&value, &bits, sizeof bits);
    return value;
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double stream_real(Stream *stream, double value) {
    int32_t thousandths = round_to_int(value * 1000);
    if (stream_bool(stream, bits_of(value) == 0)) return 0;
    if (stream_bool(stream, bits_of(thousandths / 1000.0) == bits_of(value)))
        return stream_signed(stream, thousandths, 14) / 1000.0;
    uint64_t bits = stream_u64(stream, bits_of(value));
    memcpy(&value, &bits, sizeof bits);
    return value;
}

uint64_t stream_small_in_parts(Stream *stream, uint64_t value, uint32_t order) {
    if (stream->writing) {
        uint64_t shifted = value + (UINT64_C(1) << order);
        uint32_t width = highest_bit(shifted), extra = width - order;
        stream_word(stream, UINT64_C(1) << extra, extra + 1);
        stream_word(stream, shifted, width);
        return value;
    }
    uint64_t ahead = 0;
    size_t byte = stream->bit / 8;
    if (byte + sizeof ahead <= stream->size)
        memcpy(&ahead, stream->data + byte, sizeof ahead);
    else if (byte < stream->size)
        memcpy(&ahead, stream->data + byte, stream->size - byte);
    ahead >>= stream->bit % 8;
    if (!stream_require(stream, ahead != 0)) return 0;
    uint32_t extra = lowest_bit(ahead), width = extra + order;
    if (!stream_require(stream, width <= 32)) return 0;
    stream->bit += extra + 1;
    return (uint32_t)((UINT64_C(1) << width | stream_word(stream, 0, width)) - (UINT64_C(1) << order));
}

uint32_t stream_count(Stream *stream, uint32_t value, uint32_t max) {
    value = stream_small(stream, value, 0);
    return stream_require(stream, value <= max) || stream->writing ? value : 0;
}

void stream_bytes(Stream *stream, void *bytes, size_t size) {
    uint8_t *at = bytes;
    for (size_t i = 0; i < size; i++)
        at[i] = stream_u8(stream, at[i]);
}

void stream_text(Stream *stream, char *text, uint32_t length_max) {
    uint32_t length = stream_count(stream, stream->writing ? (uint32_t)strlen(text) : 0, length_max);
    stream_bytes(stream, text, length);
    if (!stream->writing) text[length] = '\0';
}

void stream_rewind(Stream *stream, size_t bit) {
    stream->bit = bit;
    stream->failed = false;
    if (bit % 8) stream->data[bit / 8] &= (uint8_t)((1u << bit % 8) - 1);
}
