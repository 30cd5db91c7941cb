// The compiled level: a LevelSource as bytes, without loss. Each end builds its own indexes from it.
#pragma once

#include "level/level.h"
#include "level_digest.h"

enum { LEVEL_FORMAT_VERSION = 2 };

typedef struct {
    uint8_t *bytes; // from malloc
    uint32_t size;
    uint64_t hash; // the start of the digest
    LevelDigest digest;
} CompiledLevel;

// False if it is over LEVEL_BYTES_MAX, or memory runs out. Writing stores each value back, so call it
// before other threads have the level.
bool level_encode(Level *level, CompiledLevel *compiled);

// The bytes are not trusted. On failure it returns NULL and sets `*problem`.
Level *level_decode(const uint8_t *bytes, size_t size, const char **problem);

uint64_t level_hash(const uint8_t *bytes, size_t size);
