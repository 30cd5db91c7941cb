#include "record/disk/replay_folder.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol.h"

enum {
    // Others may add and remove files too.
    RECOUNT_SECONDS = 60,
    // Deleting frees this share of the limit more than is needed, so that the folder is seldom listed.
    SLACK_SHARE = 32,
    NAME_TRIES_MAX = 1000,
};

static bool fail(const ReplayFolder *folder, const char *action, Error *error) {
    char text[128];
    return FAIL(error, "cannot %s %s: %s", action, folder->path, strerror_r(errno, text, sizeof text));
}

bool replay_folder_open(ReplayFolder *folder, const char *path, uint64_t limit_bytes, Error *error) {
    *folder = (ReplayFolder){.limit_bytes = limit_bytes};
    snprintf(folder->path, sizeof folder->path, "%s", path);
    if (mkdir(path, 0750) != 0 && errno != EEXIST) return fail(folder, "make the folder", error);
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return fail(folder, "open the folder", error);
    close(descriptor);
    return access(path, W_OK | X_OK) == 0 || fail(folder, "write in", error);
}

bool replay_folder_create(ReplayFolder *folder, FolderFile *file, const char *room, time_t time,
                          Error *error) {
    char date[32] = "", label[ROOM_NAME_MAX + 1] = "";
    struct tm parts;
    if (gmtime_r(&time, &parts)) strftime(date, sizeof date, "%Y%m%d-%H%M%S", &parts);
    for (size_t i = 0; i < ROOM_NAME_MAX && room[i]; i++)
        label[i] = (char)(isalnum((unsigned char)room[i]) ? room[i] : '_');
    int tries = 0;
    do {
        snprintf(file->path, sizeof file->path, "%s/%s-%06u-room-%s.replay", folder->path, date,
                 ++folder->serial, label);
        file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    } while (file->descriptor < 0 && errno == EEXIST && ++tries < NAME_TRIES_MAX);
    if (file->descriptor < 0) return fail(folder, "make a file in", error);
    flock(file->descriptor, LOCK_SH | LOCK_NB);
    return true;
}

void replay_folder_close(const FolderFile *file, bool keep) {
    if (file->descriptor < 0) return;
    if (keep)
        fdatasync(file->descriptor);
    else
        unlink(file->path);
    close(file->descriptor);
}

typedef struct {
    struct dirent *entry;
    struct timespec changed;
    uint64_t size;
} Listed;

static int is_replay(const struct dirent *entry) {
    return path_has_extension(entry->d_name, ".replay");
}

static int by_age(const void *a, const void *b) {
    const Listed *first = a, *second = b;
    if (first->changed.tv_sec != second->changed.tv_sec)
        return first->changed.tv_sec < second->changed.tv_sec ? -1 : 1;
    if (first->changed.tv_nsec != second->changed.tv_nsec)
        return first->changed.tv_nsec < second->changed.tv_nsec ? -1 : 1;
    return strcmp(first->entry->d_name, second->entry->d_name);
}

static bool delete_unless_open(int directory, const char *name) {
    int file = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return false;
    bool open_elsewhere = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    bool deleted = !open_elsewhere && unlinkat(directory, name, 0) == 0;
    close(file);
    return deleted;
}

static void thin_out(ReplayFolder *folder, int directory, Listed *files, size_t count, uint64_t wanted) {
    folder->used_bytes = 0;
    for (Listed *file = files; file < files + count; file++) {
        struct stat status;
        if (fstatat(directory, file->entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
        file->changed = status.st_mtim;
        file->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
        folder->used_bytes += file->size;
    }
    if (folder->used_bytes + wanted <= folder->limit_bytes) return;
    wanted += folder->limit_bytes / SLACK_SHARE;
    qsort(files, count, sizeof *files, by_age);
    for (size_t i = 0; i < count && folder->used_bytes + wanted > folder->limit_bytes; i++)
        if (delete_unless_open(directory, files[i].entry->d_name)) folder->used_bytes -= files[i].size;
}

static bool make_room(ReplayFolder *folder, uint64_t wanted, Error *error) {
    int directory = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0) return fail(folder, "open the folder", error);
    struct dirent **entries = NULL;
    int count = scandirat(directory, ".", &entries, is_replay, NULL);
    Listed *files = count < 0 ? NULL : calloc((size_t)count + 1, sizeof *files);
    bool listed = files || fail(folder, "list", error);
    for (int i = 0; files && i < count; i++)
        files[i].entry = entries[i];
    if (files) thin_out(folder, directory, files, (size_t)count, wanted);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    free(files);
    close(directory);
    folder->counted_at = time(NULL);
    return listed;
}

static bool has_room(const ReplayFolder *folder, uint64_t size) {
    return folder->used_bytes + size <= folder->limit_bytes;
}

bool replay_folder_reserve(ReplayFolder *folder, size_t size, Error *error) {
    bool stale = llabs(time(NULL) - folder->counted_at) >= RECOUNT_SECONDS;
    // Deleting would not help what can never fit.
    if (size <= folder->limit_bytes && (stale || !has_room(folder, size)) && !make_room(folder, size, error))
        return false;
    if (!has_room(folder, size))
        return FAIL(error,
                    "the replays being written, each with its level, need more than replay-limit, %" PRIu64
                    " MiB",
                    folder->limit_bytes / MEBIBYTE);
    folder->used_bytes += size;
    return true;
}

bool replay_folder_append(const ReplayFolder *folder, const FolderFile *file, const void *bytes, size_t size,
                          Error *error) {
    for (const uint8_t *at = bytes, *end = at + size; at < end;) {
        ssize_t written = write(file->descriptor, at, (size_t)(end - at));
        if (written < 0 && errno != EINTR) return fail(folder, "write a replay in", error);
        if (written > 0) at += written;
    }
    return true;
}
