// Binary messages over a WebSocket, where a message that goes stale is replaced instead of queued.
#pragma once

#include "http/http.h"

enum {
    WEBSOCKET_MESSAGE_BYTES_MAX = 1040,       // from the client
    WEBSOCKET_MESSAGES_PER_SECOND_MAX = 1000, // from the client. It may save up five seconds' worth
    WEBSOCKET_BURST_BYTES_MAX = 128 << 10,    // from the client in a quarter of a second, pings included
    WEBSOCKET_QUEUE_BYTES_MAX = 512 << 10,
    WEBSOCKET_SILENCE_MS_MAX = 10000, // without an answer to a ping
};

typedef struct WebSocket WebSocket;

typedef struct {
    // Returns whether the client has now introduced itself. Until then it can be dropped to make room.
    bool (*on_message)(void *context, const uint8_t *bytes, size_t size);
    // The socket is gone, and its owner did not close it. `code` is the client's, or 0 if it gave none.
    void (*on_closed)(void *context, uint16_t code);
    void *context;
    uint16_t late_code; // closes a socket that has not done so within HTTP_DEADLINE_MS
} WebSocketOwner;

// Answers a request that wants a WebSocket. NULL, with nothing answered, if there is no memory.
WebSocket *websocket_accept(HttpRequest *request, WebSocketOwner owner);
// Sends what is queued and then the code, with as much of the text as fits. The owner hears no more.
void websocket_close(WebSocket *socket, uint16_t code, const char *text);

// False if the queue is full, because the client is not reading.
bool websocket_send(WebSocket *socket, const uint8_t *bytes, size_t size);
// Replaces the last such message, if that one is still waiting.
void websocket_send_latest(WebSocket *socket, const uint8_t *bytes, size_t size);
