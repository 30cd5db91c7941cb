// The client's and the room's inputs are scripts: a byte that names a step, its operands, and so on. All is
// in whole bytes, so that a fuzzer can cut and splice steps.
#pragma once

#include "fuzz/targets.h"
#include "stream.h"
#include "support/stock.h"
#include "world/tuning.h"

enum { SCRIPT_BYTES_MAX = 1 << 16 };

typedef struct {
    uint8_t *bytes; // a tight copy, for the caller to free
    size_t size;
} Message;

static inline bool script_has_more(const Stream *script) {
    return stream_bits_left(script) > 0;
}

void script_put_message(Stream *script, const void *bytes, size_t size);
// One that claims more than the script holds gets what is left.
Message script_take_message(Stream *script);

// Sets one key to somewhere in its range, from its least at 0 to its most at 255.
void script_put_tuning(Stream *script, const char *name, uint8_t share);
void script_take_tuning(Stream *script, Tuning *tuning);

void script_deliver(const Stream *script, SeedSink sink);
