#include "web/level_route.h"

// Only a player who has been let in is told the digest, so the name is all the guard that it needs.
#define ANY_ORIGIN "Access-Control-Allow-Origin: *\r\n"

static void let_go(void *stage) {
    stage_release(stage);
}

static Stage *stage_named(const Server *server, const char *file) {
    char digest[sizeof digest_text(NULL).text];
    size_t length = strcspn(file, ".");
    if (length >= sizeof digest || strcmp(file + length, LEVEL_EXTENSION) != 0) return NULL;
    snprintf(digest, sizeof digest, "%.*s", (int)length, file);
    return server_find_stage(server, digest);
}

void level_route_serve(const Server *server, HttpRequest *request) {
    const HttpHead *head = http_head(request);
    Stage *stage = stage_named(server, head->path + strlen(LEVEL_ROUTE));
    if (head->method != HTTP_GET && head->method != HTTP_HEAD)
        http_reply(request, (HttpReply){405, HTTP_TEXT, "Allow: GET, HEAD\r\n"});
    else if (!stage)
        http_reply_error(request, 404, "that is not a level in play");
    else
        http_reply(request, (HttpReply){200,
                                        "application/octet-stream",
                                        ANY_ORIGIN,
                                        {(char *)stage->compiled.bytes, stage->compiled.size},
                                        .let_go = let_go,
                                        .owner = stage_hold(stage),
                                        .immutable = true});
}
