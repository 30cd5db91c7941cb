#include "fuzz/script.h"

#include <assert.h>

#include "world/ruleset.h"

void script_put_message(Stream *script, const void *bytes, size_t size) {
    stream_u16(script, (uint16_t)size);
    for (size_t i = 0; i < size; i++)
        stream_u8(script, ((const uint8_t *)bytes)[i]);
}

Message script_take_message(Stream *script) {
    size_t size = stream_u16(script, 0), left = stream_bits_left(script) / 8;
    if (size > left) size = left;
    Message message = {tight_copy(script->data + script->bit / 8, size), size};
    script->bit += 8 * size;
    return message;
}

void script_put_tuning(Stream *script, const char *name, uint8_t share) {
    stream_u8(script, (uint8_t)ruleset_key(stock_ruleset(), name)->index);
    stream_u8(script, share);
}

void script_take_tuning(Stream *script, Tuning *tuning) {
    const TuningKey *key = &tuning->ruleset->keys[stream_u8(script, 0)];
    double share = stream_u8(script, 0) / 255.0;
    if (!key->name) return;
    double value = min_of(lerp(key->min, key->max, share), key->max);
    tuning_set(tuning, key, key->whole ? round_to_int(value) : value);
}

void script_deliver(const Stream *script, SeedSink sink) {
    assert(!script->failed);
    sink.take(sink.context, script->data, stream_bytes_used(script));
}
