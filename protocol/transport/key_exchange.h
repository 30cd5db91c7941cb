// The reliable messages that come before the hello:
//
//     offer  ->  answer  ->  login, which is sealed like all that follows  ->  (the server's proof)
//
// Both ends bring a fresh X25519 key, so traffic stays secret even if the server's lasting key is stolen
// later. The server signs the exchange. The login's proofs are tied to it, and so are of no use elsewhere.
//
// A password goes through CPace beside that. The client proves it first, so that the server can count and
// limit guesses. A client that has no key to know the server by then waits for the server's proof.
#pragma once

#include "transport/cipher.h"
#include "transport/cpace.h"
#include "transport/signing_key.h"

enum {
    OFFER_BYTES = 4 + KEY_BYTES + CPACE_SHARE_BYTES,
    ANSWER_BYTES = 1 + 2 * KEY_BYTES + CPACE_SHARE_BYTES + SIGNATURE_BYTES,
    LOGIN_BYTES_MAX = 1 + 2 * KEY_BYTES + SIGNATURE_BYTES,
};

// What an offer and its answer leave with each end, besides a cipher.
typedef struct {
    uint8_t transcript[KEY_BYTES]; // a hash of both, which names one connection
    bool has_password;             // each end has one. The proofs agree only if it is the same
    uint8_t player_proof[KEY_BYTES], server_proof[KEY_BYTES];
} KeyExchange;

typedef struct {
    uint8_t message[OFFER_BYTES];
    uint8_t secret[KEY_BYTES];
    Cpace cpace;
} Offer;

// What a login has shown.
typedef struct {
    bool has_player_key, has_password;
    bool knows_password; // its password is the server's
    bool wants_proof;
    uint8_t player_key[KEY_BYTES]; // the public half
} Credentials;

// The client's side. A password may be empty, for none. Taking the answer wipes the offer's secrets, and
// fails unless `server_key` signed it.
void offer_make(Offer *offer, uint8_t suites, const char *password);
bool offer_take_answer(Offer *offer, const uint8_t *answer, size_t size, Cipher *cipher,
                       KeyExchange *exchange, uint8_t server_key[KEY_BYTES]);
// `player` may be NULL. Returns the size.
size_t login_write(uint8_t bytes[LOGIN_BYTES_MAX], const KeyExchange *exchange, const SigningKey *player,
                   bool wants_proof);

// The server's side. Checking an offer is cheap, and answering it is not.
bool is_offer(const uint8_t *bytes, size_t size);
bool offer_is_acceptable(const uint8_t *offer, size_t size, CloseReason *refusal);
bool offer_answer(const uint8_t offer[OFFER_BYTES], const SigningKey *server, const char *password,
                  uint8_t answer[ANSWER_BYTES], Cipher *cipher, KeyExchange *exchange);
bool login_read(const uint8_t *bytes, size_t size, const KeyExchange *exchange, Credentials *credentials);

// For a transport that carries the secrets themselves. `player_seed` may be NULL, and either password empty.
Credentials credentials_from_secrets(const uint8_t *player_seed, const char *password,
                                     const char *server_password);
