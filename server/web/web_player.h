// One WebSocket or WebTransport session, joined to the relay that carries its messages to a room and back.
#pragma once

#include "front/relay.h"
#include "quic/webtransport.h"

// Each accepts it, unless it is out of memory. The player frees itself when either side closes.
bool web_player_accept_socket(Server *server, HttpRequest *request, RelayOrigin origin);
void web_player_accept_session(Server *server, WebTransport *session, RelayOrigin origin);
