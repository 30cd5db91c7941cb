// The key exchange, the cipher, cookies and connect tokens.
#include "support/check.h"

#include <string.h>

#include "content/file.h"
#include "math/hash.h"
#include "transport/connect_token.h"
#include "transport/cookie.h"
#include "transport/key_exchange.h"

typedef struct {
    SigningKey server_key;
    Offer offer;
    uint8_t answer[ANSWER_BYTES];
    Cipher client, server;
    Transcript transcript;
    Credentials credentials; // the server's
} Exchange;

static SigningKey key_of(uint8_t byte) {
    assert_true(sodium_init() >= 0);
    uint8_t seed[KEY_BYTES];
    return signing_key_from_seed(memset(seed, byte, sizeof seed));
}

static Exchange begin(uint8_t suites) {
    Exchange exchange = {key_of(1)};
    offer_make(&exchange.offer, suites);
    assert_true(offer_is_acceptable(exchange.offer.message, OFFER_BYTES, &(CloseReason){0}));
    assert_true(offer_answer(exchange.offer.message, &exchange.server_key, exchange.answer, &exchange.server,
                             &exchange.credentials.transcript));
    return exchange;
}

static bool finish(Exchange *exchange) {
    uint8_t key[KEY_BYTES];
    return offer_take_answer(&exchange->offer, exchange->answer, ANSWER_BYTES, &exchange->client,
                             &exchange->transcript, key) &&
           memcmp(key, exchange->server_key.public_key, KEY_BYTES) == 0;
}

static Exchange agree(uint8_t suites) {
    Exchange exchange = begin(suites);
    assert_true(finish(&exchange));
    return exchange;
}

typedef struct {
    Channel channel;
    uint8_t bytes[sizeof(uint32_t) + CIPHER_OVERHEAD_MAX];
} Sealed;

static Sealed seal(Cipher *cipher, Channel channel, uint32_t number) {
    Sealed sealed = {channel};
    cipher_seal(cipher, channel, (const uint8_t *)&number, sizeof number, sealed.bytes);
    return sealed;
}

static bool opens_as(Cipher *cipher, Sealed sealed, uint32_t number) {
    size_t size = sizeof number + cipher_overhead(sealed.channel);
    const uint8_t *message = cipher_open(cipher, sealed.channel, sealed.bytes, &size);
    if (message) assert_true(size == sizeof number && memcmp(message, &number, size) == 0);
    return message != NULL;
}

TEST(each_suite_carries_messages_and_refuses_any_changed_bit) {
    for (Suite suite = SUITE_CHACHA20_POLY1305; suite <= SUITE_AES256_GCM; suite++) {
        if (sodium_init() < 0 || !(cipher_suites() & suite)) continue;
        Exchange exchange = agree((uint8_t)suite);
        assert_int_equal(exchange.client.suite, suite);
        for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
            Sealed sealed = seal(&exchange.client, channel, 7);
            for (size_t bit = 0; bit < 8 * (sizeof(uint32_t) + cipher_overhead(channel)); bit++) {
                Sealed changed = sealed;
                changed.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
                assert_false(opens_as(&exchange.server, changed, 7));
            }
            assert_false(opens_as(&exchange.client, sealed, 7)); // sent back to its sender
            assert_true(opens_as(&exchange.server, sealed, 7));
            assert_false(opens_as(&exchange.server, sealed, 7));
            assert_true(opens_as(&exchange.client, seal(&exchange.server, channel, 8), 8));
        }
    }
}

TEST(the_channels_never_share_a_nonce) {
    Exchange exchange = agree(cipher_suites());
    Sealed reliable = seal(&exchange.client, CHANNEL_RELIABLE, 7),
           unreliable = seal(&exchange.client, CHANNEL_UNRELIABLE, 7);
    assert_memory_not_equal(reliable.bytes, unreliable.bytes + 2, sizeof(uint32_t));
}

TEST(each_unreliable_message_opens_once_however_it_is_reordered) {
    enum { MESSAGES = 140000, KEPT = 128 }; // the 16 bits on the wire wrap twice

    static bool opened[MESSAGES];
    Sealed recent[KEPT];
    Exchange exchange = agree(cipher_suites());
    Random random = {5};
    for (uint32_t sent = 0, newest = 0; sent < MESSAGES; sent++) {
        recent[sent % KEPT] = seal(&exchange.client, CHANNEL_UNRELIABLE, sent);
        uint32_t pick = sent - random_below(&random, sent < KEPT ? sent + 1 : KEPT);
        bool expected = !opened[pick] && pick + REPLAY_WINDOW > newest;
        assert_int_equal(opens_as(&exchange.server, recent[pick % KEPT], pick), expected);
        opened[pick] = true;
        if (pick > newest) newest = pick;
    }
}

