// Reading one file of art, if it may leave the server.
#pragma once

#include "base/file.h"

#define ART_FILE_BYTES_MAX (256 * MEBIBYTE)

typedef enum {
    ART_MODEL,
    ART_SOUND,
    ART_IMAGE,
    ART_BUFFER, // of a model
    ART_WEB,
} ArtType;

// The folders that a file may lie in or under. Any may be NULL. The first is the game's.
typedef struct {
    const char *folders[3];
} ArtBounds;

// It refuses a file that lies outside the bounds, also through a link, one of the game's private files by any
// name, and one that is plainly not of that type.
bool art_file_read(const char *path, ArtType type, const ArtBounds *bounds, Bytes *bytes, Error *error);
