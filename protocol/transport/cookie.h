// A number that only someone who receives at an address can know, and that costs the server no memory.
#pragma once

#include "transport/udp_host.h"

// Set in every cookie, and in no reason for closing.
#define COOKIE_MARK UINT32_C(0x80000000)

// A cookie is good in the window that it was made in, and the next.
enum { COOKIE_WINDOW_MS = 16384 };

typedef struct {
    uint8_t bytes[16];
} CookieKey;

CookieKey cookie_key_create(void);

uint32_t cookie_make(const CookieKey *key, UdpAddress address, uint32_t now_ms);
bool cookie_is_valid(const CookieKey *key, UdpAddress address, uint32_t now_ms, uint32_t cookie);
