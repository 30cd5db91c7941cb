#include "base/json_copy.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the reader allows
void json_put_value(JsonWriter *writer, const char *key, Json value) {
    bool is_list = json_is_list(value);
    if (is_list || json_is_object(value)) {
        (is_list ? json_open_list : json_open_object)(writer, key);
        JSON_FOR_EACH (item, value) {
            json_put_value(writer, is_list ? NULL : json_key(item), item);
        }
        (is_list ? json_close_list : json_close_object)(writer);
    } else if (json_is_text(value)) {
        json_put_text(writer, key, value.node->valuestring);
    } else if (json_is_number(value)) {
        if (fabs(value.node->valuedouble) > JSON_EXACT_MAX) json_fail(value, "this is " JSON_INEXACT);
        json_put_number(writer, key, value.node->valuedouble);
    } else {
        json_put_raw(writer, key,
                     cJSON_IsTrue(value.node)    ? "true"
                     : cJSON_IsFalse(value.node) ? "false"
                                                 : "null");
    }
}

bool json_to_text(Json value, char *text, size_t bytes_max) {
    Bytes written = {0};
    JsonWriter writer = {open_memstream(&written.data, &written.size)};
    if (writer.out) json_put_value(&writer, NULL, value);
    bool closed = writer.out && fclose(writer.out) == 0;
    size_t size = closed ? strcspn(written.data, "\n") : 0;
    bool fits = closed && size <= bytes_max;
    if (fits)
        memcpy(text, written.data, size);
    else
        json_fail(value, "this may take at most %zu bytes", bytes_max);
    text[fits ? size : 0] = '\0';
    bytes_free(&written);
    return fits;
}
