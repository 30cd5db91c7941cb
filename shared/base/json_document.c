// Parsing a document, and saying where in it something is wrong.
#include "base/json.h"

#include <assert.h>
#include <cJSON.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_syntax.h"
#include "base/text.h"

struct JsonDocument {
    char name[PATH_SIZE];
    Bytes text;
    cJSON *root;
    bool failed;
    Error error;
};

static int compare_keys(const void *a, const void *b) {
    return strcmp(a, b);
}

// cJSON keeps both of two equal keys, and a reader would silently take one.
static void refuse_duplicates(Json json) {
    void *keys = NULL;
    for (const cJSON *node = json.node->child; node && !json_failed(json); node = node->next) {
        Json item = {json.document, node};
        const char *key = node->string, **first = key ? tsearch(key, &keys, compare_keys) : NULL;
        if (key && (!first || *first != key))
            json_fail(item, first ? "duplicate key; give it only once" : "out of memory");
        refuse_duplicates(item);
    }
    while (keys)
        tdelete(*(const char **)keys, &keys, compare_keys);
}

static bool parse(JsonDocument *document, Error *error) {
    if (!bytes_to_text(&document->text, document->name, error)) return false;
    const char *text = document->text.data, *end = text;
    if (!json_syntax_tidy(document->text.data, document->name, error)) return false;
    document->root = cJSON_ParseWithOpts(text, &end, true);
    if (!document->root && !*end)
        return FAIL(error, "%s:%zu: the file is cut short", document->name, text_line_of(text, end));
    if (!document->root)
        return json_syntax_fail(text, end,
                                *end == '\\' ? UNKNOWN_ESCAPE_ADVICE
                                             : "this is not JSON, which has commas between items, straight "
                                               "double quotes, decimal points and // comments",
                                document->name, error);
    Json root = {document, document->root};
    refuse_duplicates(root);
    return json_check(root, error);
}

Json json_read_bytes(const char *name, Bytes *bytes, Error *error) {
    JsonDocument *document = calloc(1, sizeof *document);
    if (!document) {
        bytes_free(bytes);
        error_set(error, "%s: out of memory", name);
        return (Json){0};
    }
    snprintf(document->name, sizeof document->name, "%s", name);
    document->text = *bytes;
    *bytes = (Bytes){0};
    if (parse(document, error)) return (Json){document, document->root};
    json_free((Json){document, NULL});
    return (Json){0};
}

Json json_read_file(const char *path, Error *error) {
    Bytes bytes;
    return file_read(path, JSON_FILE_SIZE_MAX, &bytes, error) ? json_read_bytes(path, &bytes, error)
                                                              : (Json){0};
}

Json json_read_text(const char *name, const char *text, Error *error) {
    Bytes bytes;
    return bytes_copy(&bytes, text, strlen(text), error) ? json_read_bytes(name, &bytes, error) : (Json){0};
}

void json_free(Json json) {
    if (!json.document) return;
    cJSON_Delete(json.document->root);
    bytes_free(&json.document->text);
    free(json.document);
}

void json_forget_failure(Json json) {
    if (json.document) json.document->failed = false;
}

bool json_failed(Json json) {
    return json.document && json.document->failed;
}

bool json_check(Json json, Error *error) {
    if (!json_failed(json)) return true;
    *error = json.document->error;
    return false;
}

const char *json_file_name(Json json) {
    return json.document ? json.document->name : "";
}

// The way from the root to a value, and how many values begin before it.
typedef struct {
    const cJSON *target;
    size_t values_before;

    struct {
        const char *key;
        size_t index;
    } steps[JSON_DEPTH_MAX + 1];

    size_t step_count;
} Trail;

static bool follow(Trail *trail, const cJSON *node) {
    if (node == trail->target) return true;
    trail->values_before++;
    size_t depth = trail->step_count++, index = 0;
    for (const cJSON *child = node->child; child; child = child->next) {
        trail->steps[depth].key = child->string;
        trail->steps[depth].index = index++;
        if (follow(trail, child)) return true;
    }
    trail->step_count--;
    return false;
}

void json_fail(Json json, const char *format, ...) {
    assert(json.document);
    JsonDocument *document = json.document;
    if (document->failed) return;
    document->failed = true;
    Trail trail = {.target = json.node ? json.node : document->root};
    follow(&trail, document->root);
    char path[256] = "";
    for (size_t i = 0; i < trail.step_count; i++) {
        if (trail.steps[i].key)
            text_append(path, sizeof path, "%s%.60s", i ? "." : "", trail.steps[i].key);
        else
            text_append(path, sizeof path, "[%zu]", trail.steps[i].index);
    }
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&document->error, format, arguments);
    va_end(arguments);
    error_set(&document->error, "%s:%zu: %s%s%s", document->name,
              json_syntax_line(document->text.data, trail.values_before), path, *path ? ": " : "",
              document->error.message);
}
