// Files for a test, in a temporary folder that goes when the program ends.
#pragma once

#include <stddef.h>

// Each returns the file's path, which stays valid. A name may have folders in it.
const char *scratch_path(const char *name);
const char *scratch_bytes(const char *name, const void *data, size_t size);
const char *scratch_text(const char *name, const char *text);
