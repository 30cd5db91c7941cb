// The grammar of JSON with comments and trailing commas. cJSON neither explains a failure nor keeps
// positions, so this pass runs before it and does both.
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { JSON_DEPTH_MAX = 64 };

// Checks the text, and overwrites comments and trailing commas with spaces so that cJSON accepts it.
bool json_syntax_tidy(char *text, const char *name, Error *error);

// The line of the value, or of its key, that is at `index` when values are counted as they begin.
size_t json_syntax_line(char *tidy_text, size_t index);
