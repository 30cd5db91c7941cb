// The certificates that the server makes for WebTransport, over months of a clock that the test sets.
#include "support/check.h"

#include <gnutls/x509.h>
#include <sodium.h>
#include <string.h>

#include "quic/certificate.h"

enum { HOUR = 3600, DAY = 24 * HOUR };

#define START INT64_C(1800000000)

// As the WebTransport standard judges it, on a player's clock that is two days out either way.
static void assert_acceptable(const Certificate *certificate, int64_t now) {
    gnutls_datum_t der;
    gnutls_x509_crt_t x509;
    uint8_t hash[crypto_hash_sha256_BYTES];
    assert_int_equal(gnutls_certificate_get_crt_raw(certificate->credentials, 0, 0, &der), 0);
    crypto_hash_sha256(hash, der.data, der.size);
    assert_memory_equal(hash, certificate->hash, sizeof hash);
    assert_int_equal(gnutls_x509_crt_init(&x509), 0);
    assert_int_equal(gnutls_x509_crt_import(x509, &der, GNUTLS_X509_FMT_DER), 0);
    int64_t from = gnutls_x509_crt_get_activation_time(x509), to = gnutls_x509_crt_get_expiration_time(x509);
    assert_int_equal(gnutls_x509_crt_get_pk_algorithm(x509, NULL), GNUTLS_PK_ECDSA);
    gnutls_x509_crt_deinit(x509);
    assert_true(to - from <= INT64_C(14) * DAY);
    assert_true(from <= now - INT64_C(2) * DAY && now + INT64_C(2) * DAY <= to);
}

TEST(a_page_that_was_told_the_hashes_can_connect_across_a_renewal) {
    Certificates certificates = {0};
    assert_true(certificates_renew(&certificates, START));
    int renewals = 0;
    for (int64_t now = START; now < START + INT64_C(61) * DAY; now += HOUR) {
        Certificates told = certificates;
        assert_true(certificates_renew(&certificates, now));
        assert_acceptable(&certificates.current, now);
        if (memcmp(certificates.current.hash, told.current.hash, CERTIFICATE_HASH_BYTES) == 0) continue;
        assert_memory_equal(certificates.current.hash, told.next.hash, CERTIFICATE_HASH_BYTES);
        renewals++;
    }
    assert_int_equal(renewals, 12);
    certificates_free(&certificates);
}

TEST(a_clock_that_is_set_or_a_long_quiet_gives_a_fresh_one) {
    Certificates certificates = {0};
    for (const int *days = (const int[]){1, 400, 399, 390, 396, 407, 0}; *days; days++) {
        int64_t now = START + (int64_t)*days * DAY;
        assert_true(certificates_renew(&certificates, now));
        assert_acceptable(&certificates.current, now);
    }
    certificates_free(&certificates);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_that_was_told_the_hashes_can_connect_across_a_renewal),
        cmocka_unit_test(a_clock_that_is_set_or_a_long_quiet_gives_a_fresh_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
