// Lua matches a pattern by backtracking in C, where no hook can stop it. This walks the same search first,
// without captures, and counts its steps.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { PATTERN_BYTES_MAX = 200 };

typedef struct {
    const char *text, *pattern; // each has a NUL after its last byte
    size_t text_size, pattern_size;
    size_t start;
    bool may_anchor; // a leading ^ is an anchor
    bool every;      // it goes on after a match
} Search;

// At least the steps that Lua will take, or else a number above `steps_max`.
double pattern_cost(const Search *search, double steps_max);
