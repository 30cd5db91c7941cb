// The key exchange, the cipher, cookies and connect tokens.
#include "support/check.h"

#include <string.h>

#include "base/file.h"
#include "math/hash.h"
#include "transport/connect_token.h"
#include "transport/cookie.h"
#include "transport/key_exchange.h"

typedef struct {
    SigningKey server_key;
    Offer offer;
    uint8_t answer[ANSWER_BYTES];
    Cipher client, server;
    KeyExchange clients, servers;
} Exchange;

static SigningKey key_of(uint8_t byte) {
    assert_true(sodium_init() >= 0);
    uint8_t seed[KEY_BYTES];
    return signing_key_from_seed(memset(seed, byte, sizeof seed));
}

static Exchange begin_with(uint8_t suites, const char *client_password, const char *server_password) {
    Exchange exchange = {key_of(1)};
    offer_make(&exchange.offer, suites, client_password);
    assert_true(offer_is_acceptable(exchange.offer.message, OFFER_BYTES, &(CloseReason){0}));
    assert_true(offer_answer(exchange.offer.message, &exchange.server_key, server_password, exchange.answer,
                             &exchange.server, &exchange.servers));
    return exchange;
}

static Exchange begin(uint8_t suites) {
    return begin_with(suites, "sesame", "sesame");
}

static bool finish(Exchange *exchange) {
    uint8_t key[KEY_BYTES];
    return offer_take_answer(&exchange->offer, exchange->answer, ANSWER_BYTES, &exchange->client,
                             &exchange->clients, key) &&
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
    memset(weak.offer.message + 4, 0, KEY_BYTES);
    assert_false(
        offer_answer(weak.offer.message, &weak.server_key, "", weak.answer, &weak.server, &weak.servers));
}

static bool proves_password(const KeyExchange *clients, const KeyExchange *servers) {
    uint8_t login[LOGIN_BYTES_MAX];
    Credentials credentials;
    assert_true(login_read(login, login_write(login, clients, NULL, false), servers, &credentials));
    assert_int_equal(credentials.knows_password,
                     servers->has_password &&
                         memcmp(clients->server_proof, servers->server_proof, KEY_BYTES) == 0);
    return credentials.knows_password;
}

TEST(a_login_proves_key_and_password_on_its_own_connection_alone) {
    Exchange exchange = agree(cipher_suites()), other = agree(cipher_suites());
    SigningKey player = key_of(2);
    uint8_t login[LOGIN_BYTES_MAX];
    Credentials credentials;
    size_t size = login_write(login, &exchange.clients, &player, true);
    assert_true(login_read(login, size, &exchange.servers, &credentials));
    assert_memory_equal(credentials.player_key, player.public_key, KEY_BYTES);
    assert_true(credentials.knows_password && credentials.wants_proof);
    assert_null(
        memmem(login, size, exchange.clients.server_proof, KEY_BYTES)); // for an impostor to hand back
    assert_false(login_read(login, size, &other.servers, &credentials));
    assert_false(proves_password(&exchange.clients, &other.servers));

    static const char *const UNEQUAL[][2] = {{"sesame", "sesame "}, {"sesame", ""}, {"", "sesame"}, {"", ""}};
    for (size_t i = 0; i < COUNT_OF(UNEQUAL); i++) {
        other = begin_with(cipher_suites(), UNEQUAL[i][0], UNEQUAL[i][1]);
        assert_true(finish(&other));
        assert_false(proves_password(&other.clients, &other.servers));
    }
}

// It passes the shares on untouched, and puts its own signature on the answer.
TEST(someone_in_the_middle_cannot_borrow_the_proofs) {
    Exchange exchange = begin(cipher_suites());
    SigningKey impostor = key_of(9);
    uint8_t both[OFFER_BYTES + ANSWER_BYTES - SIGNATURE_BYTES], transcript[KEY_BYTES];
    memcpy(exchange.answer + 1 + KEY_BYTES, impostor.public_key, KEY_BYTES);
    memcpy(both, exchange.offer.message, OFFER_BYTES);
    memcpy(both + OFFER_BYTES, exchange.answer, ANSWER_BYTES - SIGNATURE_BYTES);
    crypto_generichash(transcript, KEY_BYTES, both, sizeof both, NULL, 0);
    signature_make(&impostor, "grapnel server", transcript, KEY_BYTES,
                   exchange.answer + ANSWER_BYTES - SIGNATURE_BYTES);
    exchange.server_key = impostor;
    assert_true(finish(&exchange));
    assert_false(proves_password(&exchange.clients, &exchange.servers));
}

static void from_digits(const char *digits, uint8_t *bytes) {
    assert_int_equal(sodium_hex2bin(bytes, strlen(digits) / 2, digits, strlen(digits), NULL, NULL, NULL), 0);
}

// The figures are the draft's own, for ristretto255 in the initiator-responder setting.
TEST(cpace_gives_the_published_key) {
    uint8_t session_id[16], key[CPACE_KEY_BYTES], expected[CPACE_KEY_BYTES], invalid[CPACE_SHARE_BYTES];
    Cpace a, b;
    assert_true(sodium_init() >= 0);
    from_digits("7e4b4791d6a8ef019b936c79fb7f2c57", session_id);
    from_digits("da3d23700a9e5699258aef94dc060dfda5ebb61f02a5ea77fad53f4ff0976d08", a.secret);
    from_digits("d2316b454718c35362d83d69df6320f38578ed5984651435e2949762d900b80d", b.secret);
    from_digits("4c5469a16b2364c4b944ebc1a79e51d1674ad47db26e8718154f59faebfaa52d"
                "8346f30aa58377117eb20d527f2cbc5c76381f7fd372e89df8239f87f2e02ed1",
                expected);
    from_digits("2b3c6b8c4f3800e7aef6864025b4ed79bd599117e427c41bd47d93d654b4a51c", invalid);
    CpaceSetting setting = {"oc\vB_responder\vA_initiator", "ADa", "ADb", session_id, sizeof session_id};
    cpace_begin(&a, &setting, "Password");
    cpace_begin(&b, &setting, "Password");
    assert_true(cpace_finish(&a, &setting, true, b.share, key));
    assert_memory_equal(key, expected, sizeof key);
    assert_true(cpace_finish(&b, &setting, false, a.share, key));
    assert_memory_equal(key, expected, sizeof key);
    assert_false(cpace_finish(&a, &setting, true, invalid, key));
    assert_false(cpace_finish(&a, &setting, true, (uint8_t[CPACE_SHARE_BYTES]){0}, key));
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

// Made by the script in docs/host.md, with a backend whose seed is the byte 3 over and over.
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
        cmocka_unit_test(someone_in_the_middle_cannot_borrow_the_proofs),
        cmocka_unit_test(cpace_gives_the_published_key),
        cmocka_unit_test(a_cookie_is_for_one_address_and_a_short_time),
        cmocka_unit_test(a_token_from_another_implementation_is_read_and_written_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
