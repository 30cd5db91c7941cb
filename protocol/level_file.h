// What a game ships to play without a server: a compiled level, with the rules that a welcome would bring.
//
//     "GNLEVEL\0", u16 format, u16 tick rate, tuning, padding to a byte, compiled level, u64 hash of all that
#pragma once

#include "level_codec.h"
#include "world/tuning.h"

enum { LEVEL_FILE_FORMAT = 2 };

typedef struct {
    uint32_t tick_rate;
    Tuning tuning;
    const uint8_t *level; // for level_decode
    size_t level_size;
} LevelFile;

// From malloc, or NULL when out of memory.
uint8_t *level_file_write(const LevelFile *file, size_t *size);

// The bytes are not trusted, and `file->level` points into them. Returns NULL, or what is wrong.
const char *level_file_read(LevelFile *file, const Ruleset *ruleset, const uint8_t *bytes, size_t size);
