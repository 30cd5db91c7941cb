#include "access/address_list.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS ", "

bool address_range_parse(const char *text, uint32_t *network, uint32_t *prefix_bits) {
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
    *prefix_bits = (uint32_t)bits;
    *network = ntohl(parsed.s_addr) & prefix_mask(*prefix_bits);
    return true;
}

bool address_list_parse(AddressList *list, const char *text, const char *setting, Error *error) {
    list->count = 0;
    for (size_t length; text && *(text += strspn(text, SEPARATORS)); text += length) {
        length = strcspn(text, SEPARATORS);
        char item[64];
        snprintf(item, sizeof item, "%.*s", (int)length, text);
        uint32_t network, prefix_bits;
        if (!address_range_parse(item, &network, &prefix_bits))
            return FAIL(error, "%s: \"%s\" is not an IPv4 address, or a range such as 10.0.0.0/8", setting,
                        item);
        if (list->count == ADDRESS_LIST_MAX)
            return FAIL(error, "%s may hold at most %d addresses or ranges", setting, ADDRESS_LIST_MAX);
        list->ranges[list->count].ip = htonl(network);
        list->ranges[list->count++].mask = htonl(prefix_mask(prefix_bits));
    }
    return true;
}

bool address_list_has(const AddressList *list, uint32_t ip) {
    for (uint32_t i = 0; i < list->count; i++)
        if ((ip & list->ranges[i].mask) == list->ranges[i].ip) return true;
    return false;
}
