#include "transport/signing_key.h"

#include <sodium.h>

#include "stream.h"

enum { PURPOSE_BYTES_MAX = 32 };

typedef struct {
    size_t size;
    uint8_t bytes[PURPOSE_BYTES_MAX + SIGNED_BYTES_MAX];
} Statement;

static Statement statement_of(const char *purpose, const uint8_t *bytes, size_t size) {
    size_t length = strlen(purpose);
    assert(length <= PURPOSE_BYTES_MAX && size <= SIGNED_BYTES_MAX);
    Statement statement = {length + size};
    memcpy(statement.bytes, purpose, length);
    memcpy(statement.bytes + length, bytes, size);
    return statement;
}

SigningKey signing_key_from_seed(const uint8_t seed[KEY_BYTES]) {
    SigningKey key;
    crypto_sign_seed_keypair(key.public_key, key.secret, seed);
    return key;
}

void signature_make(const SigningKey *key, const char *purpose, const uint8_t *bytes, size_t size,
                    uint8_t signature[SIGNATURE_BYTES]) {
    Statement statement = statement_of(purpose, bytes, size);
    crypto_sign_detached(signature, NULL, statement.bytes, statement.size, key->secret);
}

bool signature_is_valid(const uint8_t public_key[KEY_BYTES], const char *purpose, const uint8_t *bytes,
                        size_t size, const uint8_t signature[SIGNATURE_BYTES]) {
    Statement statement = statement_of(purpose, bytes, size);
    return crypto_sign_verify_detached(signature, statement.bytes, statement.size, public_key) == 0;
}

void key_to_text(const uint8_t key[KEY_BYTES], char text[KEY_TEXT_SIZE]) {
    sodium_bin2hex(text, KEY_TEXT_SIZE, key, KEY_BYTES);
}

bool key_from_text(const char *text, uint8_t key[KEY_BYTES]) {
    size_t size;
    return sodium_hex2bin(key, KEY_BYTES, text, strlen(text), NULL, &size, NULL) == 0 && size == KEY_BYTES;
}
