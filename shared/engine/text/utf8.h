#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The length in bytes of the character that starts a NUL-terminated text, or 0 if it is not valid UTF-8.
static inline size_t utf8_decode(const char *text, uint32_t *code) {
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0];
    if (*code < 0x80) return 1;
    if (*code < 0xc0 || *code >= 0xf8) return 0;
    size_t length = *code < 0xe0 ? 2 : *code < 0xf0 ? 3 : 4;
    *code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < SMALLEST[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

// Writes up to four bytes, and returns how many.
static inline size_t utf8_encode(char *out, uint32_t code) {
    static const uint8_t LEADS[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(LEADS[length] | code);
    return length;
}
