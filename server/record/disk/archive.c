#include "record/disk/archive.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "record/disk/replay_folder.h"

enum {
    FILE_BYTES_MAX = 64 << 20,
    FILE_SECONDS_MAX = 15 * 60,
    // The files being written take about this share of the limit at most, and finished ones the rest.
    OPEN_FILES_SHARE = 4,
    // Chunks up to this size are used again, so that a steady tick does not allocate.
    SPARE_CHUNK_BYTES_MAX = 1 << 20,
    CLOSE_SECONDS = 2,
};

typedef struct ArchiveFile ArchiveFile;

typedef struct Chunk {
    struct Chunk *next;
    ArchiveFile *file;
    uint8_t *bytes;
    size_t size, capacity;
    const CompiledLevel *level; // if not NULL, it stands for the bytes
} Chunk;

struct ArchiveFile {
    Archive *archive;
    char room[ROOM_NAME_MAX + 1];
    time_t time;
    uint32_t run; // the archive's, when it began
    Chunk *spare;
    Chunk end; // queued last, so that closing cannot fail
               // The writer's alone.
    FolderFile stored;
    uint64_t chunks_stored;
};

struct Archive {
    ArchiveOptions options;
    pthread_t writer;

    pthread_mutex_t lock; // never held across compression or I/O
    pthread_cond_t wake;
    Chunk *first, **last;
    size_t queued_bytes;
    uint32_t run; // goes up with each failure, which ends every file of the run before
    bool stopped, behind, closing, drained;
    bool abandoned; // the owner could not wait, so the writer frees the archive

    // The writer's alone.
    ReplayFolder folder;
    ZSTD_CCtx *zstd;
};

static void free_chunk(Chunk *chunk) {
    if (chunk) free(chunk->bytes);
    free(chunk);
}

static void destroy(Archive *archive) {
    if (archive) ZSTD_freeCCtx(archive->zstd);
    free(archive);
}

// With the lock.
static void tell(const Archive *archive, bool is_error, const char *line) {
    if (!archive->abandoned) archive->options.report(archive->options.context, is_error, line);
}

// ---- The writer's thread

static bool append(ReplayFolder *folder, ArchiveFile *file, const uint8_t *frame, size_t size, Error *error) {
    if (!replay_folder_reserve(folder, size, error)) return false;
    if (file->stored.descriptor < 0 &&
        !replay_folder_create(folder, &file->stored, file->room, file->time, error))
        return false;
    if (!replay_folder_append(folder, &file->stored, frame, size, error)) return false;
    file->chunks_stored++;
    return true;
}

static bool store(Archive *archive, const Chunk *chunk, Error *error) {
    const uint8_t *bytes = chunk->level ? chunk->level->bytes : chunk->bytes;
    size_t raw_size = chunk->level ? chunk->level->size : chunk->size,
           capacity = ZSTD_compressBound(raw_size);
    uint8_t *frame = malloc(capacity);
    if (!frame) return FAIL(error, "out of memory");
    size_t size = ZSTD_compress2(archive->zstd, frame, capacity, bytes, raw_size);
    bool stored = ZSTD_isError(size) ? FAIL(error, "zstd failed: %s", ZSTD_getErrorName(size))
                                     : append(&archive->folder, chunk->file, frame, size, error);
    free(frame);
    return stored;
}

// These two are called with the lock, and give it up meanwhile.
static void finish_file(Archive *archive, ArchiveFile *file) {
    pthread_mutex_unlock(&archive->lock);
    replay_folder_close(&file->stored, file->chunks_stored >= REPLAY_START_WRITES);
    free_chunk(file->spare);
    free(file);
    pthread_mutex_lock(&archive->lock);
}

static void write_chunk(Archive *archive, Chunk *chunk) {
    ArchiveFile *file = chunk->file;
    bool wanted = file->run == archive->run;
    Error error;
    pthread_mutex_unlock(&archive->lock);
    bool failed = wanted && !store(archive, chunk, &error);
    if (chunk->level) archive->options.release_level(chunk->level);
    chunk->level = NULL;
    pthread_mutex_lock(&archive->lock);
    bool is_under_way = wanted && !failed && file->chunks_stored > REPLAY_START_WRITES;
    if (failed && !archive->stopped) {
        error_set(&error, "recording has stopped until this passes: %s", error.message);
        tell(archive, true, error.message);
    } else if (is_under_way && archive->stopped) {
        tell(archive, false, "recording has resumed");
    }
    if (failed || is_under_way) archive->stopped = failed;
    archive->run += failed;
    archive->queued_bytes -= chunk->size;
    if (!file->spare && chunk->capacity <= SPARE_CHUNK_BYTES_MAX) {
        file->spare = chunk;
        return;
    }
    pthread_mutex_unlock(&archive->lock);
    free_chunk(chunk);
    pthread_mutex_lock(&archive->lock);
}

static void *run_writer(void *context) {
    Archive *archive = context;
    pthread_mutex_lock(&archive->lock);
    while (archive->first || !archive->closing) {
        Chunk *chunk = archive->first;
        if (!chunk) {
            archive->behind = false;
            pthread_cond_wait(&archive->wake, &archive->lock);
            continue;
        }
        archive->first = chunk->next;
        if (!archive->first) archive->last = &archive->first;
        if (chunk == &chunk->file->end)
            finish_file(archive, chunk->file);
        else
            write_chunk(archive, chunk);
    }
    archive->drained = true;
    pthread_cond_signal(&archive->wake);
    bool abandoned = archive->abandoned;
    pthread_mutex_unlock(&archive->lock);
    if (abandoned) destroy(archive);
    return NULL;
}

// ---- The rooms' threads

