#include "base/error.h"

#include <stdio.h>

#include "base/text.h"

void error_set_list(Error *error, const char *format, va_list arguments) {
    char raw[ERROR_SIZE];
    vsnprintf(raw, sizeof raw, format, arguments);
    text_printable(error->message, sizeof error->message, raw);
}

void error_set(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, format, arguments);
    va_end(arguments);
}
