#include "web/web_player.h"

#include <stdlib.h>

// A CloseReason travels as a close code from CODE_OF_REASONS on.
enum { CODE_NORMAL = 1000, CODE_PAGE_CLOSED = 1001, CODE_OF_REASONS = 4000 };

static_assert((int)RELAY_MESSAGE_BYTES_MAX == (int)WEBSOCKET_MESSAGE_BYTES_MAX,
              "the relay relies on this limit");
static_assert(2 * LEVEL_BYTES_IN_FLIGHT <= WEBSOCKET_QUEUE_BYTES_MAX, "a download must not fill the queue");

typedef struct {
    RelaySocket relayed; // first, so that the relay's pointer is also this one
    Server *server;
    WebSocket *socket; // or else:
    WebTransport *session;
} WebPlayer;

static void close_socket(RelaySocket *relayed, CloseReason reason) {
    WebPlayer *player = (WebPlayer *)relayed;
    uint16_t code = (uint16_t)(CODE_OF_REASONS + reason);
    if (player->socket)
        websocket_close(player->socket, code, close_reason_text(reason));
    else
        webtransport_close(player->session, code);
    free(player);
}

static void send_message(RelaySocket *relayed, Channel channel, const uint8_t *bytes, size_t size) {
    WebPlayer *player = (WebPlayer *)relayed;
    if (channel == CHANNEL_UNRELIABLE && player->socket) {
        websocket_send_latest(player->socket, bytes, size);
    } else if (channel == CHANNEL_UNRELIABLE) {
        webtransport_send_datagram(player->session, bytes, size);
    } else if (!(player->socket ? websocket_send(player->socket, bytes, size)
                                : webtransport_send(player->session, bytes, size))) {
        relay_lose(player->server, relayed, CLOSE_NOT_READING);
        close_socket(relayed, CLOSE_NOT_READING);
    }
}

static bool on_message(void *context, const uint8_t *bytes, size_t size) {
    WebPlayer *player = context;
    return relay_receive(player->server, &player->relayed, bytes, size);
}

static void on_closed(void *context, uint16_t code) {
    WebPlayer *player = context;
    bool left = code == CODE_NORMAL || code == CODE_PAGE_CLOSED || code == CODE_OF_REASONS + CLOSE_LEFT;
    relay_lose(player->server, &player->relayed, left ? CLOSE_LEFT : CLOSE_LOST);
    free(player);
}

static WebPlayer *player_create(Server *server, RelayOrigin origin) {
    WebPlayer *player = malloc(sizeof *player);
    if (player) *player = (WebPlayer){{send_message, close_socket, origin}, server};
    return player;
}

static WebSocketOwner as_owner(WebPlayer *player) {
    return (WebSocketOwner){on_message, on_closed, player, CODE_OF_REASONS + CLOSE_TOO_SLOW};
}

bool web_player_accept_socket(Server *server, HttpRequest *request, RelayOrigin origin) {
    WebPlayer *player = player_create(server, origin);
    if (player && (player->socket = websocket_accept(request, as_owner(player)))) return true;
    free(player);
    return false;
}

void web_player_accept_session(Server *server, WebTransport *session, RelayOrigin origin) {
    WebPlayer *player = player_create(server, origin);
    if (player) webtransport_accept(player->session = session, as_owner(player));
}
