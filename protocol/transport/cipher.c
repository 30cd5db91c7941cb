#include "transport/cipher.h"

#include <string.h>

enum { NONCE_BYTES = 12 };

typedef struct {
    uint8_t bytes[NONCE_BYTES];
} Nonce;

static Nonce nonce_for(Channel channel, uint64_t count) {
    Nonce nonce = {{(uint8_t)channel}};
    for (int i = 0; i < 8; i++)
        nonce.bytes[4 + i] = (uint8_t)(count >> 8 * i);
    return nonce;
}

uint8_t cipher_suites(void) {
    return SUITE_CHACHA20_POLY1305 | (crypto_aead_aes256gcm_is_available() ? SUITE_AES256_GCM : 0);
}

static void set_key(CipherKey *key, Suite suite, const uint8_t bytes[KEY_BYTES]) {
    if (suite == SUITE_AES256_GCM)
        crypto_aead_aes256gcm_beforenm(&key->aes, bytes);
    else
        memcpy(key->chacha, bytes, KEY_BYTES);
}

void cipher_init(Cipher *cipher, Suite suite, const uint8_t sending[KEY_BYTES],
                 const uint8_t receiving[KEY_BYTES]) {
    *cipher = (Cipher){suite};
    set_key(&cipher->sending, suite, sending);
    set_key(&cipher->receiving, suite, receiving);
}

void cipher_seal(Cipher *cipher, Channel channel, const uint8_t *message, size_t size, uint8_t *sealed) {
    uint64_t count = cipher->sent[channel]++;
    Nonce nonce = nonce_for(channel, count);
    if (channel == CHANNEL_UNRELIABLE) {
        *sealed++ = (uint8_t)count;
        *sealed++ = (uint8_t)(count >> 8);
    }
    if (cipher->suite == SUITE_AES256_GCM)
        crypto_aead_aes256gcm_encrypt_afternm(sealed, NULL, message, size, NULL, 0, NULL, nonce.bytes,
                                              &cipher->sending.aes);
    else
        crypto_aead_chacha20poly1305_ietf_encrypt(sealed, NULL, message, size, NULL, 0, NULL, nonce.bytes,
                                                  cipher->sending.chacha);
}

static bool decrypt(const Cipher *cipher, Nonce nonce, uint8_t *bytes, size_t size) {
    if (cipher->suite == SUITE_AES256_GCM)
        return crypto_aead_aes256gcm_decrypt_afternm(bytes, NULL, NULL, bytes, size, NULL, 0, nonce.bytes,
                                                     &cipher->receiving.aes) == 0;
    return crypto_aead_chacha20poly1305_ietf_decrypt(bytes, NULL, NULL, bytes, size, NULL, 0, nonce.bytes,
                                                     cipher->receiving.chacha) == 0;
}

static uint8_t *open_unreliable(Cipher *cipher, uint8_t *sealed, size_t size) {
    uint64_t *expected = &cipher->expected[CHANNEL_UNRELIABLE];
    int32_t ahead = (int16_t)((sealed[0] | sealed[1] << 8) - (uint16_t)*expected);
    uint32_t age = (uint32_t)(-ahead - 1);
    if (ahead < 0 && (age >= REPLAY_WINDOW || (cipher->opened >> age & 1))) return NULL;
    if (!decrypt(cipher, nonce_for(CHANNEL_UNRELIABLE, *expected + (uint64_t)ahead), sealed + 2, size - 2))
        return NULL;
    // Only a true message moves the window.
    if (ahead < 0) {
        cipher->opened |= UINT64_C(1) << age;
    } else {
        cipher->opened = (ahead + 1 < REPLAY_WINDOW ? cipher->opened << (ahead + 1) : 0) | 1;
        *expected += (uint64_t)ahead + 1;
    }
    return sealed + 2;
}

uint8_t *cipher_open(Cipher *cipher, Channel channel, uint8_t *sealed, size_t *size) {
    size_t sealed_size = *size;
    if (sealed_size < cipher_overhead(channel)) return NULL;
    *size -= cipher_overhead(channel);
    if (channel == CHANNEL_UNRELIABLE) return open_unreliable(cipher, sealed, sealed_size);
    if (!decrypt(cipher, nonce_for(channel, cipher->expected[channel]), sealed, sealed_size)) return NULL;
    cipher->expected[channel]++;
    return sealed;
}
