// Connect tokens that the server signs itself, for an operator.
#include <time.h>

#include "front/server.h"

bool server_make_token(const Server *server, const char *player_id, const char *room, int64_t seconds,
                       char text[CONNECT_TOKEN_MAX + 1], Error *error) {
    uint32_t index;
    if (!player_id[0] || strlen(player_id) > PLAYER_ID_MAX)
        return FAIL(error, "a player's id has 1 to %d bytes", PLAYER_ID_MAX);
    if (room[0] && !lobby_find_room(server->lobby, room, &index))
        return FAIL(error, "there is no room \"%s\": they are named 1 to %u", room,
                    server->lobby->shape.rooms);
    ConnectToken token = {time(NULL) + seconds};
    randombytes_buf(token.nonce, sizeof token.nonce);
    memcpy(token.server_key, server->key.public_key, KEY_BYTES);
    snprintf(token.player_id, sizeof token.player_id, "%s", player_id);
    snprintf(token.room, sizeof token.room, "%s", room);
    connect_token_write(&token, &server->key, text);
    return true;
}
