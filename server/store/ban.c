#include "store/ban.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool ban_set_address(Ban *ban, const char *text) {
    char address[INET_ADDRSTRLEN];
    size_t length = strcspn(text, "/");
    if (length >= sizeof address) return false;
    snprintf(address, sizeof address, "%.*s", (int)length, text);
    unsigned long bits = 32;
    if (text[length]) {
        const char *digits = text + length + 1;
        if (!*digits || digits[strspn(digits, "0123456789")]) return false;
        bits = strtoul(digits, NULL, 10);
    }
    struct in_addr parsed;
    if (bits > 32 || inet_pton(AF_INET, address, &parsed) != 1) return false;
    ban->prefix_bits = (uint32_t)bits;
    ban->network = ntohl(parsed.s_addr) & prefix_mask(ban->prefix_bits);
    return true;
}

void ban_address_text(const Ban *ban, char text[BAN_ADDRESS_TEXT_SIZE]) {
    inet_ntop(AF_INET, &(struct in_addr){htonl(ban->network)}, text, BAN_ADDRESS_TEXT_SIZE);
    size_t length = strlen(text);
    if (ban->prefix_bits < 32)
        snprintf(text + length, BAN_ADDRESS_TEXT_SIZE - length, "/%u", ban->prefix_bits);
}

int ban_compare(const void *first, const void *second) {
    const Ban *a = first, *b = second;
    if (a->player_id[0] || b->player_id[0]) return strcmp(a->player_id, b->player_id);
    if (a->network != b->network) return a->network < b->network ? -1 : 1;
    return (int)a->prefix_bits - (int)b->prefix_bits;
}
