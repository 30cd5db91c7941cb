// Names that people type, and what to tell them when one is wrong.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __GNUC__
#define PRINTF_LIKE(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#else
#define PRINTF_LIKE(format_at, arguments_at)
#endif

#define NO_BREAK_SPACE "\xc2\xa0" // which comes along with text from a web page or a spreadsheet

// Adds to a NUL-terminated text as much as fits.
void text_append(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

const char *text_skip_spaces(const char *text);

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
