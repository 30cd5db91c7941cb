// The HTTP and WebSocket layer alone, serving a few test routes from a thread of this program.
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "http/pages.h"
#include "http/websocket.h"
#include "support/check.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/tcp_client.h"

enum { CONNECTIONS_MAX = 16, PER_ADDRESS_MAX = 3, BIG_BYTES = 16 << 20 };

static struct {
    uv_loop_t loop;
    uv_thread_t thread;
    uv_async_t stop, release;
    uv_timer_t streamer;
    uv_check_t turn_counter;
    HttpServer *http;
    uint16_t port;
    Pages pages;
    HttpRequest *_Atomic held;
    WebSocket *streamed;
    atomic_uint stream_count, turns;
} served;

static void echo_body(void *context, HttpRequest *request) {
    (void)context;
    http_reply_text(request, 200, "[%s]", http_body(request)->data);
}

static void stream_next(uv_timer_t *timer) {
    (void)timer;
    uint32_t message[8] = {++served.stream_count};
    if (served.streamed) websocket_send_latest(served.streamed, (uint8_t *)message, sizeof message);
}

static void forget_socket(void *context, uint16_t code) {
    (void)code;
    if (served.streamed == *(WebSocket **)context) served.streamed = NULL;
    free(context);
}

// "s" starts a stream of counts, "f" fills the queue, and anything else comes back.
static bool on_message(void *context, const uint8_t *bytes, size_t size) {
    static const uint8_t FILLER[1000];
    WebSocket *socket = *(WebSocket **)context;
    if (size == 1 && *bytes == 's') {
        served.streamed = socket;
        uv_timer_start(&served.streamer, stream_next, 1, 1);
    } else if (size == 1 && *bytes == 'f') {
        while (websocket_send(socket, FILLER, sizeof FILLER))
            continue;
        websocket_close(socket, 4026, "full");
        free(context);
    } else if (size) {
        websocket_send(socket, bytes, size);
    }
    return true;
}

static void route(void *context, HttpRequest *request) {
    (void)context;
    const HttpHead *head = http_head(request);
    if (head->wants_websocket && strcmp(head->path, "/play") == 0) {
        WebSocket **slot = malloc(sizeof(WebSocket *));
        *slot = websocket_accept(request, (WebSocketOwner){on_message, forget_socket, slot, 4000});
    } else if (strcmp(head->path, "/echo") == 0) {
        http_read_body(request, 100, echo_body);
    } else if (strcmp(head->path, "/held") == 0) {
        served.held = request;
    } else if (strcmp(head->path, "/big") == 0) {
        http_reply(
            request,
            (HttpReply){200, HTTP_TEXT, NULL, {calloc(BIG_BYTES, 1), BIG_BYTES}, .release = bytes_free});
    } else {
        pages_serve(&served.pages, request);
    }
}

static bool is_first_address(void *context, uint32_t ip) {
    (void)context;
    return ip == htonl(INADDR_LOOPBACK);
}

static void on_release(uv_async_t *handle) {
    (void)handle;
    http_reply_text(atomic_exchange(&served.held, NULL), 200, "at last");
}

static void count_turn(uv_check_t *handle) {
    (void)handle;
    served.turns++;
}

static void on_stop(uv_async_t *handle) {
    http_close(served.http);
    uv_close((uv_handle_t *)handle, NULL);
    uv_close((uv_handle_t *)&served.release, NULL);
    uv_close((uv_handle_t *)&served.streamer, NULL);
    uv_close((uv_handle_t *)&served.turn_counter, NULL);
}

static void run_loop(void *loop) {
    uv_run(loop, UV_RUN_DEFAULT);
}

static HttpOptions options_for(uint16_t port) {
    return (HttpOptions){"--test-port",   htonl(INADDR_LOOPBACK), port, CONNECTIONS_MAX,
                         PER_ADDRESS_MAX, is_first_address,       route};
}

static void stop(void) {
    uv_async_send(&served.stop);
    uv_thread_join(&served.thread);
    http_free(served.http);
    served.http = NULL;
    assert_int_equal(uv_loop_close(&served.loop), 0);
}

static uint16_t start(void) {
    if (served.http) stop(); // after a test that failed
    Error error;
    signal(SIGPIPE, SIG_IGN);
    uv_loop_init(&served.loop);
    uv_async_init(&served.loop, &served.stop, on_stop);
    uv_async_init(&served.loop, &served.release, on_release);
    uv_timer_init(&served.loop, &served.streamer);
    uv_check_init(&served.loop, &served.turn_counter);
    uv_check_start(&served.turn_counter, count_turn);
    const char *index = scratch_text("site/index.html", "<p>hello");
    snprintf(served.pages.folder, PATH_SIZE, "%.*s", (int)(path_file_name(index) - index - 1), index);
    HttpOptions options = options_for(0);
    assert_true(http_open(&served.http, &served.loop, &options, &error));
    served.port = http_port(served.http);
    uv_thread_create(&served.thread, run_loop, &served.loop);
    return served.port;
}

