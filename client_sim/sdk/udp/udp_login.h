// The client's side of the key exchange.
#pragma once

#include "grapnel.h"
#include "transport/key_exchange.h"
#include "transport/udp_host.h"

typedef struct {
    char password[PASSWORD_MAX + 1];
    bool has_player_key;
    SigningKey player_key;
    // The only server to talk to: the pinned one, the token's, or else the first that answered.
    bool knows_server, server_is_from_token;
    uint8_t server_key[KEY_BYTES];

    bool secure; // on the present connection
    Offer offer;
    Cipher cipher;
} UdpLogin;

// Takes out of the options what the exchange proves, so that the hello does not carry it. Returns NULL, or
// what is wrong with them.
const char *udp_login_take_secrets(UdpLogin *login, gn_client_options *options);

void udp_login_begin(UdpLogin *login, UdpPeer *peer);
// Takes the server's answer, and sends the login. `out` gets the server's key, or why it is not trusted.
bool udp_login_finish(UdpLogin *login, const UdpEvent *answer, gn_transport_event *out);
