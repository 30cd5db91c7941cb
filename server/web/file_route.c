#include "web/file_route.h"

#include <stdlib.h>

#include "front/setups.h"
#include "http/pages.h"

// Only a player who has been let in is told the digest, so the name is all the guard that it needs.
// A studio's page or picture that is opened by itself gets no origin, so it cannot read what the game has
// stored.
#define HEADERS "Access-Control-Allow-Origin: *\r\nContent-Security-Policy: sandbox\r\n"

#define LEVEL_ROUTE "levels/"

enum { SEND_INTERVAL_MS = 10, BYTES_IN_FLIGHT = 1 << 20 };

typedef struct {
    Download download; // first, so that its pointer is also this one
    HttpRequest *request;
    MatchSetup *setup;
    TcpCounts counted;
} Transfer;

static void send_more(Download *download, uint32_t size) {
    http_send_more(((Transfer *)download)->request, size);
}

// The kernel knows what a client's probes would tell.
static void note_progress(Transfer *transfer) {
    TcpCounts counts = http_progress(transfer->request), *before = &transfer->counted;
    if (counts.bytes_acknowledged <= before->bytes_acknowledged) return;
    download_confirm(&transfer->download, (uint32_t)counts.bytes_acknowledged);
    download_note_delay(&transfer->download, counts.round_trip);
    uint32_t sent = counts.packets_sent - before->packets_sent;
    download_note_probes(&transfer->download, sent,
                         (uint32_t)min_of(counts.packets_resent - before->packets_resent, sent));
    *before = counts;
}

static void on_timer(uv_timer_t *timer) {
    Downloads *downloads = &((FileRoute *)timer)->downloads;
    for (Download *download = downloads->first; download; download = download->next)
        if (download->confirmed < download->sent) note_progress((Transfer *)download);
    downloads_send(downloads, steady_seconds());
    if (!downloads->first) uv_timer_stop(timer);
}

static void let_go(void *owner) {
    Transfer *transfer = owner;
    download_stop(&transfer->download);
    match_setup_release(transfer->setup);
    free(transfer);
}

void file_route_open(FileRoute *route, Server *server) {
    *route = (FileRoute){.server = server};
    uv_timer_init(&server->loop, &route->timer);
}

void file_route_close(FileRoute *route) {
    uv_close((uv_handle_t *)&route->timer, NULL);
}

// The setup holds the bytes.
static void begin_transfer(FileRoute *route, HttpRequest *request, MatchSetup *setup, Bytes body) {
    Transfer *transfer = malloc(sizeof *transfer);
    if (!transfer) {
        http_reply_error(request, 503, "out of memory");
        return;
    }
    *transfer =
        (Transfer){{send_more, (uint32_t)body.size, BYTES_IN_FLIGHT}, request, match_setup_hold(setup)};
    if (http_head(request)->method == HTTP_GET) download_start(&route->downloads, &transfer->download);
    if (!uv_is_active((uv_handle_t *)&route->timer))
        uv_timer_start(&route->timer, on_timer, 0, SEND_INTERVAL_MS);
    http_reply(request, (HttpReply){200, content_type_of(http_head(request)->path), HEADERS, body,
                                    .let_go = let_go, .owner = transfer, .immutable = true, .paced = true});
}

static MatchSetup *find_level(const Server *server, const char *file, Bytes *body) {
    char digest[sizeof digest_text(NULL).text];
    size_t length = strcspn(file, ".");
    if (length >= sizeof digest || strcmp(file + length, LEVEL_EXTENSION) != 0) return NULL;
    snprintf(digest, sizeof digest, "%.*s", (int)length, file);
    MatchSetup *setup = server_find_setup(server, digest);
    if (setup) *body = (Bytes){(char *)setup->compiled.bytes, setup->compiled.size};
    return setup;
}

static bool is_under(const char *path, const char *folder) {
    return path[0] == '/' && strncmp(path + 1, folder, strlen(folder)) == 0;
}

bool file_route_has(const char *path) {
    return is_under(path, LEVEL_ROUTE) || is_under(path, ART_ROUTE);
}

void file_route_serve(FileRoute *route, HttpRequest *request) {
    const HttpHead *head = http_head(request);
    bool is_level = is_under(head->path, LEVEL_ROUTE);
    const char *name = strchr(head->path + 1, '/') + 1;
    Bytes body = {0};
    MatchSetup *setup = (is_level ? find_level : server_find_art)(route->server, name, &body);
    if (head->method != HTTP_GET && head->method != HTTP_HEAD)
        http_reply(request, (HttpReply){405, HTTP_TEXT, "Allow: GET, HEAD\r\n"});
    else if (!setup)
        http_reply_error(request, 404, "that is not %s in play", is_level ? "a level" : "art");
    else if (body.size == 0)
        http_reply(request, (HttpReply){200, content_type_of(head->path), HEADERS, .immutable = true});
    else
        begin_transfer(route, request, setup, body);
}
