// One WebSocket, joined to the relay that carries its messages to a room and back.
#pragma once

#include "front/relay.h"
#include "http/http.h"

// Answers the request, unless it is out of memory. The player frees itself when either side closes.
bool web_player_accept(Server *server, HttpRequest *request, RelayOrigin origin);
