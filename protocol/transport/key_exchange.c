#include "transport/key_exchange.h"

#include "stream.h"

#define SERVER_PURPOSE "grapnel server"
#define PLAYER_PURPOSE "grapnel player"

// Where each part begins.
enum { OFFER_VERSION = 2, OFFER_SUITES, OFFER_KEY };

enum { ANSWER_SUITE, ANSWER_KEY, ANSWER_SERVER = 1 + KEY_BYTES, ANSWER_SIGNATURE = 1 + 2 * KEY_BYTES };

enum { LOGIN_HAS_PLAYER_KEY = 1, LOGIN_HAS_PASSWORD = 2 };

typedef struct {
    uint8_t sending[KEY_BYTES], receiving[KEY_BYTES];
} SessionKeys;

static Transcript transcript_of(const uint8_t offer[OFFER_BYTES], const uint8_t answer[ANSWER_BYTES]) {
    uint8_t both[OFFER_BYTES + ANSWER_SIGNATURE];
    memcpy(both, offer, OFFER_BYTES);
    memcpy(both + OFFER_BYTES, answer, ANSWER_SIGNATURE);
    Transcript transcript;
    crypto_generichash(transcript.bytes, KEY_BYTES, both, sizeof both, NULL, 0);
    return transcript;
}

static void bind_to(const Transcript *transcript, const void *secret, size_t size, uint8_t bound[KEY_BYTES]) {
    crypto_generichash(bound, KEY_BYTES, secret, size, transcript->bytes, KEY_BYTES);
}

static void start_cipher(Cipher *cipher, Suite suite, SessionKeys *keys, const Transcript *transcript) {
    SessionKeys bound;
    bind_to(transcript, keys->sending, KEY_BYTES, bound.sending);
    bind_to(transcript, keys->receiving, KEY_BYTES, bound.receiving);
    cipher_init(cipher, suite, bound.sending, bound.receiving);
    sodium_memzero(keys, sizeof *keys);
    sodium_memzero(&bound, sizeof bound);
}

void offer_make(Offer *offer, uint8_t suites) {
    *offer = (Offer){{'G', 'N', KEY_EXCHANGE_VERSION, suites}};
    crypto_kx_keypair(offer->message + OFFER_KEY, offer->secret);
}

bool offer_is_acceptable(const uint8_t *offer, size_t size, CloseReason *refusal) {
    bool ours = size > OFFER_VERSION && offer[0] == 'G' && offer[1] == 'N';
    *refusal =
        ours && offer[OFFER_VERSION] != KEY_EXCHANGE_VERSION ? CLOSE_PROTOCOL_VERSION : CLOSE_BAD_HANDSHAKE;
    return ours && offer[OFFER_VERSION] == KEY_EXCHANGE_VERSION && size == OFFER_BYTES &&
           (offer[OFFER_SUITES] & cipher_suites());
}

bool offer_answer(const uint8_t offer[OFFER_BYTES], const SigningKey *server, uint8_t answer[ANSWER_BYTES],
                  Cipher *cipher, Transcript *transcript) {
    Suite suite =
        offer[OFFER_SUITES] & cipher_suites() & SUITE_AES256_GCM ? SUITE_AES256_GCM : SUITE_CHACHA20_POLY1305;
    uint8_t secret[KEY_BYTES];
    SessionKeys keys;
    answer[ANSWER_SUITE] = (uint8_t)suite;
    crypto_kx_keypair(answer + ANSWER_KEY, secret);
    int failed = crypto_kx_server_session_keys(keys.receiving, keys.sending, answer + ANSWER_KEY, secret,
                                               offer + OFFER_KEY);
    sodium_memzero(secret, sizeof secret);
    if (failed) return false;
    memcpy(answer + ANSWER_SERVER, server->public_key, KEY_BYTES);
    *transcript = transcript_of(offer, answer);
    signature_make(server, SERVER_PURPOSE, transcript->bytes, KEY_BYTES, answer + ANSWER_SIGNATURE);
    start_cipher(cipher, suite, &keys, transcript);
    return true;
}

