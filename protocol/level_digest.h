// What names a compiled level everywhere: its SHA-256. Caches are shared between servers, so it must be one
// that no server can forge.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "sha256.h"

// A folder, and a server's web port, hold a level as its digest's text and this.
#define LEVEL_EXTENSION ".level"

typedef struct {
    uint8_t bytes[SHA256_BYTES];
} LevelDigest;

typedef struct {
    char text[2 * SHA256_BYTES + 1];
} DigestText;

static inline LevelDigest level_digest(const uint8_t *bytes, size_t size) {
    LevelDigest digest;
    sha256(digest.bytes, bytes, size);
    return digest;
}

static inline bool digests_match(const LevelDigest *a, const LevelDigest *b) {
    return memcmp(a->bytes, b->bytes, SHA256_BYTES) == 0;
}

static inline bool digest_is_zero(const LevelDigest *digest) {
    return digests_match(digest, &(LevelDigest){0});
}

static inline DigestText digest_text(const LevelDigest *digest) {
    DigestText result;
    for (size_t i = 0; i < SHA256_BYTES; i++)
        snprintf(result.text + 2 * i, 3, "%02x", digest->bytes[i]);
    return result;
}

// Its first 16 digits: enough to show to people, and to notice a change or damage.
static inline uint64_t digest_hash(const LevelDigest *digest) {
    uint64_t hash = 0;
    for (int i = 0; i < 8; i++)
        hash = hash << 8 | digest->bytes[i];
    return hash;
}