TEST(a_changed_offer_or_answer_is_found_out) {
    for (size_t at = 0; at < ANSWER_BYTES; at++) {
        Exchange exchange = begin(SUITE_CHACHA20_POLY1305);
        exchange.answer[at] ^= 1;
        assert_false(finish(&exchange));
    }
    Exchange downgraded = begin(SUITE_CHACHA20_POLY1305);
    downgraded.offer.message[3] |= SUITE_AES256_GCM; // what the client sent, before someone cleared it
    assert_false(finish(&downgraded));

    Exchange weak = begin(SUITE_CHACHA20_POLY1305);
    memset(weak.offer.message + OFFER_BYTES - KEY_BYTES, 0, KEY_BYTES);
    assert_false(
        offer_answer(weak.offer.message, &weak.server_key, weak.answer, &weak.server, &weak.transcript));
}

TEST(a_login_proves_key_and_password_on_its_own_connection_alone) {
    Exchange exchange = agree(cipher_suites()), other = agree(cipher_suites());
    SigningKey player = key_of(2);
    uint8_t login[LOGIN_BYTES_MAX];
    size_t size = login_write(login, &exchange.transcript, &player, "sesame");
    assert_null(memmem(login, size, "sesame", 6));
    assert_true(login_read(login, size, &exchange.credentials));
    assert_memory_equal(exchange.credentials.player_key, player.public_key, KEY_BYTES);
    assert_true(credentials_prove_password(&exchange.credentials, "sesame"));
    assert_false(credentials_prove_password(&exchange.credentials, "sesame "));
    assert_false(login_read(login, size, &other.credentials));

    size = login_write(login, &exchange.transcript, NULL, "sesame");
    assert_true(login_read(login, size, &other.credentials));
    assert_false(credentials_prove_password(&other.credentials, "sesame"));
}

TEST(a_cookie_is_for_one_address_and_a_short_time) {
    assert_true(sodium_init() >= 0);
    CookieKey key = {{1}}, other_key = {{2}};
    UdpAddress address = {0x0100007f, 5000};
    for (uint32_t now = 0; now != UINT32_C(0) - 30000; now -= 1000) { // across the clock's wrap
        uint32_t cookie = cookie_make(&key, address, now);
        assert_true(cookie_is_valid(&key, address, now + COOKIE_WINDOW_MS, cookie));
        assert_false(cookie_is_valid(&key, address, now + 2 * COOKIE_WINDOW_MS, cookie));
        assert_false(cookie_is_valid(&key, (UdpAddress){address.ip, 5001}, now, cookie));
        assert_false(cookie_is_valid(&key, (UdpAddress){0x0200007f, 5000}, now, cookie));
        assert_false(cookie_is_valid(&other_key, address, now, cookie));
    }
}

// Made by the script in docs/security.md, with a backend whose seed is the byte 3 over and over.
TEST(a_token_from_another_implementation_is_read_and_written_alike) {
    Bytes sample;
    assert_true(file_read(SOURCE_DIR "/tests/samples/connect_token_1.txt", MEBIBYTE, &sample, &(Error){0}));
    sample.data[strcspn(sample.data, "\n")] = '\0';
    SigningKey backend = key_of(3), server = key_of(1);
    ConnectToken token;
    assert_false(connect_token_read(sample.data, server.public_key, &token));
    assert_true(connect_token_read(sample.data, backend.public_key, &token));
    assert_string_equal(token.player_id, "account-1042");
    assert_string_equal(token.room, "2");
    assert_int_equal(token.expires, 1800000060);
    assert_memory_equal(token.server_key, server.public_key, KEY_BYTES);
    char text[CONNECT_TOKEN_MAX + 1];
    connect_token_write(&token, &backend, text);
    assert_string_equal(text, sample.data);
    for (size_t at = 0; text[at]; text[at] = sample.data[at], at++) {
        text[at] = text[at] == 'A' ? 'B' : 'A';
        assert_false(connect_token_read(text, backend.public_key, &token));
    }
    bytes_free(&sample);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_suite_carries_messages_and_refuses_any_changed_bit),
        cmocka_unit_test(the_channels_never_share_a_nonce),
        cmocka_unit_test(each_unreliable_message_opens_once_however_it_is_reordered),
        cmocka_unit_test(a_changed_offer_or_answer_is_found_out),
        cmocka_unit_test(a_login_proves_key_and_password_on_its_own_connection_alone),
        cmocka_unit_test(a_cookie_is_for_one_address_and_a_short_time),
        cmocka_unit_test(a_token_from_another_implementation_is_read_and_written_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
