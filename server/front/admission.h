// A caller's way into a room, and a banned player's way out.
#pragma once

#include "front/server.h"

// Judges a caller, and tells the worker. A refused caller who is relayed is left to its relay.
Verdict server_take_call(Server *server, const Caller *caller);
// Once it is on disk, its holder is released to play, or dismissed if it had been spent elsewhere.
void server_spend_ticket(Server *server, const Ticket *ticket);
void server_refund_ticket(Server *server, const Ticket *ticket);
// Dismisses all whom a ban covers, and returns how many.
uint32_t server_remove_banned(Server *server);
// The same, if any server has added a ban since the last call.
void server_follow_bans(Server *server);

// Signed by the server's own key. `room` may be empty.
bool server_make_token(const Server *server, const char *player_id, const char *room, int64_t seconds,
                       char text[CONNECT_TOKEN_MAX + 1], Error *error);
