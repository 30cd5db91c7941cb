// What a game ships to play without a server: a compiled level, with the rules that a welcome would bring.
//
//     "GNLEVEL\0", u16 format, u32 size of the game's source, that source, u16 tick rate, tuning,
//     padding to a byte, compiled level, u64 hash of all that
//
// Format 1 has no game, nor its size.
#pragma once

#include "level_codec.h"
#include "stream.h"
#include "world/tuning.h"

enum { LEVEL_FILE_FORMAT = 2 };

typedef struct {
    uint32_t tick_rate;
    Tuning tuning;        // whose ruleset has the game
    const uint8_t *level; // for level_decode
    size_t level_size;
    // Set by level_file_open.
    const uint8_t *game;
    size_t game_size; // 0 for none
    Stream rules;
} LevelFile;

// From malloc, or NULL when out of memory.
uint8_t *level_file_write(const LevelFile *file, size_t *size);

// Reading takes two steps, since the tuning is in the game's names. The bytes are not trusted, and the file
// points into them. Each returns NULL, or what is wrong.
const char *level_file_open(LevelFile *file, const uint8_t *bytes, size_t size);
const char *level_file_read(LevelFile *file, const Ruleset *ruleset);
