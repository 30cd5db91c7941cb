#include "quic/certificate.h"

#include <gnutls/x509.h>
#include <sodium.h>

// Either side of its service, for players whose clocks are wrong.
enum { MARGIN_SECONDS = 4 * 86400 };

static void certificate_free(Certificate *certificate) {
    if (certificate->credentials) gnutls_certificate_free_credentials(certificate->credentials);
    *certificate = (Certificate){0};
}

static bool sign(gnutls_x509_crt_t x509, gnutls_x509_privkey_t key, int64_t since) {
    uint8_t serial[16];
    randombytes_buf(serial, sizeof serial);
    serial[0] = 1; // it must be positive
    return gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA,
                                        GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0) == 0 &&
           gnutls_x509_crt_set_version(x509, 3) == 0 &&
           gnutls_x509_crt_set_serial(x509, serial, sizeof serial) == 0 &&
           gnutls_x509_crt_set_dn(x509, "CN=Grapnel", NULL) == 0 &&
           gnutls_x509_crt_set_activation_time(x509, since - MARGIN_SECONDS) == 0 &&
           gnutls_x509_crt_set_expiration_time(x509, since + CERTIFICATE_SERVICE_SECONDS + MARGIN_SECONDS) ==
               0 &&
           gnutls_x509_crt_set_key(x509, key) == 0 &&
           gnutls_x509_crt_set_key_usage(x509, GNUTLS_KEY_DIGITAL_SIGNATURE) == 0 &&
           gnutls_x509_crt_sign2(x509, x509, key, GNUTLS_DIG_SHA256, 0) == 0;
}

static bool certificate_make(Certificate *certificate, int64_t since) {
    gnutls_x509_privkey_t key = NULL;
    gnutls_x509_crt_t x509 = NULL;
    bool made = gnutls_x509_privkey_init(&key) == 0 && gnutls_x509_crt_init(&x509) == 0 &&
                sign(x509, key, since) &&
                gnutls_x509_crt_get_fingerprint(x509, GNUTLS_DIG_SHA256, certificate->hash,
                                                &(size_t){sizeof certificate->hash}) == 0 &&
                gnutls_certificate_allocate_credentials(&certificate->credentials) == 0 &&
                gnutls_certificate_set_x509_key(certificate->credentials, &x509, 1, key) >= 0;
    gnutls_x509_crt_deinit(x509);
    gnutls_x509_privkey_deinit(key);
    if (!made) certificate_free(certificate);
    return made;
}

bool certificates_renew(Certificates *certificates, int64_t now) {
    int64_t age = now - certificates->current_since;
    if (certificates->current.credentials && age >= -MARGIN_SECONDS / 2 && age < CERTIFICATE_SERVICE_SECONDS)
        return true;
    int64_t since = certificates->current_since + CERTIFICATE_SERVICE_SECONDS;
    // At the start, after a long quiet, or when the clock has been set.
    if (!certificates->next.credentials || now < since || now >= since + CERTIFICATE_SERVICE_SECONDS) {
        certificate_free(&certificates->next);
        if (!certificate_make(&certificates->next, since = now)) return false;
    }
    Certificate after = {0};
    if (!certificate_make(&after, since + CERTIFICATE_SERVICE_SECONDS)) return false;
    certificate_free(&certificates->previous);
    *certificates = (Certificates){certificates->current, certificates->next, after, since};
    return true;
}

void certificates_free(Certificates *certificates) {
    certificate_free(&certificates->previous);
    certificate_free(&certificates->current);
    certificate_free(&certificates->next);
}
