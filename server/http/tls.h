// The certificate and key that make a port speak HTTPS.
#pragma once

#include "base/error.h"

typedef struct TlsIdentity TlsIdentity;

// Both files are PEM. The first holds the server's certificate, and then any that vouch for it. NULL if a
// browser could not accept them now.
TlsIdentity *tls_identity_load(const char *certificate_path, const char *key_path, Error *error);
void tls_identity_free(TlsIdentity *identity);

// False, with the dates, outside them.
bool tls_identity_is_current(const TlsIdentity *identity, const char *certificate_path, Error *error);

struct ssl_st;
// To one connection, before its handshake. A context would keep one certificate for each type of key, and so
// go on offering the old one after a renewal that changed the type.
bool tls_identity_apply(const TlsIdentity *identity, struct ssl_st *connection);
