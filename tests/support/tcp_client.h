// HTTP and WebSocket by hand on loopback, so that a test can be as slow or as wrong as it likes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// From 127.0.0.`from`. A read gives up after half a minute.
int tcp_open(uint16_t port, uint8_t from);
void tcp_print(int tcp, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Whether the server has hung up, or does so within that time.
bool tcp_is_closed(int tcp, int milliseconds);

// The texts last until the next answer is read.
typedef struct {
    int status; // 0 if the server hung up without one
    const char *head, *body;
    size_t body_size;
} Answer;

// Reads to the end, and closes the socket.
Answer tcp_answer(int tcp);
Answer http_ask(uint16_t port, const char *format, ...) __attribute__((format(printf, 2, 3)));
Answer http_get(uint16_t port, const char *path);

enum {
    FRAME_BINARY = 0x82,
    FRAME_CLOSE = 0x88,
    FRAME_PING = 0x89,
    FRAME_PONG = 0x8a
}; // a frame's first byte

typedef struct {
    uint8_t kind; // 0 if the server hung up
    uint8_t bytes[1 << 16];
    size_t size;
} WebFrame;

// Asks for /play, and fails the test unless it is granted.
int frames_open(uint16_t port);
void frame_send(int tcp, uint8_t kind, const void *bytes, size_t size);
// Answers pings on the way. Unless it may wait, it returns NULL when nothing else has come.
const WebFrame *frame_read(int tcp, bool may_wait);
// Skips to the end, and closes the socket. 0 if the server gave no code.
int frames_close_code(int tcp);
