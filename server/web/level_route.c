#include "web/level_route.h"

// Only a player who has been let in is told the digest, so the name is all the guard that it needs.
#define ANY_ORIGIN "Access-Control-Allow-Origin: *\r\n"

static void let_go(void *stage) {
    stage_release(stage);
}

void level_route_serve(Stage *stage, HttpRequest *request) {
    const HttpHead *head = http_head(request);
    char path[sizeof head->path];
    snprintf(path, sizeof path, LEVEL_ROUTE "%s" LEVEL_EXTENSION, digest_text(&stage->compiled.digest).text);
    if (head->method != HTTP_GET && head->method != HTTP_HEAD)
        http_reply(request, (HttpReply){405, HTTP_TEXT, "Allow: GET, HEAD\r\n"});
    else if (strcmp(head->path, path) != 0)
        http_reply_error(request, 404, "that is not the level in play");
    else
        http_reply(request, (HttpReply){200,
                                        "application/octet-stream",
                                        ANY_ORIGIN,
                                        {(char *)stage->compiled.bytes, stage->compiled.size},
                                        .let_go = let_go,
                                        .owner = stage_hold(stage),
                                        .immutable = true});
}
