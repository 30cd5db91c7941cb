#include "udp_login.h"

#include <string.h>

#include "transport/connect_token.h"

const char *udp_login_take_secrets(UdpLogin *login, gn_client_options *options) {
    if (sodium_init() < 0) return "libsodium cannot start";
    const char *password = options->password ? options->password : "";
    if (strlen(password) > PASSWORD_MAX) return "a password has at most 127 bytes";
    memcpy(login->password, password, strlen(password) + 1);
    login->has_player_key = options->player_key != NULL;
    if (options->player_key) login->player_key = signing_key_from_seed(options->player_key);
    options->password = NULL;
    options->player_key = NULL;

    ConnectToken token;
    if (options->server_key && options->server_key[0]) {
        login->knows_server = key_from_text(options->server_key, login->server_key);
        if (!login->knows_server) return "a server's key is 64 hexadecimal digits";
    } else if (options->token && connect_token_read(options->token, NULL, &token)) {
        login->knows_server = login->server_is_from_token = true;
        memcpy(login->server_key, token.server_key, KEY_BYTES);
    }
    return NULL;
}

void udp_login_begin(UdpLogin *login, UdpPeer *peer) {
    offer_make(&login->offer, cipher_suites(), login->password);
    udp_send(peer, NULL, CHANNEL_RELIABLE, login->offer.message, OFFER_BYTES);
}

static bool take_answer(UdpLogin *login, UdpHost *host, const UdpEvent *answer, uint32_t *refusal) {
    uint8_t server_key[KEY_BYTES], message[LOGIN_BYTES_MAX];
    *refusal = CLOSE_BAD_HANDSHAKE;
    if (!offer_take_answer(&login->offer, answer->bytes, answer->size, &login->cipher, &login->exchange,
                           server_key))
        return false;
    udp_seal(host, answer->peer);
    login->step = LOGIN_AWAITS_PROOF;
    *refusal = login->server_is_from_token ? CLOSE_TOKEN_FOR_ANOTHER_SERVER : GN_CLOSE_WRONG_SERVER_KEY;
    if (login->knows_server && memcmp(server_key, login->server_key, KEY_BYTES) != 0) return false;
    bool wants_proof = login->password[0] && !login->knows_server;
    *refusal = GN_CLOSE_SERVER_LACKS_PASSWORD;
    if (wants_proof && !login->exchange.has_password) return false;

    memcpy(login->server_key, server_key, KEY_BYTES);
    size_t size = login_write(message, &login->exchange, login->has_player_key ? &login->player_key : NULL,
                              wants_proof);
    udp_send(answer->peer, &login->cipher, CHANNEL_RELIABLE, message, size);
    if (!wants_proof) login->step = LOGIN_DONE;
    return true;
}

static bool take_proof(UdpLogin *login, const UdpEvent *proof, uint32_t *refusal) {
    *refusal = GN_CLOSE_SERVER_LACKS_PASSWORD;
    if (proof->size != KEY_BYTES || sodium_memcmp(proof->bytes, login->exchange.server_proof, KEY_BYTES) != 0)
        return false;
    login->step = LOGIN_DONE;
    return true;
}

bool udp_login_continue(UdpLogin *login, UdpHost *host, const UdpEvent *message, uint32_t *refusal) {
    bool trusted = login->step == LOGIN_AWAITS_ANSWER ? take_answer(login, host, message, refusal)
                                                      : take_proof(login, message, refusal);
    login->knows_server |= login->step == LOGIN_DONE;
    return trusted;
}
