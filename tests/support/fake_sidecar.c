#include "support/fake_sidecar.h"

#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/json.h"
#include "math/scalar.h"
#include "support/check.h"

enum { TEXT_SIZE = 2048, LOOKS_TO_WRITE = 3 };

typedef void Route(FakeSidecar *sidecar, Json body, char answer[TEXT_SIZE]);

static bool is_in(const FakeSidecar *sidecar, const char *state) {
    return strcmp(sidecar->state, state) == 0;
}

static void enter(FakeSidecar *sidecar, const char *state) {
    snprintf(sidecar->state, sizeof sidecar->state, "%s", state);
}

static void health(FakeSidecar *sidecar, Json body, char answer[TEXT_SIZE]) {
    (void)body;
    sidecar->healths++;
    answer[0] = '\0';
}

void fake_sidecar_allocate(FakeSidecar *sidecar) {
    assert_true(is_in(sidecar, "Ready") || is_in(sidecar, "Allocated"));
    enter(sidecar, "Allocated");
    sidecar->last_allocated++;
}

static void write_queued(FakeSidecar *sidecar) {
    if (sidecar->looks == sidecar->shutdown_due && !sidecar->deleted) enter(sidecar, "Shutdown");
    if (sidecar->looks != sidecar->counter_due) return;
    if (sidecar->queued_capacity >= 0) sidecar->capacity = sidecar->queued_capacity;
    if (sidecar->queued_count >= 0) sidecar->count = sidecar->queued_count;
    if (sidecar->count > sidecar->capacity) sidecar->count = sidecar->capacity;
    sidecar->queued_count = sidecar->queued_capacity = -1;
}

// An annotation is queued, and shows only in the look after the next.
static void look(FakeSidecar *sidecar, Json body, char answer[TEXT_SIZE]) {
    (void)body;
    sidecar->looks++;
    write_queued(sidecar);
    char allocated[80] = "";
    if (sidecar->last_allocated)
        snprintf(allocated, sizeof allocated, "\"agones.dev/last-allocated\":\"2025-01-01T00:00:00.%09dZ\",",
                 sidecar->last_allocated);
    snprintf(answer, TEXT_SIZE,
             "{\"object_meta\":{\"name\":\"test\",\"generation\":\"1\",\"deletion_timestamp\":\"%s\","
             "\"annotations\":{%s\"agones.dev/sdk-%s\":\"%s\"}},"
             "\"status\":{\"state\":\"%s\",\"ports\":[{\"name\":\"game\",\"port\":7001}],\"players\":null,"
             "\"counters\":{\"%s\":{\"count\":\"%ld\",\"capacity\":\"%ld\"}}}}",
             sidecar->deleted ? "1735689600" : "0", allocated, sidecar->key[0] ? "server-key" : "version",
             sidecar->key, sidecar->state, sidecar->has_counter ? "players" : "other", sidecar->count,
             sidecar->capacity);
    memcpy(sidecar->key, sidecar->queued_key, sizeof sidecar->key);
}

static void annotate(FakeSidecar *sidecar, Json body, char answer[TEXT_SIZE]) {
    (void)answer;
    assert_string_equal(json_text(json_get(body, "key"), ""), "server-key");
    snprintf(sidecar->queued_key, sizeof sidecar->queued_key, "%s", json_text(json_get(body, "value"), ""));
}

static void ready(FakeSidecar *sidecar, Json body, char answer[TEXT_SIZE]) {
    (void)body;
    (void)answer;
    assert_string_equal(sidecar->state, "Scheduled");
    assert_int_equal(strlen(sidecar->key), 64);
    sidecar->readies++;
    enter(sidecar, "Ready");
    if (sidecar->allocates_at_once) fake_sidecar_allocate(sidecar);
}

static void allocate(FakeSidecar *sidecar, Json body, char answer[TEXT_SIZE]) {
    (void)body;
    (void)answer;
    assert_true(is_in(sidecar, "Ready"));
    sidecar->allocations++;
    fake_sidecar_allocate(sidecar);
}

static void shut_down(FakeSidecar *sidecar, Json body, char answer[TEXT_SIZE]) {
    (void)body;
    (void)answer;
    if (sidecar->shutdowns++ == 0) sidecar->shutdown_due = sidecar->looks + LOOKS_TO_WRITE;
}

