// All that a stranger may send to a TCP port, over a real socket: a request, or the frames of a WebSocket.
#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "access/visitor.h"
#include "fuzz/targets.h"
#include "http/pages.h"
#include "http/websocket.h"

enum { INPUT_BYTES_MAX = 1 << 15, TURNS = 6, CODE_LATE = 4000 };

static const char UPGRADE[] =
    "GET /play HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

static struct {
    uv_loop_t loop;
    HttpServer *http;
    VisitorRules rules;
    Pages pages;
    unsigned requests, messages;
} served;

static bool echo_message(void *socket, const uint8_t *bytes, size_t size) {
    assert(size <= WEBSOCKET_MESSAGE_BYTES_MAX);
    served.messages++;
    return websocket_send(*(WebSocket **)socket, bytes, size);
}

static void forget_socket(void *socket, uint16_t code) {
    (void)code;
    free(socket);
}

static void echo_body(void *context, HttpRequest *request) {
    (void)context;
    http_reply_error(request, 400, "%s", http_body(request)->data);
}

static void route(void *context, HttpRequest *request) {
    (void)context;
    const HttpHead *head = http_head(request);
    Visitor visitor;
    served.requests++;
    if (!visitor_identify(&served.rules, head->peer, head->forwarded_for, &visitor) ||
        !visitor_origin_is_allowed(&served.rules, head->origin, head->host) ||
        !(host_is_local(head->host, "own") || visitor_host_is_named(&served.rules, head->host))) {
        http_reply_error(request, 403, "%s %s", head->origin, head->query);
    } else if (head->wants_websocket) {
        WebSocket **socket = malloc(sizeof(WebSocket *));
        *socket = websocket_accept(request, (WebSocketOwner){echo_message, forget_socket, socket, CODE_LATE});
    } else if (head->method == HTTP_POST) {
        http_read_body(request, 1000, echo_body);
    } else {
        pages_serve(&served.pages, request);
    }
}

static bool is_unlimited(void *context, uint32_t ip) {
    (void)context;
    (void)ip;
    return true;
}

static int dial(void) {
    if (!served.http) {
        signal(SIGPIPE, SIG_IGN);
        uv_loop_init(&served.loop);
        served.pages = (Pages){SOURCE_DIR "/client_sim/web/pages/web"};
        HttpOptions options = {"", htonl(INADDR_LOOPBACK), 0, 8, 8, is_unlimited, route};
        assert(visitor_rules_parse(&served.rules, "10.0.0.0/8", "https://a.example", &(Error){0}));
        assert(http_open(&served.http, &served.loop, &options, &(Error){0}));
    }
    int client = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {AF_INET, htons(http_port(served.http)), {htonl(INADDR_LOOPBACK)}};
    // Closing resets it, so that no port is left waiting.
    setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){true}, sizeof(struct linger));
    // The fuzzer's own timer may interrupt it.
    while (connect(client, (struct sockaddr *)&address, sizeof address) != 0 && errno != EISCONN)
        assert(errno == EINTR);
    served.requests = served.messages = 0;
    return client;
}

static void say(int client, const void *bytes, size_t size) {
    send(client, bytes, size < INPUT_BYTES_MAX ? size : INPUT_BYTES_MAX, MSG_DONTWAIT);
    for (size_t turn = 0; turn < TURNS + size / 1024 % 64; turn++)
        uv_run(&served.loop, UV_RUN_NOWAIT);
}

static void hang_up(int client) {
    close(client);
    for (int turn = 0; turn < TURNS; turn++)
        uv_run(&served.loop, UV_RUN_NOWAIT);
}

static bool run_request(const uint8_t *bytes, size_t size) {
    int client = dial();
    say(client, bytes, size);
    hang_up(client);
    return served.requests > 0;
}

static bool run_frames(const uint8_t *bytes, size_t size) {
    int client = dial();
    say(client, UPGRADE, strlen(UPGRADE));
    say(client, bytes, size);
    hang_up(client);
    return served.messages > 0;
}

static void make_requests(SeedSink sink) {
    static const char *const SEEDS[] = {
        UPGRADE, "GET /index.html?a=%20&b HTTP/1.1\r\nHost: 127.0.0.1:80\r\nIf-None-Match: \"1\"\r\n\r\n",
        "HEAD / HTTP/1.1\r\nHost: a.example\r\nX-Forwarded-For: 2001:db8::1, 192.0.2.1:80, 10.0.0.1\r\n\r\n",
        "POST /api HTTP/1.1\r\nOrigin: https://a.example\r\nExpect: 100-continue\r\nContent-Length: "
        "2\r\n\r\n{}"};
    for (size_t i = 0; i < sizeof SEEDS / sizeof *SEEDS; i++)
        sink.take(sink.context, (const uint8_t *)SEEDS[i], strlen(SEEDS[i]));
}

static void make_frames(SeedSink sink) {
    static const uint8_t WHOLE[] = {0x82, 0x82, 1, 2, 3, 4, 5, 6, 0x88, 0x82, 0, 0, 0, 0, 0x03, 0xe8};
    static const uint8_t IN_PARTS[] = {0x02, 0x81, 0, 0,    0,    0, 1, 0x89, 0x80, 0,
                                       0,    0,    0, 0x80, 0x81, 0, 0, 0,    0,    2};
    static const uint8_t LONG[8 + 300 + 14] = {0x82, 0xfe, 1, 44, [308] = 0x8a, 0x88};
    sink.take(sink.context, WHOLE, sizeof WHOLE);
    sink.take(sink.context, IN_PARTS, sizeof IN_PARTS);
    sink.take(sink.context, LONG, sizeof LONG);
}

const FuzzTarget HTTP_TARGET = {"http", run_request, make_requests};
const FuzzTarget WEBSOCKET_TARGET = {"websocket", run_frames, make_frames};
