#include "support/operated.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "clock.h"
#include "support/check.h"
#include "support/scratch.h"

enum { ROUND_MICROSECONDS = 5000, ROUNDS_MAX = 6000, LINE_SIZE = 2048 };

static uint16_t port_after(const char *log, const char *words) {
    const char *found = strstr(log, words);
    return found ? (uint16_t)strtol(found + strlen(words), NULL, 10) : 0;
}

Operated *operated_start(const char *folder, const char *flags) {
    static Operated server;
    server = (Operated){.data_dir = scratch_path(folder)};
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "--data-dir %s %s", server.data_dir, flags);
    server.process = *server_start(line, &server.port);
    const char *link = strstr(server.process.err, "play at http");
    server.web_port = link ? port_after(link, "://127.0.0.1:") : 0;
    server.admin_port = port_after(server.process.err, "operate at http://127.0.0.1:");
    if (server.admin_port)
        snprintf(server.token, sizeof server.token, "%s", shell("cat %s/admin.token", server.data_dir));
    return &server;
}

int operated_stop(Operated *server, int signal_number) {
    while (server->client_count)
        gn_client_destroy(server->clients[--server->client_count]);
    return process_stop(&server->process, signal_number);
}

void operated_play(Operated *server, int *rounds) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    for (uint32_t i = 0; i < server->client_count; i++)
        gn_client_update(server->clients[i], (double)now.tv_sec + (double)now.tv_nsec / 1e9);
    usleep(ROUND_MICROSECONDS);
    if (++*rounds < ROUNDS_MAX) return;
    process_read(&server->process);
    fprintf(stderr, "%s", server->process.err); // cmocka would cut it short
    fail_msg("waited in vain; the server's log is above");
}

static bool has_ended(const Process *process) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

Process *admin(Operated *server, int status, const char *format, ...) {
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    Process *process = process_start("GRAPNEL_DATA_DIR=%s grapnel-admin %s", server->data_dir, line);
    AWAIT(server, has_ended(process));
    if (process_wait(process) != status) fail_msg("%s: %s%s", line, process->out, process->err);
    return process;
}

Answer api_ask(const Operated *server, const char *route, const char *body) {
    return http_ask(server->admin_port,
                    "%s /api/%s HTTP/1.1\r\nAuthorization: Bearer %s\r\nContent-Length: %zu\r\n\r\n%s",
                    body ? "POST" : "GET", route, server->token, body ? strlen(body) : 0, body ? body : "");
}

double metric(const Operated *server, const char *name) {
    char start[128];
    snprintf(start, sizeof start, "\ngrapnel_%s ", name);
    const char *text = http_get(server->admin_port, "/metrics").body;
    assert_contains(text, start);
    return strtod(strstr(text, start) + strlen(start), NULL);
}

uint32_t operated_positions(const Operated *server, Vec3 *positions, uint32_t capacity) {
    static const char KEY[] = "\"position\": [";
    uint32_t count = 0;
    for (char *at = (char *)api_ask(server, "status", NULL).body; count < capacity && (at = strstr(at, KEY));
         count++) {
        positions[count].x = strtod(at + strlen(KEY), &at);
        positions[count].y = strtod(at + 1, &at);
        positions[count].z = strtod(at + 1, &at);
    }
    return count;
}

typedef struct {
    uint16_t port;
    int tcp;
    bool announced;
} WebLine;

static const char *web_open(void *context) {
    WebLine *line = context;
    if (line->tcp >= 0) close(line->tcp);
    *line = (WebLine){line->port, frames_open(line->port)};
    return NULL;
}

static gn_transport_status web_poll(void *context, gn_transport_event *event) {
    WebLine *line = context;
    if (!line->announced) {
        line->announced = true;
        return GN_TRANSPORT_OPENED;
    }
    const WebFrame *frame = line->tcp >= 0 ? frame_read(line->tcp, false) : NULL;
    if (!frame) return GN_TRANSPORT_IDLE;
    if (frame->kind == FRAME_BINARY) {
        *event = (gn_transport_event){event->size, frame->bytes, frame->size, true};
        return GN_TRANSPORT_MESSAGE;
    }
    event->close_reason =
        frame->kind == FRAME_CLOSE ? (uint32_t)(frame->bytes[0] << 8 | frame->bytes[1]) - 4000 : 0;
    close(line->tcp);
    line->tcp = -1;
    return GN_TRANSPORT_CLOSED;
}

static void web_send(void *context, bool reliable, const uint8_t *bytes, size_t size) {
    (void)reliable;
    frame_send(((WebLine *)context)->tcp, FRAME_BINARY, bytes, size);
}

static void web_destroy(void *context) {
    WebLine *line = context;
    if (line->tcp >= 0) {
        frame_send(line->tcp, FRAME_CLOSE, "\x0f\xa1", 2); // 4001
        frames_close_code(line->tcp);
    }
    free(line);
}

gn_client *operated_connect(Operated *server, uint16_t port, gn_client_options options) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    options.size = sizeof options;
    assert_true(server->client_count < OPERATED_CLIENTS_MAX);
    return server->clients[server->client_count++] = gn_client_connect(address, &options);
}

void operated_play_for(Operated *server, double seconds) {
    for (double end = swarm_clock() + seconds; swarm_clock() < end;)
        operated_play(server, &(int){0});
}

bool has_logged(Operated *server, const char *text) {
    process_read(&server->process);
    return strstr(server->process.err, text);
}

gn_client *operated_join(Operated *server, Carrier carrier, gn_client_options options) {
    options.size = sizeof options;
    gn_client *client;
    if (carrier == OVER_UDP) {
        client = operated_connect(server, server->port, options);
    } else {
        WebLine *line = malloc(sizeof *line);
        *line = (WebLine){server->web_port, -1};
        client = gn_client_create(
            &(gn_transport){sizeof(gn_transport), line, web_open, web_poll, web_send, .destroy = web_destroy},
            &options);
        assert_true(server->client_count < OPERATED_CLIENTS_MAX);
        server->clients[server->client_count++] = client;
    }
    AWAIT(server, gn_client_state(client) == GN_STATE_PLAYING || gn_client_state(client) == GN_STATE_CLOSED);
    return client;
}

gn_close_reason await_close(Operated *server, const gn_client *client) {
    AWAIT(server, gn_client_state(client) == GN_STATE_CLOSED);
    return gn_client_close_reason(client);
}

gn_stats stats_of(const gn_client *client) {
    gn_stats stats = {sizeof stats};
    gn_client_get_stats(client, &stats);
    return stats;
}

const char *shell(const char *format, ...) {
    static char out[1 << 14];
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    FILE *pipe = popen(line, "r");
    assert_non_null(pipe);
    out[fread(out, 1, sizeof out - 1, pipe)] = '\0';
    if (pclose(pipe) != 0) fail_msg("%s failed: %s", line, out);
    return out;
}
