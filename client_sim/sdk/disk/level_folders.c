// Levels and games on disk: those that a game ships, and those that it has been sent. The core checks each
// one's digest, so a damaged or half-written file costs only a download.
#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <utime.h>

#include "level_cache.h"

enum { PATH_BYTES = 4096, FOLDER_BYTES_MAX = PATH_BYTES - 128 };

#define SAVED_BYTES_MAX (UINT64_C(1) << 30)

typedef struct {
    gn_level_cache cache;
    char installed[FOLDER_BYTES_MAX], saved[FOLDER_BYTES_MAX]; // empty for none
} Folders;

typedef struct {
    char text[PATH_BYTES];
} Path;

static Path path_in(const char *folder, const char *digest) {
    Path path;
    snprintf(path.text, sizeof path.text, "%.*s/%.64s" LEVEL_EXTENSION, FOLDER_BYTES_MAX, folder, digest);
    return path;
}

static bool load_from(gn_level_cache *cache, const char *folder, Cached *entry) {
    FILE *file = folder[0] ? fopen(path_in(folder, digest_text(&entry->digest).text).text, "rb") : NULL;
    if (!file) return false;
    uint8_t *bytes = malloc(entry->size + 1u);
    bool loaded = bytes && !level_cache_fill(cache, entry, bytes, fread(bytes, 1, entry->size + 1u, file));
    free(bytes);
    fclose(file);
    return loaded;
}

static void load(gn_level_cache *cache, Cached *entry) {
    const Folders *folders = (const Folders *)cache;
    if (!load_from(cache, folders->installed, entry) && load_from(cache, folders->saved, entry))
        utime(path_in(folders->saved, digest_text(&entry->digest).text).text, NULL);
}

static bool is_level_file(const char *name) {
    size_t digits = strspn(name, "0123456789abcdef");
    return digits == sizeof(DigestText) - 1 && strcmp(name + digits, LEVEL_EXTENSION) == 0;
}

// Removes the level that has gone longest unused, unless `size` more bytes fit. Other files are left alone.
static bool evict_one(const char *folder, uint64_t size) {
    DIR *listing = opendir(folder);
    if (!listing) return false;
    Path oldest = {""};
    time_t oldest_time = 0;
    for (const struct dirent *item; (item = readdir(listing));) {
        struct stat status;
        Path path = path_in(folder, item->d_name);
        if (!is_level_file(item->d_name) || stat(path.text, &status) != 0) continue;
        size += (uint64_t)status.st_size;
        if (oldest.text[0] && status.st_mtime >= oldest_time) continue;
        oldest = path;
        oldest_time = status.st_mtime;
    }
    closedir(listing);
    return size > SAVED_BYTES_MAX && remove(oldest.text) == 0;
}

static void save(gn_level_cache *cache, const Cached *entry, const uint8_t *bytes) {
    const char *folder = ((const Folders *)cache)->saved;
    if (!folder[0]) return;
    while (evict_one(folder, entry->size))
        continue;
    Path path = path_in(folder, digest_text(&entry->digest).text);
    FILE *file = fopen(path.text, "wb");
    if (!file) return;
    bool written = fwrite(bytes, 1, entry->size, file) == entry->size;
    if (fclose(file) != 0 || !written) remove(path.text);
}

static bool make_folder(const char *folder) {
#ifdef _WIN32
    mkdir(folder);
#else
    mkdir(folder, 0777);
#endif
    struct stat status;
    return stat(folder, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool copy_name(char to[FOLDER_BYTES_MAX], const char *folder) {
    return snprintf(to, FOLDER_BYTES_MAX, "%s", folder ? folder : "") < FOLDER_BYTES_MAX;
}

gn_level_cache *gn_level_cache_open(const char *saved, const char *installed) {
    Folders *folders = calloc(1, sizeof *folders);
    if (!folders || !copy_name(folders->saved, saved) || !copy_name(folders->installed, installed) ||
        (folders->saved[0] && !make_folder(folders->saved))) {
        free(folders);
        return NULL;
    }
    folders->cache.load = load;
    folders->cache.save = save;
    return &folders->cache;
}