TEST(files_are_served_from_their_folder_and_nowhere_else) {
    uint16_t port = start();
    scratch_text("site/a b/core.wasm", "wasm");
    scratch_text("site/.hidden", "secret");
    scratch_text("outside", "secret");
    Answer answer = http_get(port, "/?room=1");
    assert_string_equal(answer.body, "<p>hello");
    assert_contains(answer.head, "text/html");
    char tag[64];
    assert_int_equal(sscanf(strstr(answer.head, "ETag:"), "ETag: %63s", tag), 1);
    assert_int_equal(http_ask(port, "GET / HTTP/1.1\r\nIf-None-Match: %s\r\n\r\n", tag).status, 304);
    answer = http_ask(port, "HEAD /a%%20b/core.wasm HTTP/1.0\r\n\r\n");
    assert_contains(answer.head, "application/wasm\r\nContent-Length: 4\r\n");
    assert_int_equal(answer.body_size, 0);
    const char *absent[] = {"/../outside", "/%2e%2e/outside", "/a%20b/..%2f..%2foutside", "/.hidden",
                            "/a%20b"};
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        assert_int_equal(http_get(port, absent[i]).status, 404);
    unlink(scratch_path("site/index.html"));
    assert_contains(http_get(port, "/").body, "built without this page");
    stop();
}

