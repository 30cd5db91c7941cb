// Writes JSON that has been read.
#pragma once

#include "base/json.h"
#include "base/json_writer.h"

// A number beyond JSON_EXACT_MAX is refused in the value's document.
void json_put_value(JsonWriter *writer, const char *key, Json value);

// On one line. It refuses a value that takes more than `bytes_max`; `text` has room for those and a
// terminator.
bool json_to_text(Json value, char *text, size_t bytes_max);
