// Seals and opens one connection's messages, once its keys are agreed.
//
// Each direction has its own key, and each channel its own count of messages, which is the nonce. A reliable
// message is its ciphertext and a tag. An unreliable one begins with the low 16 bits of its count.
#pragma once

#include <sodium.h>
#include <stdbool.h>

#include "protocol.h"

typedef enum { SUITE_CHACHA20_POLY1305 = 1, SUITE_AES256_GCM = 2 } Suite;

enum {
    CIPHER_OVERHEAD_MAX = 18,
    // An unreliable message overtaken by this many is taken for a replay.
    REPLAY_WINDOW = 64,
};

typedef union {
    uint8_t chacha[KEY_BYTES];
    crypto_aead_aes256gcm_state aes;
} CipherKey;

typedef struct {
    Suite suite;
    uint64_t sent[CHANNEL_COUNT];
    uint64_t expected[CHANNEL_COUNT]; // one past the highest count opened
    uint64_t opened;                  // bit n: the unreliable message n before the highest
    CipherKey receiving, sending;
} Cipher;

// A mask of those that this machine runs. AES takes a third of the time, but only with hardware support.
uint8_t cipher_suites(void);

void cipher_init(Cipher *cipher, Suite suite, const uint8_t sending[KEY_BYTES],
                 const uint8_t receiving[KEY_BYTES]);

static inline size_t cipher_overhead(Channel channel) {
    return channel == CHANNEL_RELIABLE ? CIPHER_OVERHEAD_MAX - 2 : CIPHER_OVERHEAD_MAX;
}

// Writes `size` bytes and the overhead.
void cipher_seal(Cipher *cipher, Channel channel, const uint8_t *message, size_t size, uint8_t *sealed);

// In place. Returns the message and sets its size, or NULL for one that is forged, damaged or replayed.
uint8_t *cipher_open(Cipher *cipher, Channel channel, uint8_t *sealed, size_t *size);
