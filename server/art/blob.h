// A file's bytes, named by their digest. Every room loads its own level, and they share what is the same.
#pragma once

#include "base/file.h"
#include "level_digest.h"

typedef struct Blob {
    LevelDigest digest;
    Bytes bytes;
    uint32_t holders;
    struct Blob *next;
} Blob;

// Any thread may call these. The first takes the bytes, and gives NULL when out of memory.
Blob *blob_share(Bytes *bytes);
void blob_release(Blob *blob);
