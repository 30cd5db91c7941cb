// Small jobs on text that people wrote.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "text/utf8.h"

#define NOT_UTF8_ADVICE "this text is not UTF-8; save the file as UTF-8"

// Copies as many whole characters as fit, with control characters and invalid bytes written as \xNN.
void text_printable(char *out, size_t size, const char *text);

// Counted from 1.
size_t text_line_of(const char *text, const char *at);

// Reads a finite decimal number at `*cursor`, and moves past it. No spaces, hexadecimal, "inf" or "nan".
bool text_read_number(const char **cursor, double *value);

// The same for a whole text, with any spaces round it. "1.000" may mean a thousand, so it is not `whole`.
bool text_to_number(const char *text, bool whole, double *value);

// -1 for anything but a hexadecimal digit.
int hex_digit(char c);

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
