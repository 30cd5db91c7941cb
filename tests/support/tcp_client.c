#include "support/tcp_client.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"

enum { PATIENCE_SECONDS = 30, ANSWER_BYTES_MAX = 32 << 20 };

int tcp_open(uint16_t port, uint8_t from) {
    int tcp = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in own = {AF_INET, 0, {htonl(INADDR_LOOPBACK - 1 + from)}};
    struct sockaddr_in server = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    setsockopt(tcp, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_SECONDS}, sizeof(struct timeval));
    setsockopt(tcp, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    assert_int_equal(bind(tcp, (struct sockaddr *)&own, sizeof own), 0);
    assert_int_equal(connect(tcp, (struct sockaddr *)&server, sizeof server), 0);
    return tcp;
}

static void print_list(int tcp, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

static void print_list(int tcp, const char *format, va_list arguments) {
    char *text;
    int size = vasprintf(&text, format, arguments);
    assert_true(size >= 0);
    send(tcp, text, (size_t)size, MSG_NOSIGNAL);
    free(text);
}

void tcp_print(int tcp, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_list(tcp, format, arguments);
    va_end(arguments);
}

bool tcp_is_closed(int tcp, int milliseconds) {
    return poll(&(struct pollfd){tcp, POLLRDHUP}, 1, milliseconds) == 1;
}

Answer tcp_answer(int tcp) {
    static char text[ANSWER_BYTES_MAX];
    size_t size = 0;
    for (ssize_t got; (got = recv(tcp, text + size, sizeof text - 1 - size, 0)) > 0;)
        size += (size_t)got;
    text[size] = '\0';
    assert_true(tcp_is_closed(tcp, 0));
    close(tcp);
    char *gap = strstr(text, "\r\n\r\n");
    if (!gap) return (Answer){0, "", ""};
    gap[2] = '\0';
    return (Answer){(int)strtol(text + strlen("HTTP/1.1"), NULL, 10), text, gap + 4,
                    (size_t)(text + size - gap - 4)};
}

Answer http_ask(uint16_t port, const char *format, ...) {
    int tcp = tcp_open(port, 1);
    va_list arguments;
    va_start(arguments, format);
    print_list(tcp, format, arguments);
    va_end(arguments);
    return tcp_answer(tcp);
}

Answer http_get(uint16_t port, const char *path) {
    return http_ask(port, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path);
}

int frames_open(uint16_t port) {
    int tcp = tcp_open(port, 1);
    tcp_print(tcp, "GET /play HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                   "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAECAwQFBgcICQoLDA0ODw==\r\n\r\n");
    char head[1024] = "";
    for (size_t size = 0; size < sizeof head - 1 && !strstr(head, "\r\n\r\n"); size++)
        assert_int_equal(recv(tcp, head + size, 1, 0), 1);
    assert_contains(head, "HTTP/1.1 101");
    return tcp;
}

void frame_send(int tcp, uint8_t kind, const void *bytes, size_t size) {
    uint8_t frame[4096] = {kind, (uint8_t)(0x80 | (size < 126 ? size : 126)), (uint8_t)(size >> 8),
                           (uint8_t)size};
    size_t mask_at = size < 126 ? 2 : 4;
    assert_true(mask_at + 4 + size <= sizeof frame);
    memset(frame + mask_at, 0x5a, 4);
    for (size_t i = 0; i < size; i++)
        frame[mask_at + 4 + i] = ((const uint8_t *)bytes)[i] ^ 0x5a;
    send(tcp, frame, mask_at + 4 + size, MSG_NOSIGNAL);
}

static bool read_exactly(int tcp, void *bytes, size_t size) {
    return size == 0 || recv(tcp, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

const WebFrame *frame_read(int tcp, bool may_wait) {
    static WebFrame frame;
    do {
        if (!may_wait && poll(&(struct pollfd){tcp, POLLIN}, 1, 0) == 0) return NULL;
        uint8_t head[4] = {0};
        bool whole = read_exactly(tcp, head, 2) && (head[1] < 126 || read_exactly(tcp, head + 2, 2));
        frame.size = head[1] < 126 ? head[1] : (size_t)(head[2] << 8 | head[3]);
        frame.kind = whole && read_exactly(tcp, frame.bytes, frame.size) ? head[0] : 0;
        if (frame.kind == FRAME_PING) frame_send(tcp, FRAME_PONG, frame.bytes, frame.size);
    } while (frame.kind == FRAME_PING);
    return &frame;
}

int frames_close_code(int tcp) {
    const WebFrame *frame = frame_read(tcp, true);
    while (frame->kind && frame->kind != FRAME_CLOSE)
        frame = frame_read(tcp, true);
    assert_true(frame->kind || tcp_is_closed(tcp, 0));
    close(tcp);
    return frame->kind && frame->size >= 2 ? frame->bytes[0] << 8 | frame->bytes[1] : 0;
}
