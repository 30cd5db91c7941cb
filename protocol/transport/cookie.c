#include "transport/cookie.h"

#include <sodium.h>
#include <string.h>

CookieKey cookie_key_create(void) {
    CookieKey key;
    crypto_shorthash_keygen(key.bytes);
    return key;
}

uint32_t cookie_make(const CookieKey *key, UdpAddress address, uint32_t now_ms) {
    uint32_t message[] = {address.ip, address.port, now_ms / COOKIE_WINDOW_MS}, cookie;
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, (const uint8_t *)message, sizeof message, key->bytes);
    memcpy(&cookie, hash, sizeof cookie);
    return cookie | COOKIE_MARK;
}

bool cookie_is_valid(const CookieKey *key, UdpAddress address, uint32_t now_ms, uint32_t cookie) {
    return cookie == cookie_make(key, address, now_ms) ||
           cookie == cookie_make(key, address, now_ms - COOKIE_WINDOW_MS);
}
