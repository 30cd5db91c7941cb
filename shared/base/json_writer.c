#include "base/json_writer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"

static void write_quoted(FILE *out, const char *text) {
    fputc('"', out);
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (length == 0)
            fputs("\\ufffd", out);
        else if (code < 0x20 || (code >= 0x7f && code < 0xa0))
            fprintf(out, "\\u%04" PRIx32, code);
        else if (code == '"' || code == '\\')
            fprintf(out, "\\%c", *text);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
    fputc('"', out);
}

static FILE *begin_value(JsonWriter *writer, const char *key) {
    if (writer->needs_comma) fputs(", ", writer->out);
    writer->needs_comma = true;
    if (key) {
        write_quoted(writer->out, key);
        fputs(": ", writer->out);
    }
    return writer->out;
}

static void open_bracket(JsonWriter *writer, const char *key, char bracket) {
    fputc(bracket, begin_value(writer, key));
    writer->depth++;
    writer->needs_comma = false;
}

static void close_bracket(JsonWriter *writer, char bracket) {
    fputc(bracket, writer->out);
    writer->needs_comma = --writer->depth > 0;
    if (writer->depth == 0) fputc('\n', writer->out);
}

void json_open_object(JsonWriter *writer, const char *key) {
    open_bracket(writer, key, '{');
}

void json_close_object(JsonWriter *writer) {
    close_bracket(writer, '}');
}

void json_open_list(JsonWriter *writer, const char *key) {
    open_bracket(writer, key, '[');
}

void json_close_list(JsonWriter *writer) {
    close_bracket(writer, ']');
}

JsonNumber json_number_text(double value) {
    JsonNumber digits = {"null"};
    for (int precision = 15; isfinite(value) && precision <= 17; precision++) {
        snprintf(digits.text, sizeof digits.text, "%.*g", precision, value);
        if (strtod(digits.text, NULL) == value) break;
    }
    return digits;
}

void json_put_number(JsonWriter *writer, const char *key, double value) {
    json_put_raw(writer, key, json_number_text(value).text);
}

void json_put_integer(JsonWriter *writer, const char *key, int64_t value) {
    fprintf(begin_value(writer, key), "%" PRId64, value);
}

void json_put_bool(JsonWriter *writer, const char *key, bool value) {
    fputs(value ? "true" : "false", begin_value(writer, key));
}

void json_put_text(JsonWriter *writer, const char *key, const char *text) {
    write_quoted(begin_value(writer, key), text);
}

void json_put_raw(JsonWriter *writer, const char *key, const char *json) {
    fputs(json, begin_value(writer, key));
}

void json_put_vec3(JsonWriter *writer, const char *key, Vec3 value) {
    json_open_list(writer, key);
    json_put_number(writer, NULL, value.x);
    json_put_number(writer, NULL, value.y);
    json_put_number(writer, NULL, value.z);
    json_close_list(writer);
}
