// The three reliable messages that come before the hello on UDP:
//
//     offer  ->  answer  ->  login, which is sealed like all that follows
//
// Both ends bring a fresh X25519 key, so traffic stays secret even if the server's lasting key is stolen
// later. The server signs the exchange. The login's proofs are tied to it, and so are of no use elsewhere.
#pragma once

#include "transport/cipher.h"
#include "transport/signing_key.h"

enum {
    KEY_EXCHANGE_VERSION = 1,
    OFFER_BYTES = 4 + KEY_BYTES,
    ANSWER_BYTES = 1 + 2 * KEY_BYTES + SIGNATURE_BYTES,
    LOGIN_BYTES_MAX = 1 + 2 * KEY_BYTES + SIGNATURE_BYTES,
};

// A hash of the offer and the answer, which names one connection.
typedef struct {
    uint8_t bytes[KEY_BYTES];
} Transcript;

typedef struct {
    uint8_t message[OFFER_BYTES];
    uint8_t secret[KEY_BYTES];
} Offer;

// What a login has shown.
typedef struct {
    bool has_player_key, has_password;
    uint8_t player_key[KEY_BYTES]; // the public half
    uint8_t password_proof[KEY_BYTES];
    Transcript transcript;
} Credentials;

// The client's side. Taking the answer wipes the offer's secret, and fails unless `server_key` signed it.
void offer_make(Offer *offer, uint8_t suites);
bool offer_take_answer(Offer *offer, const uint8_t *answer, size_t size, Cipher *cipher,
                       Transcript *transcript, uint8_t server_key[KEY_BYTES]);
// `player` may be NULL, and `password` empty. Returns the size.
size_t login_write(uint8_t login[LOGIN_BYTES_MAX], const Transcript *transcript, const SigningKey *player,
                   const char *password);

// The server's side. Checking an offer is cheap, and answering it is not.
bool offer_is_acceptable(const uint8_t *offer, size_t size, CloseReason *refusal);
bool offer_answer(const uint8_t offer[OFFER_BYTES], const SigningKey *server, uint8_t answer[ANSWER_BYTES],
                  Cipher *cipher, Transcript *transcript);
// `credentials` holds the transcript already.
bool login_read(const uint8_t *login, size_t size, Credentials *credentials);

// For a transport that carries the secrets themselves. `player_seed` may be NULL, and `password` empty.
Credentials credentials_from_secrets(const uint8_t *player_seed, const char *password);
bool credentials_prove_password(const Credentials *credentials, const char *password);