static void enqueue(Archive *archive, Chunk *chunk) {
    pthread_mutex_lock(&archive->lock);
    chunk->next = NULL;
    *archive->last = chunk;
    archive->last = &chunk->next;
    archive->queued_bytes += chunk->size;
    pthread_mutex_unlock(&archive->lock);
    pthread_cond_signal(&archive->wake);
}

// With the lock. One chunk may go past the limit, so that none is too large.
static bool keeps_up(Archive *archive) {
    if (archive->queued_bytes < ARCHIVE_QUEUE_BYTES) return true;
    if (!archive->behind) tell(archive, true, "the disk is too slow for the replays, which will have a gap");
    archive->behind = true;
    return false;
}

static void *open_file(void *context, const char *room, uint64_t *unix_time) {
    Archive *archive = context;
    pthread_mutex_lock(&archive->lock);
    bool allowed = keeps_up(archive);
    uint32_t run = archive->run;
    pthread_mutex_unlock(&archive->lock);
    ArchiveFile *file = allowed ? malloc(sizeof *file) : NULL;
    if (!file) return NULL;
    *file = (ArchiveFile){
        .archive = archive, .time = time(NULL), .run = run, .end.file = file, .stored.descriptor = -1};
    snprintf(file->room, sizeof file->room, "%s", room);
    *unix_time = (uint64_t)file->time;
    return file;
}

static Chunk *fill_chunk(Chunk *chunk, const uint8_t *bytes, size_t size) {
    if (!chunk) chunk = calloc(1, sizeof *chunk);
    if (!chunk) return NULL;
    if (!chunk->bytes || chunk->capacity < size) {
        free(chunk->bytes);
        chunk->capacity = size + size / 2 + 1;
        chunk->bytes = malloc(chunk->capacity);
    }
    if (!chunk->bytes) {
        free(chunk);
        return NULL;
    }
    memcpy(chunk->bytes, bytes, size);
    chunk->size = size;
    return chunk;
}

static bool write_file(void *handle, const uint8_t *bytes, size_t size) {
    ArchiveFile *file = handle;
    Archive *archive = file->archive;
    pthread_mutex_lock(&archive->lock);
    bool allowed = file->run == archive->run && keeps_up(archive);
    Chunk *spare = file->spare;
    if (allowed) file->spare = NULL;
    pthread_mutex_unlock(&archive->lock);
    Chunk *chunk = allowed ? fill_chunk(spare, bytes, size) : NULL;
    if (!chunk) return false;
    chunk->file = file;
    enqueue(archive, chunk);
    return true;
}

static bool write_level(void *handle, const CompiledLevel *level) {
    ArchiveFile *file = handle;
    const ArchiveOptions *options = &file->archive->options;
    if (!options->hold_level) return write_file(file, level->bytes, level->size);
    Chunk *chunk = malloc(sizeof *chunk);
    if (!chunk) return false;
    *chunk = (Chunk){.file = file, .level = level};
    options->hold_level(level);
    enqueue(file->archive, chunk);
    return true;
}

static void close_file(void *handle) {
    ArchiveFile *file = handle;
    enqueue(file->archive, &file->end);
}

ReplaySink archive_sink(Archive *archive) {
    uint64_t share = archive->options.limit_bytes / OPEN_FILES_SHARE / archive->options.rooms;
    return (ReplaySink){.context = archive,
                        .open = open_file,
                        .write = write_file,
                        .write_level = write_level,
                        .close = close_file,
                        .file_bytes_max = share < FILE_BYTES_MAX ? (size_t)share : FILE_BYTES_MAX,
                        .file_seconds_max = FILE_SECONDS_MAX};
}

// ---- The owner's thread

// The writer takes no signal. SIGXFSZ would otherwise end the process when a file reaches its size limit.
static bool start_writer(Archive *archive) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&archive->writer, NULL, run_writer, archive) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static bool start(Archive *archive, const ArchiveOptions *options, Error *error) {
    if (!archive) return FAIL(error, "out of memory");
    *archive = (Archive){.options = *options,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .wake = PTHREAD_COND_INITIALIZER,
                         .last = &archive->first,
                         .zstd = ZSTD_createCCtx()};
    if (!archive->zstd) return FAIL(error, "out of memory");
    ZSTD_CCtx_setParameter(archive->zstd, ZSTD_c_checksumFlag, 1);
    if (!replay_folder_open(&archive->folder, options->folder, options->limit_bytes, error)) return false;
    return start_writer(archive) || FAIL(error, "cannot start the thread that writes replays");
}

Archive *archive_open(const ArchiveOptions *options, Error *error) {
    Archive *archive = malloc(sizeof *archive);
    if (start(archive, options, error)) return archive;
    destroy(archive);
    return NULL;
}

bool archive_has_stopped(Archive *archive) {
    if (!archive) return false;
    pthread_mutex_lock(&archive->lock);
    bool stopped = archive->stopped || archive->behind;
    pthread_mutex_unlock(&archive->lock);
    return stopped;
}

bool archive_close(Archive *archive) {
    if (!archive) return true;
    pthread_t writer = archive->writer;
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += CLOSE_SECONDS;
    pthread_mutex_lock(&archive->lock);
    archive->closing = true;
    pthread_cond_signal(&archive->wake);
    for (int late = 0; !archive->drained && !late;)
        late = pthread_cond_clockwait(&archive->wake, &archive->lock, CLOCK_MONOTONIC, &deadline);
    bool drained = archive->drained;
    if (!drained) tell(archive, true, "the disk did not take the end of the replays in time");
    archive->abandoned = !drained;
    pthread_mutex_unlock(&archive->lock);
    if (!drained) {
        pthread_detach(writer);
        return false;
    }
    pthread_join(writer, NULL);
    destroy(archive);
    return true;
}
