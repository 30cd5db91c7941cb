#include "admin/api_call.h"

#include <inttypes.h>
#include <stdlib.h>

bool api_body_is_good(const ApiCall *call) {
    Error error;
    if (json_check(call->body, &error)) return true;
    http_reply_error(call->request, 400, "%s", error.message);
    return false;
}

JsonWriter *api_open(ApiCall *call) {
    call->answer = (JsonWriter){http_begin(call->request)};
    json_open_object(&call->answer, NULL);
    return &call->answer;
}

void api_finish(ApiCall *call) {
    json_close_object(&call->answer);
    http_finish(call->request, (HttpReply){200, HTTP_JSON});
}

void *api_keep(const ApiCall *call, size_t size) {
    ApiCall *kept = calloc(1, size);
    if (kept)
        *kept = (ApiCall){call->server, call->request};
    else
        http_reply_error(call->request, 503, "out of memory");
    return kept;
}

void put_level_hash(JsonWriter *writer, const Stage *stage) {
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, stage->compiled.hash);
    json_put_text(writer, "hash", hash);
}

void put_level(JsonWriter *writer, const Stage *stage) {
    json_open_object(writer, "level");
    json_put_text(writer, "name", stage->level->source.name);
    put_level_hash(writer, stage);
    json_put_integer(writer, "triangles", stage->level->mesh.triangle_count);
    json_close_object(writer);
}
