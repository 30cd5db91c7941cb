#include "access/visitor.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "math/hash.h"

#define SEPARATORS ", \t"

// The next word of a list, which `*length` then measures. NULL at the end. Start with a length of 0.
static const char *next_word(const char *word, size_t *length) {
    word += *length + strspn(word + *length, SEPARATORS);
    *length = strcspn(word, SEPARATORS);
    return *length ? word : NULL;
}

static bool word_is(const char *word, size_t length, const char *text) {
    return strlen(text) == length && strncasecmp(word, text, length) == 0;
}

static bool is_origin(const char *word, size_t length) {
    size_t scheme = strcspn(word, ":");
    return scheme > 0 && scheme + 3 < length && strncmp(word + scheme, "://", 3) == 0 &&
           scheme + 3 + strcspn(word + scheme + 3, "/*?#") >= length;
}

bool visitor_rules_parse(VisitorRules *rules, const char *trusted_proxies, const char *allowed_origins,
                         Error *error) {
    const char *word = allowed_origins ? allowed_origins : "";
    if (strlen(word) > ORIGINS_TEXT_MAX)
        return FAIL(error, "allowed-origins is over %d bytes", ORIGINS_TEXT_MAX);
    snprintf(rules->allowed_origins, sizeof rules->allowed_origins, "%s", word);
    for (size_t length = 0; (word = next_word(word, &length));)
        if (!word_is(word, length, "*") && !is_origin(word, length))
            return FAIL(error,
                        "allowed-origins: expected * or an origin such as https://game.example.com, with no "
                        "path, found \"%.*s\"",
                        (int)length, word);
    return address_list_parse(&rules->trusted_proxies, trusted_proxies, "trusted-proxies", error);
}

// Limits and bans know only IPv4, so an IPv6 visitor's /64 is folded into a range that nobody routes.
static uint32_t stand_in_for(const struct in6_addr *address) {
    uint32_t ip;
    memcpy(&ip, address->s6_addr + 12, sizeof ip);
    return IN6_IS_ADDR_V4MAPPED(address) ? ip
                                         : htonl(0xf0000000u | (uint32_t)hash_bytes(HASH_START, address, 8));
}

// Some proxies add a port: 192.0.2.7:4711, or [2001:db8::1]:4711.
static bool read_hop(char *text, uint32_t *ip) {
    text += strspn(text, " \t[");
    text[strcspn(text, " \t]")] = '\0';
    struct in6_addr wide;
    if (inet_pton(AF_INET6, text, &wide) == 1) {
        *ip = stand_in_for(&wide);
        return true;
    }
    text[strcspn(text, ":")] = '\0';
    return inet_pton(AF_INET, text, ip) == 1;
}

// Each proxy adds the address that it saw. What stands before the last untrusted one is the visitor's own
// word.
bool visitor_identify(const VisitorRules *rules, uint32_t peer, const char *forwarded_for, Visitor *visitor) {
    *visitor = (Visitor){peer};
    char hops[FORWARDED_TEXT_MAX + 1];
    if (snprintf(hops, sizeof hops, "%s", forwarded_for) > FORWARDED_TEXT_MAX) return false;
    visitor->is_hearsay =
        *hops && address_is_loopback(peer) && !address_list_has(&rules->trusted_proxies, peer);
    for (bool more = *hops; more && (address_list_has(&rules->trusted_proxies, visitor->ip) ||
                                     (visitor->is_hearsay && !visitor->forwarded));) {
        char *comma = strrchr(hops, ',');
        if (!read_hop(comma ? comma + 1 : hops, &visitor->ip)) return false;
        visitor->forwarded = true;
        if (comma) *comma = '\0';
        more = comma != NULL;
    }
    return true;
}

// A program that is no browser sends no origin, and could claim any.
bool visitor_origin_is_allowed(const VisitorRules *rules, const char *origin, const char *host) {
    const char *scheme_end = strstr(origin, "://"), *word = rules->allowed_origins;
    if (!*origin || (scheme_end && strcasecmp(scheme_end + 3, host) == 0)) return true;
    for (size_t length = 0; (word = next_word(word, &length));)
        if (word_is(word, length, "*") || word_is(word, length, origin)) return true;
    return false;
}

bool host_is_local(const char *host, const char *own_name) {
    static const char SUFFIX[] = ".localhost";
    char name[256];
    size_t length = (size_t)snprintf(name, sizeof name, "%.*s", (int)strcspn(host, ":"), host);
    return !*host || *host == '[' || inet_pton(AF_INET, name, &(uint32_t){0}) == 1 ||
           strcasecmp(name, SUFFIX + 1) == 0 || strcasecmp(name, own_name) == 0 ||
           (length > strlen(SUFFIX) && length < sizeof name &&
            strcasecmp(name + length - strlen(SUFFIX), SUFFIX) == 0);
}

bool visitor_host_is_named(const VisitorRules *rules, const char *host) {
    const char *word = rules->allowed_origins;
    for (size_t length = 0; (word = next_word(word, &length));) {
        size_t scheme = strcspn(word, ":") + strlen("://");
        if (scheme < length && word_is(word + scheme, length - scheme, host)) return true;
    }
    return false;
}
