// All that a stranger may send before a room has them, and all that a client takes from a server it does not
// trust yet. The first byte picks the message.
#include <assert.h>
#include <stdlib.h>

#include "a2s.h"
#include "fuzz/targets.h"
#include "handshake.h"
#include "transport/connect_token.h"
#include "transport/key_exchange.h"

enum { PART_OFFER, PART_ANSWER, PART_LOGIN, PART_SEALED, PART_HELLO, PART_QUERY, PART_INFO, PARTS };

static const uint8_t KEY[KEY_BYTES] = {1};

// The same on every run, so that a seed's signature holds.
static Offer fixed_offer(void) {
    Offer offer = {{'G', 'N', PROTOCOL_VERSION, SUITE_CHACHA20_POLY1305}, {1}};
    crypto_scalarmult_base(offer.message + 4, offer.secret);
    offer.cpace.secret[0] = 1;
    assert(crypto_scalarmult_ristretto255_base(offer.message + 4 + KEY_BYTES, offer.cpace.secret) == 0);
    return offer;
}

static bool take_sealed(uint8_t *bytes, size_t size) {
    Cipher cipher;
    cipher_init(&cipher, SUITE_CHACHA20_POLY1305, KEY, KEY);
    uint8_t *again = tight_copy(bytes, size);
    size_t opened_size = size;
    bool opened = cipher_open(&cipher, CHANNEL_UNRELIABLE, bytes, &opened_size) != NULL;
    assert(!cipher_open(&cipher, CHANNEL_UNRELIABLE, again, &size));
    free(again);
    return opened;
}

static bool take_hello(const uint8_t *bytes, size_t size) {
    Hello hello;
    ConnectToken token;
    if (!hello_read(&hello, bytes, size, &(CloseReason){0})) return false;
    assert(strlen(hello.room) <= ROOM_NAME_MAX && strlen(hello.password) <= PASSWORD_MAX);
    if (!connect_token_read(hello.token, NULL, &token)) return false;
    assert(strlen(token.player_id) <= PLAYER_ID_MAX && strlen(token.room) <= ROOM_NAME_MAX);
    return true;
}

static bool take_query(uint32_t part, const uint8_t *bytes, size_t size) {
    Stream stream = stream_reader(bytes, size);
    A2sInfo info = {0};
    if (part == PART_INFO)
        a2s_info_serialize(&stream, &info);
    else
        a2s_request_serialize(&stream, &(A2sRequest){0});
    assert(stream.failed || size >= A2S_CHALLENGE_BYTES); // or the challenge would amplify
    assert(strlen(info.name) <= A2S_TEXT_MAX);
    return !stream.failed;
}

static bool take(uint32_t part, uint8_t *bytes, size_t size) {
    Cipher cipher;
    Credentials credentials = {0};
    KeyExchange exchange = {.has_password = true};
    uint8_t answer[ANSWER_BYTES];
    if (part == PART_OFFER) {
        SigningKey key = signing_key_from_seed(KEY);
        return offer_is_acceptable(bytes, size, &(CloseReason){0}) &&
               offer_answer(bytes, &key, "sesame", answer, &cipher, &exchange);
    }
    if (part == PART_ANSWER) {
        Offer offer = fixed_offer();
        return offer_take_answer(&offer, bytes, size, &cipher, &exchange, answer);
    }
    if (part == PART_LOGIN) return login_read(bytes, size, &exchange, &credentials);
    if (part == PART_SEALED) return take_sealed(bytes, size);
    return part == PART_HELLO ? take_hello(bytes, size) : take_query(part, bytes, size);
}

static bool run(const uint8_t *bytes, size_t size) {
    if (size < 2 || sodium_init() < 0) return false;
    uint8_t *message = tight_copy(bytes + 1, size - 1);
    bool taken = take(bytes[0] % PARTS, message, size - 1);
    free(message);
    return taken;
}

static void deliver(SeedSink sink, uint8_t part, const uint8_t *message, size_t size) {
    uint8_t seed[1 + A2S_BYTES_MAX] = {part};
    memcpy(seed + 1, message, size);
    sink.take(sink.context, seed, 1 + size);
}

static void make_seeds(SeedSink sink) {
    if (sodium_init() < 0) abort();
    SigningKey key = signing_key_from_seed(KEY);
    Offer offer = fixed_offer();
    Cipher cipher;
    uint8_t bytes[A2S_BYTES_MAX];
    deliver(sink, PART_OFFER, offer.message, OFFER_BYTES);
    offer_answer(offer.message, &key, "sesame", bytes, &cipher, &(KeyExchange){0});
    deliver(sink, PART_ANSWER, bytes, ANSWER_BYTES);
    deliver(sink, PART_LOGIN, bytes, login_write(bytes, &(KeyExchange){.has_password = true}, &key, true));
    cipher_init(&cipher, SUITE_CHACHA20_POLY1305, KEY, KEY);
    cipher_seal(&cipher, CHANNEL_UNRELIABLE, KEY, KEY_BYTES, bytes);
    deliver(sink, PART_SEALED, bytes, KEY_BYTES + CIPHER_OVERHEAD_MAX);

    Hello hello = {PROTOCOL_VERSION, 1, "name", .room = "1", .password = "sesame", .has_player_key = true};
    connect_token_write(&(ConnectToken){1, .player_id = "account-1", .room = "1"}, &key, hello.token);
    Stream stream = stream_writer(bytes, sizeof bytes);
    hello_serialize(&stream, &hello);
    deliver(sink, PART_HELLO, bytes, stream_bytes_used(&stream));
    stream = stream_writer(bytes, sizeof bytes);
    a2s_request_serialize(&stream, &(A2sRequest){A2S_INFO, 1});
    deliver(sink, PART_QUERY, bytes, stream_bytes_used(&stream));
    stream = stream_writer(bytes, sizeof bytes);
    a2s_info_serialize(&stream, &(A2sInfo){"name", "city", "1", 3, 64});
    deliver(sink, PART_INFO, bytes, stream_bytes_used(&stream));
}

const FuzzTarget HANDSHAKE_TARGET = {"handshake", run, make_seeds};
