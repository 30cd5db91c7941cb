// IPv4 addresses and ranges, as an operator writes them: "10.0.0.0/8, 192.0.2.7".
#pragma once

#include <stdint.h>

#include "base/error.h"

// Reads one of them. `*network` is in host order, and bits beyond the prefix are cleared.
bool address_range_parse(const char *text, uint32_t *network, uint32_t *prefix_bits);

static inline uint32_t prefix_mask(uint32_t bits) {
    return bits ? UINT32_MAX << (32 - bits) : 0;
}

enum { ADDRESS_LIST_MAX = 64 };

// Zeroed, it is empty.
typedef struct {
    uint32_t count;

    struct {
        uint32_t ip, mask; // in network order
    } ranges[ADDRESS_LIST_MAX];
} AddressList;

// `text` may be NULL. `setting` is its name, for the message.
bool address_list_parse(AddressList *list, const char *text, const char *setting, Error *error);
bool address_list_has(const AddressList *list, uint32_t ip);

static inline bool address_is_loopback(uint32_t ip) {
    return ((const uint8_t *)&ip)[0] == 127;
}