bool offer_take_answer(Offer *offer, const uint8_t *answer, size_t size, Cipher *cipher,
                       Transcript *transcript, uint8_t server_key[KEY_BYTES]) {
    if (size != ANSWER_BYTES) return false;
    Suite suite = answer[ANSWER_SUITE];
    bool offered = (suite == SUITE_CHACHA20_POLY1305 || suite == SUITE_AES256_GCM) &&
                   (offer->message[OFFER_SUITES] & suite);
    *transcript = transcript_of(offer->message, answer);
    memcpy(server_key, answer + ANSWER_SERVER, KEY_BYTES);
    SessionKeys keys;
    bool agreed = offered &&
                  signature_is_valid(server_key, SERVER_PURPOSE, transcript->bytes, KEY_BYTES,
                                     answer + ANSWER_SIGNATURE) &&
                  crypto_kx_client_session_keys(keys.receiving, keys.sending, offer->message + OFFER_KEY,
                                                offer->secret, answer + ANSWER_KEY) == 0;
    sodium_memzero(offer->secret, sizeof offer->secret);
    if (agreed) start_cipher(cipher, suite, &keys, transcript);
    return agreed;
}

static void serialize_login(Stream *stream, Credentials *credentials, uint8_t signature[SIGNATURE_BYTES]) {
    uint8_t parts = stream_u8(stream, (credentials->has_player_key ? LOGIN_HAS_PLAYER_KEY : 0) |
                                          (credentials->has_password ? LOGIN_HAS_PASSWORD : 0));
    credentials->has_player_key = parts & LOGIN_HAS_PLAYER_KEY;
    credentials->has_password = parts & LOGIN_HAS_PASSWORD;
    if (credentials->has_player_key) {
        stream_bytes(stream, credentials->player_key, KEY_BYTES);
        stream_bytes(stream, signature, SIGNATURE_BYTES);
    }
    if (credentials->has_password) stream_bytes(stream, credentials->password_proof, KEY_BYTES);
}

static Credentials credentials_of(Transcript transcript, const SigningKey *player, const char *password) {
    Credentials credentials = {player != NULL, password[0] != '\0', .transcript = transcript};
    if (player) memcpy(credentials.player_key, player->public_key, KEY_BYTES);
    bind_to(&transcript, password, strlen(password), credentials.password_proof);
    return credentials;
}

size_t login_write(uint8_t login[LOGIN_BYTES_MAX], const Transcript *transcript, const SigningKey *player,
                   const char *password) {
    Credentials credentials = credentials_of(*transcript, player, password);
    uint8_t signature[SIGNATURE_BYTES];
    if (player) signature_make(player, PLAYER_PURPOSE, transcript->bytes, KEY_BYTES, signature);
    Stream stream = stream_writer(login, LOGIN_BYTES_MAX);
    serialize_login(&stream, &credentials, signature);
    return stream_bytes_used(&stream);
}

bool login_read(const uint8_t *login, size_t size, Credentials *credentials) {
    uint8_t signature[SIGNATURE_BYTES] = {0};
    Stream stream = stream_reader(login, size);
    serialize_login(&stream, credentials, signature);
    return !stream.failed && (!credentials->has_player_key ||
                              signature_is_valid(credentials->player_key, PLAYER_PURPOSE,
                                                 credentials->transcript.bytes, KEY_BYTES, signature));
}

Credentials credentials_from_secrets(const uint8_t *player_seed, const char *password) {
    SigningKey player = player_seed ? signing_key_from_seed(player_seed) : (SigningKey){0};
    return credentials_of((Transcript){0}, player_seed ? &player : NULL, password);
}

bool credentials_prove_password(const Credentials *credentials, const char *password) {
    Credentials expected = credentials_of(credentials->transcript, NULL, password);
    return credentials->has_password &&
           sodium_memcmp(expected.password_proof, credentials->password_proof, KEY_BYTES) == 0;
}
