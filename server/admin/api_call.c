#include "admin/api_call.h"

#include <inttypes.h>
#include <stdlib.h>

#include "admin/ban_json.h"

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

bool api_is_saved(const ApiCall *call, const char *failure) {
    if (!failure) return true;
    log_error(call->server->log, "%s", failure);
    http_reply_error(call->request, 500, "the change holds until the server stops, but was not saved: %s",
                     failure);
    return false;
}

void api_need_text(Json object, const char *key, char *out, size_t size) {
    Json value = json_need(object, key);
    json_bounded_text(value, out, size);
    if (!*out) json_fail(value, "this is empty");
}
