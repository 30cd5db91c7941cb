#include "transport/key_exchange.h"

#include "stream.h"

#define SERVER_PURPOSE "grapnel server"
#define PLAYER_PURPOSE "grapnel player"

// Where each part begins.
enum { OFFER_VERSION = 2, OFFER_SUITES, OFFER_KEY, OFFER_SHARE = OFFER_KEY + KEY_BYTES };

enum {
    ANSWER_SUITE,
    ANSWER_KEY,
    ANSWER_SERVER = ANSWER_KEY + KEY_BYTES,
    ANSWER_SHARE = ANSWER_SERVER + KEY_BYTES,
    ANSWER_SIGNATURE = ANSWER_SHARE + CPACE_SHARE_BYTES,
};

enum { LOGIN_HAS_PLAYER_KEY = 1, LOGIN_HAS_PASSWORD = 2, LOGIN_WANTS_PROOF = 4 };

_Static_assert((int)PASSWORD_MAX <= (int)CPACE_PART_BYTES_MAX, "CPace takes a password whole");

typedef struct {
    uint8_t sending[KEY_BYTES], receiving[KEY_BYTES];
} SessionKeys;

static KeyExchange exchange_of(const uint8_t offer[OFFER_BYTES], const uint8_t answer[ANSWER_BYTES]) {
    uint8_t both[OFFER_BYTES + ANSWER_SIGNATURE];
    memcpy(both, offer, OFFER_BYTES);
    memcpy(both + OFFER_BYTES, answer, ANSWER_SIGNATURE);
    KeyExchange exchange = {.has_password = !sodium_is_zero(offer + OFFER_SHARE, CPACE_SHARE_BYTES) &&
                                            !sodium_is_zero(answer + ANSWER_SHARE, CPACE_SHARE_BYTES)};
    crypto_generichash(exchange.transcript, KEY_BYTES, both, sizeof both, NULL, 0);
    return exchange;
}

static void bind_to(const KeyExchange *exchange, const uint8_t secret[KEY_BYTES], uint8_t bound[KEY_BYTES]) {
    crypto_generichash(bound, KEY_BYTES, secret, KEY_BYTES, exchange->transcript, KEY_BYTES);
}

static void start_cipher(Cipher *cipher, Suite suite, SessionKeys *keys, const KeyExchange *exchange) {
    SessionKeys bound;
    bind_to(exchange, keys->sending, bound.sending);
    bind_to(exchange, keys->receiving, bound.receiving);
    cipher_init(cipher, suite, bound.sending, bound.receiving);
    sodium_memzero(keys, sizeof *keys);
    sodium_memzero(&bound, sizeof bound);
}

// The client's fresh key is what makes each session's generator its own.
static CpaceSetting setting_of(const uint8_t offer[OFFER_BYTES]) {
    return (CpaceSetting){"grapnel", "player", "server", offer + OFFER_KEY, KEY_BYTES};
}

static void share_password(Cpace *own, const uint8_t offer[OFFER_BYTES], const char *password,
                           uint8_t *share) {
    CpaceSetting setting = setting_of(offer);
    crypto_core_ristretto255_scalar_random(own->secret);
    cpace_begin(own, &setting, password);
    memcpy(share, own->share, CPACE_SHARE_BYTES);
}

// Each proof comes from half of CPace's key. Being tied to the transcript, it fails if anyone stands between.
static bool make_proofs(Cpace *own, bool is_client, const uint8_t offer[OFFER_BYTES],
                        const uint8_t answer[ANSWER_BYTES], KeyExchange *exchange) {
    if (!exchange->has_password) return true;
    CpaceSetting setting = setting_of(offer);
    uint8_t key[CPACE_KEY_BYTES] = {0};
    bool agreed =
        cpace_finish(own, &setting, is_client, is_client ? answer + ANSWER_SHARE : offer + OFFER_SHARE, key);
    bind_to(exchange, key, exchange->player_proof);
    bind_to(exchange, key + KEY_BYTES, exchange->server_proof);
    sodium_memzero(key, sizeof key);
    sodium_memzero(own, sizeof *own);
    return agreed;
}

void offer_make(Offer *offer, uint8_t suites, const char *password) {
    *offer = (Offer){{'G', 'N', PROTOCOL_VERSION, suites}};
    crypto_kx_keypair(offer->message + OFFER_KEY, offer->secret);
    if (*password) share_password(&offer->cpace, offer->message, password, offer->message + OFFER_SHARE);
}

bool is_offer(const uint8_t *bytes, size_t size) {
    return size > OFFER_VERSION && bytes[0] == 'G' && bytes[1] == 'N';
}

bool offer_is_acceptable(const uint8_t *offer, size_t size, CloseReason *refusal) {
    bool ours = is_offer(offer, size);
    *refusal =
        ours && offer[OFFER_VERSION] != PROTOCOL_VERSION ? CLOSE_PROTOCOL_VERSION : CLOSE_BAD_HANDSHAKE;
    return ours && offer[OFFER_VERSION] == PROTOCOL_VERSION && size == OFFER_BYTES &&
           (offer[OFFER_SUITES] & cipher_suites());
}

