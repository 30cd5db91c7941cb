// The certificates that the server makes for itself. A browser takes one by its hash, from a page that it
// trusts already, as long as it is ECDSA and lasts at most 14 days.
#pragma once

#include <gnutls/gnutls.h>

#include <stdbool.h>
#include <stdint.h>

enum { CERTIFICATE_SERVICE_SECONDS = 5 * 86400, CERTIFICATE_HASH_BYTES = 32 };

typedef struct {
    gnutls_certificate_credentials_t credentials;
    uint8_t hash[CERTIFICATE_HASH_BYTES];
} Certificate;

// A page is told the next hash too, and a handshake may still be using the previous one. Zero it to begin
// with.
typedef struct {
    Certificate previous, current, next;
    int64_t current_since; // in Unix seconds
} Certificates;

// Replaces what has served its time. False if that cannot be done.
bool certificates_renew(Certificates *certificates, int64_t now);
void certificates_free(Certificates *certificates);
