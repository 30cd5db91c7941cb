// Whole files in memory, and the paths by which one file names another.
#pragma once

#include <stddef.h>

#include "base/error.h"

#define MEBIBYTE ((size_t)1 << 20)

enum { PATH_SIZE = 4096 };

// From malloc, with a NUL after the last byte.
typedef struct {
    char *data;
    size_t size;
} Bytes;

// Refuses what is over the limit before reading it, and a Git LFS pointer.
bool file_read(const char *path, size_t size_max, Bytes *bytes, Error *error);

// Gives UTF-8 from the encoding that the byte order mark names, with every line ending in \n alone. With no
// mark it is UTF-8 already. Stray bytes in UTF-8 do no harm in a comment, so the reader checks the parts that
// it uses. `name` is for messages. The caller still frees the bytes on failure.
bool bytes_to_text(Bytes *bytes, const char *name, Error *error);

bool bytes_copy(Bytes *bytes, const void *data, size_t size, Error *error);
void bytes_free(Bytes *bytes);

// Whatever the case. The extension has its dot.
bool path_has_extension(const char *path, const char *extension);
const char *path_file_name(const char *path);
// The rest of a path that lies in or under the folder, or NULL. Both are real paths.
const char *path_within(const char *folder, const char *path);

// Where a reference written in the file `from` points. Backslashes are separators. Percent-escapes are
// decoded, unless only the file spelt as written exists. False when the result is too long.
bool path_resolve(char out[PATH_SIZE], const char *from, const char *reference);
