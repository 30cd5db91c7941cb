// What went wrong with outside input, as one line for a person to read.
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "text/names.h"

enum { ERROR_SIZE = 1024 };

typedef struct {
    char message[ERROR_SIZE];
} Error;

// Control characters and broken UTF-8 are escaped, so the message is safe on a terminal whatever it
// quotes. The arguments may include the error's own message, to put some context before it.
void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_set_list(Error *error, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// For `return FAIL(error, ...)`.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
