// Lets a page play over WebTransport.
//
// The page first posts to the web port, and so passes all that guards a WebSocket, a proxy's own checks
// included. The answer has the certificate's hash, and a ticket without which the UDP port opens no session.
#pragma once

#include "access/rate_table.h"
#include "front/server.h"
#include "quic/webtransport.h"

typedef struct {
    Server *server;
    WebTransportServer *port; // NULL if it could not be had
    uint16_t number;
    uint8_t ticket_key[crypto_auth_KEYBYTES];
    RateTable handshakes;
} WebTransportRoute;

// With the limits of the TCP port that has this number. Pages do without it, so a failure is only logged.
void webtransport_route_open(WebTransportRoute *route, Server *server, const HttpOptions *tcp,
                             uint16_t number);
// Answers that post, from a page whose origin is allowed. The answer is empty if there is nothing to try.
void webtransport_route_offer(WebTransportRoute *route, HttpRequest *request, uint32_t visitor);