bool offer_answer(const uint8_t offer[OFFER_BYTES], const SigningKey *server, const char *password,
                  uint8_t answer[ANSWER_BYTES], Cipher *cipher, KeyExchange *exchange) {
    Suite suite =
        offer[OFFER_SUITES] & cipher_suites() & SUITE_AES256_GCM ? SUITE_AES256_GCM : SUITE_CHACHA20_POLY1305;
    uint8_t secret[KEY_BYTES];
    SessionKeys keys;
    Cpace cpace;
    memset(answer, 0, ANSWER_BYTES);
    answer[ANSWER_SUITE] = (uint8_t)suite;
    crypto_kx_keypair(answer + ANSWER_KEY, secret);
    int failed = crypto_kx_server_session_keys(keys.receiving, keys.sending, answer + ANSWER_KEY, secret,
                                               offer + OFFER_KEY);
    sodium_memzero(secret, sizeof secret);
    if (failed) return false;
    memcpy(answer + ANSWER_SERVER, server->public_key, KEY_BYTES);
    if (*password && !sodium_is_zero(offer + OFFER_SHARE, CPACE_SHARE_BYTES))
        share_password(&cpace, offer, password, answer + ANSWER_SHARE);
    *exchange = exchange_of(offer, answer);
    signature_make(server, SERVER_PURPOSE, exchange->transcript, KEY_BYTES, answer + ANSWER_SIGNATURE);
    start_cipher(cipher, suite, &keys, exchange);
    return make_proofs(&cpace, false, offer, answer, exchange);
}

bool offer_take_answer(Offer *offer, const uint8_t *answer, size_t size, Cipher *cipher,
                       KeyExchange *exchange, uint8_t server_key[KEY_BYTES]) {
    if (size != ANSWER_BYTES) return false;
    Suite suite = answer[ANSWER_SUITE];
    bool offered = (suite == SUITE_CHACHA20_POLY1305 || suite == SUITE_AES256_GCM) &&
                   (offer->message[OFFER_SUITES] & suite);
    *exchange = exchange_of(offer->message, answer);
    memcpy(server_key, answer + ANSWER_SERVER, KEY_BYTES);
    SessionKeys keys;
    bool agreed = offered &&
                  signature_is_valid(server_key, SERVER_PURPOSE, exchange->transcript, KEY_BYTES,
                                     answer + ANSWER_SIGNATURE) &&
                  make_proofs(&offer->cpace, true, offer->message, answer, exchange) &&
                  crypto_kx_client_session_keys(keys.receiving, keys.sending, offer->message + OFFER_KEY,
                                                offer->secret, answer + ANSWER_KEY) == 0;
    sodium_memzero(offer->secret, sizeof offer->secret);
    sodium_memzero(&offer->cpace, sizeof offer->cpace);
    if (agreed) start_cipher(cipher, suite, &keys, exchange);
    return agreed;
}

typedef struct {
    Credentials claimed;
    uint8_t signature[SIGNATURE_BYTES], proof[KEY_BYTES];
} Login;

static void serialize_login(Stream *stream, Login *login) {
    Credentials *claimed = &login->claimed;
    uint8_t parts = stream_u8(stream, (claimed->has_player_key ? LOGIN_HAS_PLAYER_KEY : 0) |
                                          (claimed->has_password ? LOGIN_HAS_PASSWORD : 0) |
                                          (claimed->wants_proof ? LOGIN_WANTS_PROOF : 0));
    claimed->has_player_key = parts & LOGIN_HAS_PLAYER_KEY;
    claimed->has_password = parts & LOGIN_HAS_PASSWORD;
    claimed->wants_proof = parts & LOGIN_WANTS_PROOF;
    if (claimed->has_player_key) {
        stream_bytes(stream, claimed->player_key, KEY_BYTES);
        stream_bytes(stream, login->signature, SIGNATURE_BYTES);
    }
    if (claimed->has_password) stream_bytes(stream, login->proof, KEY_BYTES);
}

size_t login_write(uint8_t bytes[LOGIN_BYTES_MAX], const KeyExchange *exchange, const SigningKey *player,
                   bool wants_proof) {
    Login login = {{player != NULL, exchange->has_password, .wants_proof = wants_proof}};
    memcpy(login.proof, exchange->player_proof, KEY_BYTES);
    if (player) {
        memcpy(login.claimed.player_key, player->public_key, KEY_BYTES);
        signature_make(player, PLAYER_PURPOSE, exchange->transcript, KEY_BYTES, login.signature);
    }
    Stream stream = stream_writer(bytes, LOGIN_BYTES_MAX);
    serialize_login(&stream, &login);
    return stream_bytes_used(&stream);
}

bool login_read(const uint8_t *bytes, size_t size, const KeyExchange *exchange, Credentials *credentials) {
    Login login = {0};
    Stream stream = stream_reader(bytes, size);
    serialize_login(&stream, &login);
    *credentials = login.claimed;
    credentials->knows_password = exchange->has_password && credentials->has_password &&
                                  sodium_memcmp(login.proof, exchange->player_proof, KEY_BYTES) == 0;
    return !stream.failed && (!credentials->has_player_key ||
                              signature_is_valid(credentials->player_key, PLAYER_PURPOSE,
                                                 exchange->transcript, KEY_BYTES, login.signature));
}

Credentials credentials_from_secrets(const uint8_t *player_seed, const char *password,
                                     const char *server_password) {
    // Hashes, so that the time taken tells nothing of either's length.
    uint8_t given[KEY_BYTES], wanted[KEY_BYTES];
    crypto_generichash(given, KEY_BYTES, (const uint8_t *)password, strlen(password), NULL, 0);
    crypto_generichash(wanted, KEY_BYTES, (const uint8_t *)server_password, strlen(server_password), NULL, 0);
    Credentials credentials = {player_seed != NULL, *password != '\0',
                               *password && sodium_memcmp(given, wanted, KEY_BYTES) == 0};
    if (!player_seed) return credentials;
    SigningKey player = signing_key_from_seed(player_seed);
    memcpy(credentials.player_key, player.public_key, KEY_BYTES);
    return credentials;
}
