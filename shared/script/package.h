// A game's source as it travels: for each file its name, a NUL, its text and a NUL.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { PACKAGE_FILES_MAX = 64 };

// Zeroed, it is empty.
typedef struct {
    char *bytes; // from malloc
    size_t size;
} Package;

// Each returns NULL, or what is wrong. The first does not trust the bytes.
const char *package_copy(Package *package, const void *bytes, size_t size);
const char *package_add(Package *package, const char *name, const char *text);

// The text of that file, or NULL. It lasts until another is added.
const char *package_find(const Package *package, const char *name);
