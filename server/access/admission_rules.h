// What one address may do, and what a caller must know or hold.
#pragma once

#include "access/address_list.h"
#include "access/rate_table.h"
#include "protocol.h"
#include "transport/key_exchange.h"

typedef struct {
    uint32_t players_max;
    Rate connects;
    AddressList exempt;
    bool limit_loopback;
} AddressRules;

// What each port needs before it can pass a caller on.
typedef struct {
    AddressRules addresses;
    char password[PASSWORD_MAX + 1]; // empty for none
} ConnectRules;

// What a reload may change.
typedef struct {
    bool require_token, has_token_key;
    uint8_t token_key[KEY_BYTES]; // a backend's; the server's own key is good too
    ConnectRules connect;
} AdmissionRules;

static inline bool address_is_exempt(const AddressRules *rules, uint32_t ip) {
    return (address_is_loopback(ip) && !rules->limit_loopback) || address_list_has(&rules->exempt, ip);
}
