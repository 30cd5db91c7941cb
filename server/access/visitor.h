// Who is behind a request to the web port, and whether their page may use it.
#pragma once

#include "access/address_list.h"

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
    bool is_hearsay; // by a proxy on this machine that the operator has not named
} Visitor;

// False if a proxy's header cannot be read.
bool visitor_identify(const VisitorRules *rules, uint32_t peer, const char *forwarded_for, Visitor *visitor);
// The texts are the request's headers, and empty if it has none.
bool visitor_origin_is_allowed(const VisitorRules *rules, const char *origin, const char *host);

// Whether a Host header is one that no stranger's DNS can point at this machine: an address, localhost, or
// `own_name`. A page that came by another name may be rebinding it to reach a port on loopback.
bool host_is_local(const char *host, const char *own_name);
// Whether one of the allowed origins has that host.
bool visitor_host_is_named(const VisitorRules *rules, const char *host);
