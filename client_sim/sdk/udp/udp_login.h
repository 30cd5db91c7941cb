// The client's side of the key exchange.
#pragma once

#include "grapnel.h"
#include "transport/key_exchange.h"
#include "transport/udp_host.h"

typedef enum { LOGIN_AWAITS_ANSWER, LOGIN_AWAITS_PROOF, LOGIN_DONE } LoginStep;

typedef struct {
    char password[PASSWORD_MAX + 1];
    bool has_player_key;
    SigningKey player_key;
    // The only server to talk to: the pinned one, the token's, or else the first that answered and, if
    // there is a password, showed that it has it.
    bool knows_server, server_is_from_token;
    uint8_t server_key[KEY_BYTES];

    LoginStep step; // on the present connection
    Offer offer;
    KeyExchange exchange;
    Cipher cipher;
} UdpLogin;

// Takes out of the options what the exchange proves, so that the hello does not carry it. Returns NULL, or
// what is wrong with them.
const char *udp_login_take_secrets(UdpLogin *login, gn_client_options *options);

void udp_login_begin(UdpLogin *login, UdpPeer *peer);
// Takes the server's next reliable message, opened if it was sealed. False, with why, if it is not trusted.
bool udp_login_continue(UdpLogin *login, UdpHost *host, const UdpEvent *message, uint32_t *refusal);
