// A backend's signed word that one player may join one server, once. docs/host.md gives the format.
#pragma once

#include "transport/signing_key.h"

enum { CONNECT_TOKEN_VERSION = 1, TOKEN_NONCE_BYTES = 16 };

typedef struct {
    int64_t expires; // in Unix seconds
    uint8_t nonce[TOKEN_NONCE_BYTES];
    uint8_t server_key[KEY_BYTES];
    char player_id[PLAYER_ID_MAX + 1];
    char room[ROOM_NAME_MAX + 1]; // empty for any
} ConnectToken;

void connect_token_write(const ConnectToken *token, const SigningKey *issuer,
                         char text[CONNECT_TOKEN_MAX + 1]);

// False if it is malformed, or if `issuer_key` is not NULL and did not sign it.
bool connect_token_read(const char *text, const uint8_t *issuer_key, ConnectToken *token);
