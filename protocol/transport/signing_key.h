// Ed25519 keys, by which servers, players and backends are known.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "protocol.h"

enum { SIGNATURE_BYTES = 64, KEY_TEXT_SIZE = 2 * KEY_BYTES + 1, SIGNED_BYTES_MAX = 256 };

typedef struct {
    uint8_t public_key[KEY_BYTES];
    uint8_t secret[2 * KEY_BYTES];
} SigningKey;

SigningKey signing_key_from_seed(const uint8_t seed[KEY_BYTES]);

// What is signed is `purpose` and then the bytes, so that no signature serves for another purpose.
void signature_make(const SigningKey *key, const char *purpose, const uint8_t *bytes, size_t size,
                    uint8_t signature[SIGNATURE_BYTES]);
bool signature_is_valid(const uint8_t public_key[KEY_BYTES], const char *purpose, const uint8_t *bytes,
                        size_t size, const uint8_t signature[SIGNATURE_BYTES]);

// As 64 hexadecimal digits.
void key_to_text(const uint8_t key[KEY_BYTES], char text[KEY_TEXT_SIZE]);
bool key_from_text(const char *text, uint8_t key[KEY_BYTES]);
