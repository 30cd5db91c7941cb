// What a match looks and sounds like: the files that game.lua and the level name, and the game's web/ folder.
//
// A manifest lists them, and each has its digest for a name, so a client may keep it for ever. Clients are
// told the manifest's digest once they have been let in, and nothing else leads to any of it.
#pragma once

#include "art/blob.h"
#include "import/level_builder.h"
#include "script/looks.h"

#define ART_ROUTE "art/"
#define ART_BYTES_MAX (1024 * MEBIBYTE)

enum { ART_FILES_MAX = 4096 };

typedef struct {
    Blob *blob;
    char *name; // under ART_ROUTE, or for a file of web/, under the manifest's digest there
} ArtFile;

// Zeroed, there is none.
typedef struct {
    LevelDigest digest; // the manifest's; all zero if there is nothing to tell
    ArtFile *files;
    uint32_t count;
    size_t bytes;
} Art;

typedef struct {
    const char *folder; // the game's, or empty
    const Looks *looks;
    const char *level_path;
    const LevelSource *level;
    const LevelDigest *level_digest;
} ArtSources;

// What is missing or broken is warned of and left out, since the game can be played without it. False only
// when out of memory. Call art_free either way.
bool art_load(Art *art, const ArtSources *sources, Warnings *warnings);
void art_free(Art *art);

// By its path under ART_ROUTE. NULL if there is none.
const Blob *art_find(const Art *art, const char *path);
