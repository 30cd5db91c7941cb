// What one address may do.
#pragma once

#include "lobby/address_list.h"
#include "lobby/rate_table.h"

typedef struct {
    uint32_t players_max;
    Rate connects;
    AddressList exempt;
    bool limit_loopback;
} AddressRules;

static inline bool address_is_exempt(const AddressRules *rules, uint32_t ip) {
    return (address_is_loopback(ip) && !rules->limit_loopback) || address_list_has(&rules->exempt, ip);
}