TEST(bodies_are_bounded_and_wrong_requests_are_refused) {
    uint16_t port = start();
    int tcp = tcp_open(port, 1);
    tcp_print(tcp, "POST /echo HTTP/1.1\r\nContent-Length: 6\r\n\r\nabc");
    usleep(20000);
    tcp_print(tcp, "defand more");
    assert_string_equal(tcp_answer(tcp).body, "[abcdef]");

    const struct {
        const char *request;
        int status;
    } cases[] = {
        {"POST /echo HTTP/1.1\r\n\r\n", 200},
        {"POST /echo HTTP/1.1\r\nContent-Length: 0\r\n\r\n", 200},
        {"POST /echo HTTP/1.1\r\nContent-Length: 101\r\n\r\nabc", 413},
        {"POST /echo HTTP/1.1\r\nContent-Length: -1\r\n\r\nabc", 411},
        {"POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 411},
        {"DELETE / HTTP/1.1\r\n\r\n", 501},
        {"GET / HTTP/1.1\r\n\r\nGET / HTTP/1.1\r\n\r\n", 200},
        {"GET / HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n\r\n", 200},
        {"GET /elsewhere HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n", 404},
        {"CONNECT localhost:1 HTTP/1.1\r\n\r\n", 0},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (http_ask(port, "%s", cases[i].request).status != cases[i].status)
            fail_msg("%s", cases[i].request);
    assert_int_equal(http_ask(port, "GET /%0300d HTTP/1.1\r\n\r\n", 0).status, 414);
    assert_int_not_equal(http_ask(port, "GET / HTTP/1.1\r\nCookie: %020000d\r\n\r\n", 0).status, 200);
    assert_int_not_equal(http_ask(port, "\x16\x03\x01 nonsense\r\n\r\n").status, 200);
    stop();
}

static int hold_request(uint16_t port) {
    int tcp = tcp_open(port, 1);
    tcp_print(tcp, "GET /held HTTP/1.1\r\n\r\n");
    while (!served.held)
        usleep(1000);
    return tcp;
}

TEST(the_loop_sleeps_while_it_waits_whatever_the_clients_send_meanwhile) {
    uint16_t port = start();
    int held = hold_request(port), unread = tcp_open(port, 1);
    tcp_print(unread, "GET /big HTTP/1.1\r\n\r\n");
    assert_int_equal(recv(unread, &(char){0}, 1, MSG_PEEK), 1);
    tcp_print(unread, "more");
    tcp_print(held, "more");
    shutdown(held, SHUT_WR);
    served.turns = 0;
    usleep(300000);
    assert_in_range(served.turns, 0, 50); // a loop that spins makes thousands
    uv_async_send(&served.release);
    assert_string_equal(tcp_answer(held).body, "at last");
    assert_int_equal(tcp_answer(unread).body_size, BIG_BYTES);

    close(hold_request(port));
    uv_async_send(&served.release);
    while (served.held)
        usleep(1000);
    stop();
}

TEST(an_address_has_a_cap_and_slow_requests_make_way_for_prompt_ones) {
    uint16_t port = start();
    int slow[CONNECTIONS_MAX];
    for (int i = 0; i < CONNECTIONS_MAX; i++)
        slow[i] = tcp_open(port, i < PER_ADDRESS_MAX ? 2 : 1);
    assert_int_equal(tcp_answer(tcp_open(port, 2)).status, 0);
    assert_false(tcp_is_closed(slow[0], 0));
    assert_int_equal(http_get(port, "/").status, 200);
    assert_true(tcp_is_closed(slow[0], 1000));
    assert_false(tcp_is_closed(slow[1], 0));
    stop();
    for (int i = 0; i < CONNECTIONS_MAX; i++)
        assert_int_equal(tcp_answer(slow[i]).status, 0);
}

TEST(a_port_in_use_is_named_with_its_flag) {
    HttpOptions options = options_for(start());
    HttpServer *second;
    Error error;
    assert_false(http_open(&second, uv_default_loop(), &options, &error));
    assert_contains(error.message, "already in use");
    assert_contains(error.message, "--test-port");
    http_close(second);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    http_free(second);
    stop();
}

TEST(a_wrong_frame_closes_its_socket_alone) {
    static const uint8_t ZEROS[WEBSOCKET_MESSAGE_BYTES_MAX + 1];
    uint16_t port = start();
    int good = frames_open(port), tcp = frames_open(port);
    frame_send(tcp, FRAME_BINARY, ZEROS, sizeof ZEROS);
    assert_int_equal(frames_close_code(tcp), 1009);
    tcp = frames_open(port);
    frame_send(tcp, 0x02, ZEROS, 600);
    frame_send(tcp, 0x80, ZEROS, 600);
    assert_int_equal(frames_close_code(tcp), 1009);
    tcp = frames_open(port);
    frame_send(tcp, 0x81, "text", 4);
    assert_int_equal(frames_close_code(tcp), 1003);
    tcp = frames_open(port);
    for (int i = 0; i < WEBSOCKET_MESSAGES_PER_SECOND_MAX * 20; i++)
        frame_send(tcp, FRAME_BINARY, NULL, 0);
    assert_int_equal(frames_close_code(tcp), 1008);
    tcp = frames_open(port);
    frame_send(tcp, FRAME_BINARY, ZEROS, 1);
    for (int i = 0; i < 4 * WEBSOCKET_BURST_BYTES_MAX / 100; i++)
        frame_send(tcp, FRAME_PONG, ZEROS, 100);
    assert_int_equal(frames_close_code(tcp), 0);
    // A reserved opcode, a reserved bit, a continuation of nothing, and a ping in pieces.
    const uint8_t kinds[] = {0x83, 0xc2, 0x80, 0x09};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        tcp = frames_open(port);
        frame_send(tcp, kinds[i], "x", 1);
        assert_int_not_equal(frame_read(tcp, true)->kind, FRAME_BINARY);
        close(tcp);
    }
    tcp = frames_open(port);
    tcp_print(tcp, "\x82\xff\x7f\xff\xff\xff\xff\xff\xff\xffmaskdata"); // 2^63 bytes to come
    assert_int_equal(frames_close_code(tcp), 1009);

    frame_send(good, 0x02, "in ", 3);
    frame_send(good, 0x80, "parts", 6);
    assert_string_equal((const char *)frame_read(good, true)->bytes, "in parts");
    stop();
    close(good);
}

TEST(a_socket_that_was_not_read_gets_fresh_messages_and_no_backlog) {
    int tcp = frames_open(start());
    frame_send(tcp, FRAME_BINARY, "s", 1);
    frame_read(tcp, true);
    // 2,000 of these would fit in the kernel's buffers.
    while (served.stream_count < 2000)
        usleep(10000);
    uint32_t stale = 0, count = 0;
    for (; count < 2000; stale++) {
        const WebFrame *frame = frame_read(tcp, true);
        assert_int_equal(frame->kind, FRAME_BINARY);
        memcpy(&count, frame->bytes, sizeof count);
    }
    assert_between(stale, 1, 1000);
    close(tcp);
    stop();
}

TEST(the_queue_is_bounded_and_goes_out_before_the_close) {
    int tcp = frames_open(start());
    frame_send(tcp, FRAME_BINARY, "f", 1);
    double bytes = 0;
    const WebFrame *frame = frame_read(tcp, true);
    for (; frame->kind == FRAME_BINARY; frame = frame_read(tcp, true))
        bytes += (double)frame->size;
    assert_between(bytes, 0.9 * WEBSOCKET_QUEUE_BYTES_MAX, WEBSOCKET_QUEUE_BYTES_MAX);
    assert_memory_equal(frame->bytes,
                        "\x0f\xba"
                        "full",
                        6);
    close(tcp);
    stop();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_served_from_their_folder_and_nowhere_else),
        cmocka_unit_test(bodies_are_bounded_and_wrong_requests_are_refused),
        cmocka_unit_test(the_loop_sleeps_while_it_waits_whatever_the_clients_send_meanwhile),
        cmocka_unit_test(an_address_has_a_cap_and_slow_requests_make_way_for_prompt_ones),
        cmocka_unit_test(a_port_in_use_is_named_with_its_flag),
        cmocka_unit_test(a_wrong_frame_closes_its_socket_alone),
        cmocka_unit_test(a_socket_that_was_not_read_gets_fresh_messages_and_no_backlog),
        cmocka_unit_test(the_queue_is_bounded_and_goes_out_before_the_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
