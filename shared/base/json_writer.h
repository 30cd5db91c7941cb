// Writes JSON on one line. `key` names a member of the open object, and is NULL in a list or at the top.
#pragma once

#include <stdio.h>

#include "math/vec3.h"

typedef struct {
    FILE *out;
    uint32_t depth;
    bool needs_comma;
} JsonWriter;

// Closing the outermost object or list also ends the line.
void json_open_object(JsonWriter *writer, const char *key);
void json_close_object(JsonWriter *writer);
void json_open_list(JsonWriter *writer, const char *key);
void json_close_list(JsonWriter *writer);

typedef struct {
    char text[32];
} JsonNumber;

// Reads back as the same double. What is not finite becomes null.
JsonNumber json_number_text(double value);
void json_put_number(JsonWriter *writer, const char *key, double value);
void json_put_integer(JsonWriter *writer, const char *key, int64_t value);
void json_put_bool(JsonWriter *writer, const char *key, bool value);
// Bytes that are not UTF-8 become U+FFFD.
void json_put_text(JsonWriter *writer, const char *key, const char *text);
// `json` must be one whole value.
void json_put_raw(JsonWriter *writer, const char *key, const char *json);
void json_put_vec3(JsonWriter *writer, const char *key, Vec3 value);

// From 2^53 on, a double no longer holds every whole number, so a 64-bit id would be rounded.
#define JSON_EXACT_MAX 9007199254740991.0
#define JSON_INEXACT "a number of 2^53 or more, which would be rounded: use a text"
