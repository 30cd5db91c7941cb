// The typed getters.
#include "base/json.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static void describe(const cJSON *node, char *out, size_t size) {
    if (cJSON_IsNumber(node))
        snprintf(out, size, "%.15g", node->valuedouble);
    else if (cJSON_IsString(node))
        snprintf(out, size, "the text \"%.60s\"", node->valuestring);
    else if (cJSON_IsArray(node))
        snprintf(out, size, "a list of %d", cJSON_GetArraySize(node));
    else if (cJSON_IsBool(node))
        snprintf(out, size, "%s", cJSON_IsTrue(node) ? "true" : "false");
    else
        snprintf(out, size, "%s", cJSON_IsObject(node) ? "an object" : "null");
}

void json_expected(Json json, const char *format, ...) {
    if (json_failed(json)) return;
    char wanted[600], found[100];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    describe(json.node, found, sizeof found);
    json_fail(json, "expected %s, found %s", wanted, found);
}

bool json_is_object(Json json) {
    return cJSON_IsObject(json.node);
}

bool json_is_list(Json json) {
    return cJSON_IsArray(json.node);
}

bool json_is_number(Json json) {
    return cJSON_IsNumber(json.node);
}

bool json_is_null(Json json) {
    return cJSON_IsNull(json.node);
}

bool json_is_text(Json json) {
    return cJSON_IsString(json.node);
}

bool json_object(Json json) {
    if (json.node && !json_is_object(json)) json_expected(json, "an object");
    return json_is_object(json);
}

bool json_object_of(Json json, const char *const *keys) {
    if (!json_object(json)) return false;
    JSON_FOR_EACH (member, json)
        if (names_find(keys, json_key(member)) < 0)
            json_fail(member, "unknown key; %s", names_advise(keys, json_key(member)).text);
    return !json_failed(json);
}

Json json_get(Json object, const char *key) {
    return (Json){object.document,
                  json_object(object) ? cJSON_GetObjectItemCaseSensitive(object.node, key) : NULL};
}

Json json_need(Json object, const char *key) {
    Json member = json_get(object, key);
    if (object.node && !member.node) json_fail(object, "the key \"%s\" is missing", key);
    return member;
}

uint32_t json_list(Json json, uint32_t count_min, uint32_t count_max) {
    if (!json.node) return 0;
    uint32_t count = (uint32_t)cJSON_GetArraySize(json.node);
    if (!json_is_list(json))
        json_expected(json, "a list");
    else if (count < count_min || count > count_max)
        json_expected(json, "a list of %" PRIu32 " to %" PRIu32 " items", count_min, count_max);
    return json_failed(json) ? 0 : count;
}

Json json_first(Json parent) {
    return (Json){parent.document, parent.node && !json_failed(parent) ? parent.node->child : NULL};
}

Json json_next(Json item) {
    return (Json){item.document, item.node && !json_failed(item) ? item.node->next : NULL};
}

const char *json_key(Json member) {
    return member.node && member.node->string ? member.node->string : "";
}

bool json_bool(Json json, bool fallback) {
    if (cJSON_IsBool(json.node)) return cJSON_IsTrue(json.node);
    int quoted = json_is_text(json)
                     ? names_match((const char *const[]){"false", "true", NULL}, json_text(json, ""))
                     : -1;
    if (quoted >= 0) return quoted;
    if (json.node) json_expected(json, "true or false");
    return fallback;
}

// NaN if it is none.
static double number_in(Json json, bool whole) {
    double value = NAN;
    if (json_is_number(json)) return json.node->valuedouble;
    return json_is_text(json) && text_to_number(json.node->valuestring, whole, &value) ? value : NAN;
}

static const char *separator_advice(Json json, double value) {
    const char *text = json_is_text(json) ? json.node->valuestring : "";
    return isnan(value) && strpbrk(text, "0123456789") && strpbrk(text, ",.")
               ? " (decimals take a point, and thousands take no separator)"
               : "";
}

double json_number(Json json, double min, double max, double fallback) {
    if (!json.node) return fallback;
    double value = number_in(json, false);
    if (value >= min && value <= max) return value;
    json_expected(json, "a number from %.15g to %.15g%s", min, max, separator_advice(json, value));
    return fallback;
}

int64_t json_integer(Json json, int64_t min, int64_t max, int64_t fallback) {
    if (!json.node) return fallback;
    double value = number_in(json, true);
    if (value >= (double)min && value <= (double)max && value == floor(value) && fabs(value) <= 0x1p53)
        return (int64_t)value;
    json_expected(json, "a whole number from %" PRId64 " to %" PRId64 "%s", min, max,
                  separator_advice(json, value));
    return fallback;
}

const char *json_text(Json json, const char *fallback) {
    if (!json.node) return fallback;
    if (json_is_text(json)) return json.node->valuestring;
    json_expected(json, "text in double quotes");
    return fallback;
}

int json_choice(Json json, const char *const *choices, int fallback) {
    if (!json.node) return fallback;
    int index = json_is_text(json) ? names_match(choices, json.node->valuestring) : -1;
    if (index >= 0) return index;
    json_expected(json, "%s", names_list(choices).text);
    return fallback;
}

bool json_numbers(Json json, uint32_t count, double min, double max, double *values) {
    if (!json.node) return false;
    uint32_t length = json_is_list(json) ? (uint32_t)cJSON_GetArraySize(json.node) : 0;
    if (length != count) {
        json_expected(json, "a list of %" PRIu32 " numbers%s", count,
                      length > count ? " (decimals take a point, not a comma)" : "");
        return false;
    }
    JSON_FOR_EACH (item, json)
        *values++ = json_number(item, min, max, min);
    return !json_failed(json);
}

Vec3 json_vec3(Json json, double min, double max, Vec3 fallback) {
    double xyz[3] = {0};
    return json_numbers(json, 3, min, max, xyz) ? vec3(xyz[0], xyz[1], xyz[2]) : fallback;
}

bool json_path(Json json, char path[PATH_SIZE]) {
    const char *reference = json_text(json, NULL);
    if (!reference) return false;
    if (!*reference)
        json_expected(json, "a file's name");
    else if (strpbrk(reference, "\b\f\n\r\t"))
        json_expected(json,
                      "a path with / or \\\\ between its folders (a single backslash starts an escape)");
    else if (!path_resolve(path, json_file_name(json), reference))
        json_fail(json, "the path is longer than %d bytes", PATH_SIZE - 1);
    return !json_failed(json);
}

Vec3 json_size(Json json, double min, double max) {
    return json_is_single(json) ? vec3_splat(json_number(json, min, max, 1))
                                : json_vec3(json, min, max, vec3_splat(1));
}
