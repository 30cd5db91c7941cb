// The fuzz targets. Each takes any bytes, and aborts if the product breaks a promise.
#pragma once

#include "support/stock.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *context;
    void (*take)(void *context, const uint8_t *bytes, size_t size);
} SeedSink;

typedef struct {
    const char *name;
    // Returns whether the input got past the decoders, as every seed must.
    bool (*run)(const uint8_t *bytes, size_t size);
    void (*make_seeds)(SeedSink sink);
} FuzzTarget;

extern const FuzzTarget API_TARGET, RULESET_TARGET, CLIENT_TARGET, DATAGRAM_TARGET, FILES_TARGET, GAME_TARGET,
    HANDSHAKE_TARGET, HTTP_TARGET, HTTP3_TARGET, WEBSOCKET_TARGET, LEVEL_TARGET, REPLAY_TARGET, ROOM_TARGET;

// NULL, after saying which there are, for an unknown name.
const FuzzTarget *fuzz_target_find(const char *name);

// A copy from malloc with no spare byte, so that AddressSanitizer sees a read past its end.
uint8_t *tight_copy(const void *bytes, size_t size);
