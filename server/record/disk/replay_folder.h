// A folder of replays that stays under a size, by deleting the oldest. Every call may block.
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/file.h"

typedef struct {
    char path[PATH_SIZE];
    uint64_t limit_bytes, used_bytes;
    time_t counted_at;
    uint32_t serial;
} ReplayFolder;

typedef struct {
    int descriptor; // -1 until it is created
    char path[PATH_SIZE + 128];
} FolderFile;

// Makes the folder if it is missing.
bool replay_folder_open(ReplayFolder *folder, const char *path, uint64_t limit_bytes, Error *error);

// No server deletes the file until it is closed.
bool replay_folder_create(ReplayFolder *folder, FolderFile *file, const char *room, time_t time,
                          Error *error);
void replay_folder_close(const FolderFile *file, bool keep);

// Makes room for that many more bytes, and counts them.
bool replay_folder_reserve(ReplayFolder *folder, size_t size, Error *error);
bool replay_folder_append(const ReplayFolder *folder, const FolderFile *file, const void *bytes, size_t size,
                          Error *error);
