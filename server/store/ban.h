// Whom a ban keeps out, why, and until when.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BAN_PLAYER_ID_MAX = 64, BAN_REASON_MAX = 127, BAN_ADDRESS_TEXT_SIZE = 20 }; // bytes

// Of a player if `player_id` is not empty, and otherwise of a range of addresses.
typedef struct {
    uint32_t network;     // in host order, with no bit set beyond the prefix
    uint32_t prefix_bits; // 32 for one address
    char player_id[BAN_PLAYER_ID_MAX + 1];
    char reason[BAN_REASON_MAX + 1];
    int64_t created, expires; // Unix time. A ban that expires at 0 is for good
} Ban;

// Reads "203.0.113.7" or "203.0.113.0/24". Bits beyond the prefix are cleared.
bool ban_set_address(Ban *ban, const char *text);
void ban_address_text(const Ban *ban, char text[BAN_ADDRESS_TEXT_SIZE]);

// Orders bans by whom they keep out. Takes pointers to Ban.
int ban_compare(const void *first, const void *second);

static inline bool ban_is_over(const Ban *ban, int64_t now) {
    return ban->expires && ban->expires <= now;
}

static inline uint32_t prefix_mask(uint32_t bits) {
    return bits ? UINT32_MAX << (32 - bits) : 0;
}
