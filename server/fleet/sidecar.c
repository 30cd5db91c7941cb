#include "fleet/sidecar.h"

#include <assert.h>
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    CURL *curl;
    bool busy;
    SidecarCall call;
    Bytes answer;
} Line;

struct Sidecar {
    uint16_t port;
    void *context;
    CURLM *calls;
    struct curl_slist *headers;
    Line lines[SIDECAR_LINES];
};

static size_t on_bytes(char *bytes, size_t unit, size_t count, void *context) {
    Bytes *answer = context;
    size_t size = answer->size + unit * count;
    char *grown = size <= SIDECAR_ANSWER_BYTES_MAX ? realloc(answer->data, size + 1) : NULL;
    if (!grown) return 0;
    memcpy(grown + answer->size, bytes, unit * count);
    grown[size] = '\0';
    *answer = (Bytes){grown, size};
    return unit * count;
}

static bool open_line(const Sidecar *sidecar, Line *line) {
    CURL *curl = line->curl = curl_easy_init();
    if (!curl) return false;
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)SIDECAR_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, sidecar->headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &line->answer);
    return true;
}

Sidecar *sidecar_create(uint16_t port, void *context) {
    Sidecar *sidecar = malloc(sizeof *sidecar);
    if (!sidecar || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        free(sidecar);
        return NULL;
    }
    *sidecar = (Sidecar){port, context, curl_multi_init(),
                         curl_slist_append(NULL, "Content-Type: application/json")};
    bool made = sidecar->calls && sidecar->headers;
    for (uint32_t i = 0; made && i < SIDECAR_LINES; i++)
        made = open_line(sidecar, &sidecar->lines[i]);
    if (!made) sidecar_destroy(sidecar);
    return made ? sidecar : NULL;
}

void sidecar_destroy(Sidecar *sidecar) {
    if (!sidecar) return;
    for (Line *line = sidecar->lines; line < sidecar->lines + SIDECAR_LINES; line++) {
        if (line->busy) curl_multi_remove_handle(sidecar->calls, line->curl);
        curl_easy_cleanup(line->curl);
        bytes_free(&line->answer);
    }
    curl_multi_cleanup(sidecar->calls);
    curl_slist_free_all(sidecar->headers);
    curl_global_cleanup();
    free(sidecar);
}

bool sidecar_is_busy(const Sidecar *sidecar, uint32_t index) {
    return sidecar->lines[index].busy;
}

void sidecar_call(Sidecar *sidecar, uint32_t index, SidecarCall call) {
    Line *line = &sidecar->lines[index];
    assert(!line->busy);
    line->call = call;
    char url[128];
    snprintf(url, sizeof url, "http://127.0.0.1:%u%s", sidecar->port, call.path);
    curl_easy_setopt(line->curl, CURLOPT_URL, url);
    curl_easy_setopt(line->curl, CURLOPT_CUSTOMREQUEST, call.method);
    if (call.body[0])
        curl_easy_setopt(line->curl, CURLOPT_POSTFIELDS, line->call.body);
    else
        curl_easy_setopt(line->curl, CURLOPT_HTTPGET, 1L);
    line->busy = curl_multi_add_handle(sidecar->calls, line->curl) == CURLM_OK;
}

static bool read_answer(const Line *line, CURLcode result, Json *answer, Error *error) {
    if (result != CURLE_OK) return FAIL(error, "%s", curl_easy_strerror(result));
    const char *text = line->answer.data ? line->answer.data : "";
    long status = 0;
    curl_easy_getinfo(line->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status != 200) return FAIL(error, "status %ld: %.200s", status, text);
    // The sidecar may answer a health ping with nothing.
    *answer = json_read_text("the answer", text[0] ? text : "{}", error);
    return json_is_object(*answer) || FAIL(error, "the answer is not a JSON object: %.200s", text);
}

static void finish(Sidecar *sidecar, uint32_t index, CURLcode result) {
    Line *line = &sidecar->lines[index];
    Json answer = {0};
    Error error;
    bool worked = read_answer(line, result, &answer, &error);
    if (!worked)
        error_set(&error, "%s %s on port %u: %s", line->call.method, line->call.path, sidecar->port,
                  error.message);
    curl_multi_remove_handle(sidecar->calls, line->curl);
    bytes_free(&line->answer);
    line->busy = false;
    line->call.done(sidecar->context, index, answer, worked ? NULL : error.message);
    json_free(answer);
}

void sidecar_poll(Sidecar *sidecar) {
    int left;
    curl_multi_perform(sidecar->calls, &left);
    for (const CURLMsg *ended; (ended = curl_multi_info_read(sidecar->calls, &left));) {
        uint32_t index = 0;
        while (sidecar->lines[index].curl != ended->easy_handle)
            index++;
        finish(sidecar, index, ended->data.result);
    }
}
