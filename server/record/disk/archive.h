// Where every room's recorder sends its chunks. A thread of its own compresses each into a zstd frame and
// appends it to its file, so the disk never holds up a tick.
#pragma once

#include "base/error.h"
#include "room/recorder.h"

typedef struct Archive Archive;

// With this much waiting for the disk, a room's file is cut short, and the room tries another later.
enum { ARCHIVE_QUEUE_BYTES = 32 << 20 };

typedef struct {
    const char *folder;
    uint64_t limit_bytes;
    uint32_t rooms; // the most that record at once
    void *context;
    // Gets a line for the log, on any thread, and must not block.
    void (*report)(void *context, bool is_error, const char *line);
    // Optional. With these, a level is kept alive until the writer's thread releases it, and is not copied.
    void (*hold_level)(const CompiledLevel *level);
    void (*release_level)(const CompiledLevel *level);
} ArchiveOptions;

// NULL if the folder cannot be used.
Archive *archive_open(const ArchiveOptions *options, Error *error);
// Destroy the recorders first. It waits up to two seconds for the disk. NULL is allowed.
// False if the disk did not take all in that time.
bool archive_close(Archive *archive);

// For recorders on any threads.
ReplaySink archive_sink(Archive *archive);

// A failure of the disk ends every file, and is reported once. Recorders go on trying new ones. Takes NULL.
bool archive_has_stopped(Archive *archive);
