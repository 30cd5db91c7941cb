// Small jobs on text that people wrote.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "text/utf8.h"

#define NOT_UTF8_ADVICE "this text is not UTF-8; save the file as UTF-8"
#define NO_BREAK_SPACE "\xc2\xa0" // which comes along with text from a web page or a spreadsheet

// Copies as many whole characters as fit, with control characters and invalid bytes written as \xNN.
void text_printable(char *out, size_t size, const char *text);

// Adds to a NUL-terminated text as much as fits.
void text_append(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

// Counted from 1.
size_t text_line_of(const char *text, const char *at);

// Lists of names end with NULL. -1 for a name that is not there.
int names_find(const char *const *names, const char *name);

// Whether they are the same but for letter case and the spaces round them.
bool text_matches(const char *a, const char *b);
// names_find, for a choice that a person typed.
int names_match(const char *const *names, const char *typed);

typedef struct {
    char text[512];
} Advice;

// What to say to someone who wrote `wrong` for one of `names`: the likeliest one, or else all of them.
Advice names_advise(const char *const *names, const char *wrong);
// "a, b or c"
Advice names_list(const char *const *names);
// NULL when none is close enough to have been meant.
const char *names_nearest(const char *const *names, const char *wrong);

// Reads a finite decimal number at `*cursor`, and moves past it. No spaces, hexadecimal, "inf" or "nan".
bool text_read_number(const char **cursor, double *value);

// The same for a whole text, with any spaces round it. "1.000" may mean a thousand, so it is not `whole`.
bool text_to_number(const char *text, bool whole, double *value);

// -1 for anything but a hexadecimal digit.
int hex_digit(char c);

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
