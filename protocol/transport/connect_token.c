#include "transport/connect_token.h"

#include <sodium.h>

#include "stream.h"

#define PURPOSE "grapnel token"
#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING

// All is in whole bytes, so that a backend in any language can write it.
static void serialize_text(Stream *stream, char *text, size_t length_max) {
    size_t length = stream_u8(stream, (uint8_t)strlen(text));
    if (!stream_require(stream, length <= length_max)) return;
    stream_bytes(stream, text, length);
    stream_require(stream, strlen(text) == length);
}

static void serialize(Stream *stream, ConnectToken *token) {
    stream_require(stream, stream_u8(stream, CONNECT_TOKEN_VERSION) == CONNECT_TOKEN_VERSION);
    token->expires = (int64_t)stream_u64(stream, (uint64_t)token->expires);
    stream_bytes(stream, token->nonce, TOKEN_NONCE_BYTES);
    stream_bytes(stream, token->server_key, KEY_BYTES);
    serialize_text(stream, token->player_id, PLAYER_ID_MAX);
    serialize_text(stream, token->room, ROOM_NAME_MAX);
}

void connect_token_write(const ConnectToken *token, const SigningKey *issuer,
                         char text[CONNECT_TOKEN_MAX + 1]) {
    uint8_t bytes[SIGNED_BYTES_MAX + SIGNATURE_BYTES];
    ConnectToken copy = *token;
    Stream stream = stream_writer(bytes, SIGNED_BYTES_MAX);
    serialize(&stream, &copy);
    size_t size = stream_bytes_used(&stream);
    signature_make(issuer, PURPOSE, bytes, size, bytes + size);
    sodium_bin2base64(text, CONNECT_TOKEN_MAX + 1, bytes, size + SIGNATURE_BYTES, BASE64);
}

bool connect_token_read(const char *text, const uint8_t *issuer_key, ConnectToken *token) {
    uint8_t bytes[SIGNED_BYTES_MAX + SIGNATURE_BYTES];
    size_t size;
    *token = (ConnectToken){0};
    if (sodium_base642bin(bytes, sizeof bytes, text, strlen(text), "=", &size, NULL, BASE64) != 0 ||
        size < SIGNATURE_BYTES)
        return false;
    size -= SIGNATURE_BYTES;
    Stream stream = stream_reader(bytes, size);
    serialize(&stream, token);
    // Bytes left over might be a restriction that this server would ignore.
    return !stream.failed && stream_bytes_used(&stream) == size && token->player_id[0] &&
           (!issuer_key || signature_is_valid(issuer_key, PURPOSE, bytes, size, bytes + size));
}
