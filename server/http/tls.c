#include "http/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <time.h>

#include "base/file.h"

enum { PEM_BYTES_MAX = 1 << 20 };

struct TlsIdentity {
    X509 *certificate;
    STACK_OF(X509) * chain;
    EVP_PKEY *key;
};

// Without it, OpenSSL would ask at the terminal.
static int refuse_passphrase(char *out, int size, int writing, void *was_asked) {
    (void)out;
    (void)size;
    (void)writing;
    *(bool *)was_asked = true;
    return -1;
}

static BIO *open_pem(const char *path, Error *error) {
    Bytes bytes;
    if (!file_read(path, PEM_BYTES_MAX, &bytes, error)) return NULL;
    BIO *pem = BIO_new(BIO_s_mem());
    if (pem) BIO_write(pem, bytes.data, (int)bytes.size);
    bytes_free(&bytes);
    error_set(error, "out of memory");
    return pem;
}

static bool read_certificates(TlsIdentity *identity, const char *path, Error *error) {
    BIO *pem = open_pem(path, error);
    if (!pem) return false;
    identity->certificate = PEM_read_bio_X509(pem, NULL, refuse_passphrase, &(bool){0});
    identity->chain = sk_X509_new_null();
    for (X509 *next; (next = PEM_read_bio_X509(pem, NULL, refuse_passphrase, &(bool){0}));)
        if (!sk_X509_push(identity->chain, next)) X509_free(next);
    BIO_free(pem);
    if (!identity->certificate)
        return FAIL(error, "%s holds no certificate. It needs one in PEM, from -----BEGIN CERTIFICATE-----",
                    path);
    return ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE ||
           FAIL(error, "%s: a certificate after the first is damaged or cut short", path);
}

static bool read_key(TlsIdentity *identity, const char *path, Error *error) {
    BIO *pem = open_pem(path, error);
    if (!pem) return false;
    bool is_locked = false;
    identity->key = PEM_read_bio_PrivateKey(pem, NULL, refuse_passphrase, &is_locked);
    BIO_free(pem);
    if (is_locked)
        return FAIL(error, "%s has a passphrase. Save the key without one, with openssl pkey", path);
    return identity->key || FAIL(error, "%s holds no private key in PEM", path);
}

static bool fail_with_date(Error *error, const char *path, const char *what, const ASN1_TIME *when) {
    struct tm parts = {0};
    char date[32];
    ASN1_TIME_to_tm(when, &parts);
    strftime(date, sizeof date, "%F %R UTC", &parts);
    return FAIL(error, "the certificate in %s %s %s", path, what, date);
}

bool tls_identity_is_current(const TlsIdentity *identity, const char *path, Error *error) {
    const ASN1_TIME *from = X509_get0_notBefore(identity->certificate);
    const ASN1_TIME *to = X509_get0_notAfter(identity->certificate);
    if (X509_cmp_current_time(to) < 0) return fail_with_date(error, path, "expired at", to);
    return X509_cmp_current_time(from) < 0 || fail_with_date(error, path, "is not valid until", from);
}

bool tls_identity_apply(const TlsIdentity *identity, SSL *connection) {
    return SSL_use_cert_and_key(connection, identity->certificate, identity->key, identity->chain, true) == 1;
}

// By OpenSSL's own standards, such as the least size of a key.
static bool is_usable(const TlsIdentity *identity, const char *path, Error *error) {
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    SSL *trial = context ? SSL_new(context) : NULL;
    bool usable = trial && tls_identity_apply(identity, trial);
    SSL_free(trial);
    SSL_CTX_free(context);
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    return usable || FAIL(error, "%s cannot be used: %s", path, reason ? reason : "out of memory");
}

TlsIdentity *tls_identity_load(const char *certificate_path, const char *key_path, Error *error) {
    TlsIdentity *identity = calloc(1, sizeof *identity);
    bool loaded =
        (identity || FAIL(error, "out of memory")) && read_certificates(identity, certificate_path, error) &&
        read_key(identity, key_path, error) &&
        (X509_check_private_key(identity->certificate, identity->key) == 1 ||
         FAIL(error, "%s is not the key of the first certificate in %s", key_path, certificate_path)) &&
        tls_identity_is_current(identity, certificate_path, error) &&
        is_usable(identity, certificate_path, error);
    ERR_clear_error(); // or libwebsockets would take them for a connection's
    if (loaded) return identity;
    tls_identity_free(identity);
    return NULL;
}

void tls_identity_free(TlsIdentity *identity) {
    if (!identity) return;
    X509_free(identity->certificate);
    sk_X509_pop_free(identity->chain, X509_free);
    EVP_PKEY_free(identity->key);
    free(identity);
}