static void count(FakeSidecar *sidecar, Json body, char answer[TEXT_SIZE]) {
    assert_true(sidecar->has_counter && JSON_OBJECT_OF(body, "count", "capacity"));
    Json field = json_first(body);
    assert_true(json_is_text(field) && !json_present(json_next(field)));
    *(strcmp(json_key(field), "count") == 0 ? &sidecar->queued_count : &sidecar->queued_capacity) =
        strtol(json_text(field, ""), NULL, 10);
    long capacity = sidecar->queued_capacity < 0 ? sidecar->capacity : sidecar->queued_capacity;
    if (strcmp(json_key(field), "count") == 0) assert_in_range(sidecar->queued_count, 0, capacity);
    if (sidecar->counter_due <= sidecar->looks) sidecar->counter_due = sidecar->looks + LOOKS_TO_WRITE;
    snprintf(answer, TEXT_SIZE, "{\"name\":\"players\",\"count\":\"%ld\",\"capacity\":\"%ld\"}",
             sidecar->count, capacity);
}

static const struct {
    const char *start;
    Route *route;
} ROUTES[] = {
    {"POST /health ", health},
    {"GET /gameserver ", look},
    {"PUT /metadata/annotation ", annotate},
    {"POST /ready ", ready},
    {"POST /allocate ", allocate},
    {"POST /shutdown ", shut_down},
    {"PATCH /v1beta1/counters/players ", count},
};

// NULL if the caller has given up.
static const char *read_call(int tcp, char text[TEXT_SIZE]) {
    static const char LENGTH[] = "Content-Length: ";
    for (size_t size = 0;;) {
        ssize_t got = recv(tcp, text + size, TEXT_SIZE - 1 - size, 0);
        if (got <= 0) return NULL;
        text[size += (size_t)got] = '\0';
        const char *gap = strstr(text, "\r\n\r\n"), *length = strstr(text, LENGTH);
        if (gap && (!length || strlen(gap + 4) >= strtoul(length + strlen(LENGTH), NULL, 10))) return gap + 4;
    }
}

static void reply(int tcp, int status, const char *body) {
    char text[2 * TEXT_SIZE];
    int size =
        snprintf(text, sizeof text, "HTTP/1.1 %d X\r\nConnection: close\r\nContent-Length: %zu\r\n\r\n%s",
                 status, strlen(body), body);
    send(tcp, text, (size_t)size, MSG_NOSIGNAL);
}

typedef enum { ANSWER_LOST, REFUSED, GARBLED, WORKED } Outcome;

static void answer_call(FakeSidecar *sidecar, int tcp, const char *head, const char *body_text) {
    size_t index = 0;
    while (index < COUNT_OF(ROUTES) - 1 &&
           strncmp(head, ROUTES[index].start, strlen(ROUTES[index].start)) != 0)
        index++;
    assert_contains(head, ROUTES[index].start);
    Json body = json_read_text("the body", body_text, &(Error){0});
    assert_true(ROUTES[index].route == look ? !body_text[0] : json_is_object(body));
    int call = sidecar->calls[index]++;
    // Paths begin with different faults, and /ready with a lost answer.
    int fault = call / 2 + (int)index;
    Outcome outcome = sidecar->flaky && call % 2 == 0 ? (Outcome)(fault % WORKED) : WORKED;
    char answer[TEXT_SIZE] = "{}";
    if (outcome == WORKED || outcome == ANSWER_LOST) ROUTES[index].route(sidecar, body, answer);
    if (outcome == WORKED) reply(tcp, 200, answer);
    if (outcome == REFUSED) reply(tcp, 503, "{\"code\":14,\"message\":\"not just now\"}");
    if (outcome == GARBLED) reply(tcp, 200, "{\"status\":");
    json_free(body);
}

void fake_sidecar_serve(FakeSidecar *sidecar) {
    if (poll(&(struct pollfd){sidecar->listener, POLLIN}, 1, 10) != 1) return;
    int tcp = accept4(sidecar->listener, NULL, NULL, SOCK_CLOEXEC);
    assert_true(tcp >= 0);
    if (sidecar->frozen && sidecar->held_count < (int)COUNT_OF(sidecar->held)) {
        sidecar->held[sidecar->held_count++] = tcp;
        return;
    }
    char head[TEXT_SIZE];
    const char *body = read_call(tcp, head);
    if (body) answer_call(sidecar, tcp, head, body);
    close(tcp);
}

FakeSidecar fake_sidecar_create(void) {
    FakeSidecar sidecar = {.listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0),
                           .state = "Scheduled",
                           .has_counter = true,
                           .capacity = 1,
                           .queued_count = -1,
                           .queued_capacity = -1};
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(bind(sidecar.listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(getsockname(sidecar.listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}),
                     0);
    sidecar.port = ntohs(address.sin_port);
    return sidecar;
}

void fake_sidecar_start(FakeSidecar *sidecar) {
    assert_int_equal(listen(sidecar->listener, SOMAXCONN), 0);
}

void fake_sidecar_destroy(FakeSidecar *sidecar) {
    while (sidecar->held_count > 0)
        close(sidecar->held[--sidecar->held_count]);
    close(sidecar->listener);
}
