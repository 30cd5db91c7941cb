// Who is behind a request to the web port, and whether their page may use it.
#pragma once

#include "lobby/address_list.h"

enum { ORIGINS_TEXT_MAX = 2047, FORWARDED_TEXT_MAX = 511 };

typedef struct {
    AddressList trusted_proxies;
    char allowed_origins[ORIGINS_TEXT_MAX + 1];
} VisitorRules;

// Either text may be NULL.
bool visitor_rules_parse(VisitorRules *rules, const char *trusted_proxies, const char *allowed_origins,
                         Error *error);

typedef struct {
    uint32_t ip; // in network order. An IPv6 network has a stand-in under 240.0.0.0/4
    bool forwarded;
} Visitor;

// False if a trusted proxy's header cannot be read.
bool visitor_identify(const VisitorRules *rules, uint32_t peer, const char *forwarded_for, Visitor *visitor);
// The texts are the request's headers, and empty if it has none.
bool visitor_origin_is_allowed(const VisitorRules *rules, const char *origin, const char *host);
