// What cJSON lacks: comments, trailing commas and line numbers. The grammar itself is left to cJSON.
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { JSON_DEPTH_MAX = 64 };

#define UNKNOWN_ESCAPE_ADVICE "unknown escape; write a backslash as \\\\, or use / in a path"

// Overwrites comments and trailing commas with spaces, and refuses what cJSON would silently misread.
bool json_syntax_tidy(char *text, const char *name, Error *error);

// Names the line of `at`, and quotes the text around it. Always false.
bool json_syntax_fail(const char *text, const char *at, const char *problem, const char *name, Error *error);

// The line of the value, or of its key, that is at `index` when values are counted as they begin.
size_t json_syntax_line(const char *tidy_text, size_t index);
