#include "admin/api_call.h"

#include <inttypes.h>
#include <stdlib.h>

#include "admin/ban_json.h"

enum { SAVE_PATIENCE_MS = 10000 };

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

void api_finish_reading(ApiCall *call) {
    Error error;
    if (database_check(store_reader(call->server->store), &error) == DATABASE_OK) {
        api_finish(call);
        return;
    }
    http_discard(call->request);
    http_reply_error(call->request, 503, "%s", error.message);
}

void *api_keep(const ApiCall *call, size_t size) {
    ApiCall *kept = calloc(1, size);
    if (kept)
        *kept = (ApiCall){call->server, call->request};
    else
        http_reply_error(call->request, 503, "out of memory");
    return kept;
}

void put_level_hash(JsonWriter *writer, const MatchSetup *setup) {
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, setup->compiled.hash);
    json_put_text(writer, "hash", hash);
}

void put_level(JsonWriter *writer, const MatchSetup *setup) {
    json_open_object(writer, "level");
    json_put_text(writer, "name", setup->level->source.name);
    put_level_hash(writer, setup);
    json_put_integer(writer, "triangles", setup->level->mesh.triangle_count);
    json_close_object(writer);
}

void *api_job_create(const ApiCall *call, size_t size) {
    if (!api_body_is_good(call)) return NULL;
    ApiJob *job = calloc(1, size);
    if (job)
        *job = (ApiJob){{.bytes = size}, {call->server, call->request}};
    else
        http_reply_error(call->request, 503, "out of memory");
    return job;
}

static void on_patience_lost(uv_timer_t *timer) {
    ApiCall *call = &((ApiJob *)timer->data)->call;
    const char *trouble = store_health(call->server->store)->trouble.message;
    http_reply_error(call->request, 503, "this is not saved yet, and the server keeps trying: %s",
                     *trouble ? trouble : "the disk is slow");
    call->request = NULL;
}

void api_job_submit(ApiJob *job, void (*run)(StoreJob *, Database *),
                    void (*done)(StoreJob *, const char *)) {
    job->job.run = run;
    job->job.done = done;
    uv_timer_init(&job->call.server->loop, &job->patience);
    job->patience.data = job;
    uv_timer_start(&job->patience, on_patience_lost, SAVE_PATIENCE_MS, 0);
    store_submit(job->call.server->store, &job->job);
}

JsonWriter *api_job_open(ApiJob *job, const char *refusal) {
    ApiCall *call = &job->call;
    if (!refusal) return call->request ? api_open(call) : NULL;
    if (call->request)
        http_reply_error(call->request, 409, "%s", refusal);
    else
        log_error(call->server->log, "a change that had waited for the disk was refused: %s", refusal);
    return NULL;
}

static void free_job(uv_handle_t *timer) {
    free(timer->data);
}

void api_job_finish(ApiJob *job) {
    if (job->call.answer.out) api_finish(&job->call);
    uv_close((uv_handle_t *)&job->patience, free_job);
}

void api_need_text(Json object, const char *key, char *out, size_t size) {
    Json value = json_need(object, key);
    json_bounded_text(value, out, size);
    if (!*out) json_fail(value, "this is empty");
}
