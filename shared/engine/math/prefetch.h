// Starts loading memory that will soon be read. Between two ticks most of it has left the caches, and asking
// for many lines at once costs about what one miss does.
#pragma once

#include <stddef.h>

static inline void prefetch(const void *start, size_t size) {
#if defined(__GNUC__) || defined(__clang__)
    enum { LINE_BYTES = 64 };

    for (size_t at = 0; at < size; at += LINE_BYTES)
        __builtin_prefetch((const char *)start + at);
#else
    (void)start;
    (void)size;
#endif
}
