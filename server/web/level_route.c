#include "web/level_route.h"

#include <stdlib.h>

#include "front/setups.h"

// Only a player who has been let in is told the digest, so the name is all the guard that it needs.
#define ANY_ORIGIN "Access-Control-Allow-Origin: *\r\n"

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
    Downloads *downloads = &((LevelRoute *)timer)->downloads;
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

void level_route_open(LevelRoute *route, Server *server) {
    *route = (LevelRoute){.server = server};
    uv_timer_init(&server->loop, &route->timer);
}

void level_route_close(LevelRoute *route) {
    uv_close((uv_handle_t *)&route->timer, NULL);
}

static void begin_transfer(LevelRoute *route, HttpRequest *request, MatchSetup *setup) {
    Transfer *transfer = malloc(sizeof *transfer);
    if (!transfer) {
        http_reply_error(request, 503, "out of memory");
        return;
    }
    *transfer =
        (Transfer){{send_more, setup->compiled.size, BYTES_IN_FLIGHT}, request, match_setup_hold(setup)};
    if (http_head(request)->method == HTTP_GET) download_start(&route->downloads, &transfer->download);
    if (!uv_is_active((uv_handle_t *)&route->timer))
        uv_timer_start(&route->timer, on_timer, 0, SEND_INTERVAL_MS);
    http_reply(request, (HttpReply){200,
                                    "application/octet-stream",
                                    ANY_ORIGIN,
                                    {(char *)setup->compiled.bytes, setup->compiled.size},
                                    .let_go = let_go,
                                    .owner = transfer,
                                    .immutable = true,
                                    .paced = true});
}

static MatchSetup *setup_named(const Server *server, const char *file) {
    char digest[sizeof digest_text(NULL).text];
    size_t length = strcspn(file, ".");
    if (length >= sizeof digest || strcmp(file + length, LEVEL_EXTENSION) != 0) return NULL;
    snprintf(digest, sizeof digest, "%.*s", (int)length, file);
    return server_find_setup(server, digest);
}

void level_route_serve(LevelRoute *route, HttpRequest *request) {
    const HttpHead *head = http_head(request);
    MatchSetup *setup = setup_named(route->server, head->path + strlen(LEVEL_ROUTE));
    if (head->method != HTTP_GET && head->method != HTTP_HEAD)
        http_reply(request, (HttpReply){405, HTTP_TEXT, "Allow: GET, HEAD\r\n"});
    else if (!setup)
        http_reply_error(request, 404, "that is not a level in play");
    else
        begin_transfer(route, request, setup);
}
