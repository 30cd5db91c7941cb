#include "art/art_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file_journal.h"
#include "base/text.h"
#include "math/scalar.h"
#include "rules/game_folder.h"

static const char *const *const EXTENSIONS[] = {
    [ART_MODEL] = (const char *const[]){".glb", ".gltf", NULL},
    [ART_SOUND] = (const char *const[]){".ogg", ".opus", ".mp3", ".wav", ".flac", ".m4a", NULL},
    [ART_IMAGE] = (const char *const[]){".png", ".jpg", ".jpeg", ".webp", ".avif", ".ktx2", NULL},
    [ART_BUFFER] = (const char *const[]){".bin", ".glbin", ".glbuf", NULL},
    [ART_WEB] = NULL,
};

// Browsers go by the contents, so any of a type's signatures will do for any of its extensions.
static const struct {
    ArtType type;
    size_t offset;
    const char *bytes;
} SIGNATURES[] = {
    {ART_SOUND, 0, "OggS"}, {ART_SOUND, 8, "WAVE"}, {ART_SOUND, 0, "ID3"},     {ART_SOUND, 0, "\xff"},
    {ART_SOUND, 0, "fLaC"}, {ART_SOUND, 4, "ftyp"}, {ART_IMAGE, 0, "\x89PNG"}, {ART_IMAGE, 0, "\xff\xd8\xff"},
    {ART_IMAGE, 8, "WEBP"}, {ART_IMAGE, 4, "ftyp"}, {ART_IMAGE, 1, "KTX 20"},
};

static bool has_extension(const char *path, ArtType type) {
    for (const char *const *extension = EXTENSIONS[type]; extension && *extension; extension++)
        if (path_has_extension(path, *extension)) return true;
    return !EXTENSIONS[type];
}

static bool has_at(const Bytes *bytes, size_t offset, const char *text) {
    return bytes->size >= offset + strlen(text) && memcmp(bytes->data + offset, text, strlen(text)) == 0;
}

static bool check_contents(const char *path, ArtType type, const Bytes *bytes, Error *error) {
    if (type != ART_SOUND && type != ART_IMAGE) return true;
    if (has_at(bytes, 0, "\x89PNG") && !memmem(bytes->data, bytes->size, "IEND", strlen("IEND")))
        return FAIL(error, "%s: the file is cut short", path);
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (SIGNATURES[i].type == type && has_at(bytes, SIGNATURES[i].offset, SIGNATURES[i].bytes))
            return true;
    return FAIL(error, "%s: this is not %s", path, type == ART_SOUND ? "a sound" : "an image");
}

static bool is_within(const ArtBounds *bounds, const char *real_path) {
    char folder[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(bounds->folders); i++)
        if (bounds->folders[i] && realpath(bounds->folders[i], folder) && path_within(folder, real_path))
            return true;
    return false;
}

bool art_file_read(const char *path, ArtType type, const ArtBounds *bounds, Bytes *bytes, Error *error) {
    char real_path[PATH_MAX];
    struct stat status;
    journal_note(path); // so that making it counts as a change
    if (!realpath(path, real_path) || stat(real_path, &status) != 0)
        return errno == ENOENT ? FAIL(error, "there is no file %s", path)
                               : FAIL(error, "%s: cannot open: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode)) return FAIL(error, "%s: this is not an ordinary file", path);
    if (!is_within(bounds, real_path))
        return FAIL(error, "%s lies outside the game's folder, so it is not sent to players", path);
    if (bounds->folders[0] && game_folder_keeps_private(bounds->folders[0], real_path))
        return FAIL(error, "%s is one of the files that never leave the server", path);
    if (!has_extension(real_path, type))
        return FAIL(error, "%s: expected a file whose name ends in %s", path,
                    names_list(EXTENSIONS[type]).text);
    if (!file_read(path, ART_FILE_BYTES_MAX, bytes, error)) return false;
    if (check_contents(path, type, bytes, error)) return true;
    bytes_free(bytes);
    return false;
}
